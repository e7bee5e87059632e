/* What each step computes. */
#include "infer/machine.h"

const sum *unknown_number(machine *run, unsigned bits, uint64_t places)
{
    /* Narrow data is mostly unsigned, and wide data mostly signed. */
    const sum *number = sum_free(run->math, interval_of_type(bits, bits >= 32),
                                 (lineage){.places = bits > 1 ? places : 0, .is_data = true});
    /* As a choice between 0 and 1, a predicate merges with others into a plain formula. */
    return bits > 1 ? number : predicate_of(&run->at, test_predicate(&run->at, number));
}

tracked read_value(machine *run, operand from)
{
    if (!is_register(from))
        return (tracked){from.is_given ? sum_constant(run->math, (int64_t)from.constant) : NULL, 0};
    tracked *held = &run->registers[from.reg];
    if (!held->number)
        held->number = unknown_number(run, run->program->register_bits.items[from.reg], 0);
    return *held;
}

static const sum *read_index(machine *run, uint32_t which)
{
    uint32_t axis = which % 3;
    uint32_t index = which / 3 == PTX_SPECIAL_TID ? 3 + axis : axis;
    if (which / 3 == PTX_SPECIAL_NTID || which / 3 == PTX_SPECIAL_NCTAID)
        return sum_constant(run->math, (which / 3 == PTX_SPECIAL_NTID ? run->launch->block
                                                                      : run->launch->grid)[axis]);
    const symbol *name = run->summary->indices[index];
    if (run->thread || interval_is_point(name->range))
        return sum_constant(run->math, run->thread ? run->thread[index] : 0);
    return sum_of_symbol(run->math, name);
}

static const sum *count_bits(machine *run, const step *now, const sum *of)
{
    if (now->detail == PTX_OP_BREV && of->count)
        return blurred(&run->at, interval_of_type(now->bits, true), of, of);
    if (of->count)
        return blurred(&run->at, (interval){-(now->detail == PTX_OP_BFIND), now->bits}, of, of);
    uint64_t bits = (uint64_t)wide_modulo(of->constant, power_of_two(now->bits));
    int length = bits ? 64 - __builtin_clzll(bits) : 0;
    uint64_t reversed = 0;
    for (unsigned i = 0; i < now->bits; i++)
        reversed = reversed << 1 | (bits >> i & 1);
    wide result = now->detail == PTX_OP_POPC    ? __builtin_popcountll(bits)
                  : now->detail == PTX_OP_CLZ   ? now->bits - length
                  : now->detail == PTX_OP_BFIND ? length - 1
                                                : (wide)reversed;
    return sum_constant(run->math, result);
}

/* If every thread of the block gets here, the other one has the same sum, with its own indices. */
static const sum *shuffled(machine *run, const sum *own, const sum *members)
{
    const uint32_t *size = run->launch->block;
    if (!own || !sum_is_constant(members) || (uint32_t)members->constant != UINT32_MAX ||
        run->thread || size[0] * size[1] * size[2] % 32)
        return NULL;
    for (const path *on = run->at.known; on; on = on->parent)
        if (on->fact->from.by_thread)
            return NULL;
    linear shared;
    interval rest = {0, 0};
    linear_set(&shared, own);
    for (uint32_t i = 0; i < own->count; i++) {
        if (own->terms[i].symbol->from.by_thread) {
            interval_add(&rest, own->terms[i].factor, own->terms[i].symbol->range);
            shared.terms[i].factor = 0;
        }
    }
    return sum_add(run->math, sum_of_linear(run->math, &shared),
                   sum_free(run->math, rest, own->from));
}

static const sum *compare(vantage *at, const step *now, const sum *a, const sum *b)
{
    if (now->code == DO_EQUAL)
        return predicate_of(at, test_equal(at, a, b, now->bits));
    integer_type type = {now->bits, now->is_signed};
    a = interpret(at, a, type);
    b = interpret(at, b, type);
    verdict is_less = verdict_not(test_not_negative(at, sum_subtract(at->math, a, b)));
    if (now->code == DO_LESS)
        return predicate_of(at, is_less);
    return now->code == DO_MIN ? select_by(at, is_less, a, b) : select_by(at, is_less, b, a);
}

static const sum *combine_predicates(vantage *at, const step *now, const sum *a, const sum *b)
{
    if (now->code == DO_NOT)
        return sum_scale(at->math, a, -1, 1);
    verdict first = test_predicate(at, a);
    verdict second = test_predicate(at, b);
    if (now->code == DO_EITHER)
        return predicate_of(at, (verdict){formula_or(at->math, first.yes, second.yes),
                                          formula_and(at->math, first.no, second.no)});
    return predicate_of(at, (verdict){formula_and(at->math, first.yes, second.yes),
                                      formula_or(at->math, first.no, second.no)});
}

static const sum *compute(machine *run, const step *now, const sum *a, const sum *b, const sum *c)
{
    static integer_operation *const operations[] = {[DO_MULTIPLY] = multiply_low,
                                                    [DO_MULTIPLY_HIGH] = multiply_high,
                                                    [DO_MULTIPLY_WIDE] = multiply_wide,
                                                    [DO_DIVIDE] = divide,
                                                    [DO_REMAINDER] = remainder_of,
                                                    [DO_SHIFT_LEFT] = shift_left,
                                                    [DO_SHIFT_RIGHT] = shift_right,
                                                    [DO_AND] = bitwise_and,
                                                    [DO_OR] = bitwise_or,
                                                    [DO_XOR] = bitwise_xor};
    integer_type type = {now->bits, now->is_signed};
    if (now->code >= DO_MULTIPLY && now->code <= DO_XOR)
        return operations[now->code](&run->at, a, b, type);
    switch (now->code) {
    case DO_BELOW:
        return sum_free(run->math, (interval){0, (wide)now->from[0].constant - 1}, (lineage){0});
    case DO_MOVE:
        return a;
    case DO_EXTEND:
        return interpret(&run->at, a, type);
    case DO_ADD:
        return sum_add(run->math, a, b);
    case DO_SUBTRACT:
        return sum_subtract(run->math, a, b);
    case DO_MIN:
    case DO_MAX:
    case DO_LESS:
    case DO_EQUAL:
        return compare(&run->at, now, a, b);
    case DO_BOTH:
    case DO_EITHER:
    case DO_NOT:
        return combine_predicates(&run->at, now, a, b);
    case DO_SELECT:
        return select_by(&run->at, test_predicate(&run->at, c), a, b);
    case DO_SHUFFLE:
        return shuffled(run, a, b);
    case DO_BITS:
        return a ? count_bits(run, now, a) : NULL;
    case DO_INDEX:
        return read_index(run, now->detail);
    case DO_OBJECT:
        return object_base(run, now->detail);
    case DO_VARIABLE:
        return variable_address(run, now->detail);
    case DO_WINDOW:
        return window_of(run, (ptx_space)now->detail);
    default:
        return NULL;
    }
}

static tracked evaluate(machine *run, const step *now, unsigned bits)
{
    tracked from[3];
    tracked result = {0};
    uint64_t places = 0;
    for (int i = 0; i < 3; i++) {
        from[i] = read_value(run, now->from[i]);
        result.inputs |= from[i].inputs;
        places |= from[i].number ? from[i].number->from.places : 0;
    }
    /* Adding to a pointer keeps it in its array. Anything else may decide where it points. */
    if (places && now->code != DO_MOVE && now->code != DO_ADD && now->code != DO_SUBTRACT)
        run->summary->deciding_inputs |= result.inputs;
    result.number = compute(run, now, from[0].number, from[1].number, from[2].number);
    if (!result.number)
        result.number = unknown_number(run, bits, places);
    return result;
}

void run_step(machine *run, const step *now)
{
    run->steps_left--;
    if (now->code == DO_STORE) {
        run_store(run, now);
    } else if (now->code == DO_FORGET) {
        forget_cells(run, now->detail, (span){0, UINT64_MAX});
    } else if (now->to == NOTHING) {
        run_access(run, now);
    } else {
        unsigned bits = run->program->register_bits.items[now->to];
        tracked result = now->code == DO_LOAD ? run_load(run, now) : evaluate(run, now, bits);
        const sum *reduced = bits > 1 ? sum_modulo(run->math, result.number, bits) : NULL;
        run->registers[now->to] = (tracked){reduced ? reduced : result.number, result.inputs};
    }
}
