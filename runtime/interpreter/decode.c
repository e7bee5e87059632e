/* Decodes one function, an instruction at a time, by the rules of each family of instructions. */
#include "base/error.h"
#include "base/numbers.h"
#include "interpreter/decoder.h"

#include <stdarg.h>

static const rule *const families[] = {
    move_rules,    memory_rules,  integer_rules, bit_rules,         float_rules,
    compare_rules, convert_rules, control_rules, call_rules,        collective_rules,
    barrier_rules, atomic_rules,  async_rules,   approximate_rules,
};

static const rule *find_rule(ptx_opcode opcode, type_set types)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        for (const rule *r = families[i]; r->types; r++)
            if (r->opcode == opcode && r->types & types)
                return r;
    return NULL;
}

bool decoder_knows(ptx_opcode opcode)
{
    return find_rule(opcode, ~(type_set)0) != NULL;
}

void decoder_refuse(decoder *d, const char *format, ...)
{
    if (d->status != CLEAVE_OK)
        return;
    char what[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    d->status = FAIL(CLEAVE_ERROR_UNSUPPORTED,
                     "the interpreter does not support %s `%s` (line %u of the PTX)", what,
                     d->instruction->mnemonic, d->instruction->line);
}

static bool take_word(decoder *d, const char *word, size_t length)
{
    const ptx_instruction *in = d->instruction;
    for (unsigned i = 0; i < in->modifier_count; i++) {
        if (strncmp(in->modifiers[i], word, length) == 0 && !in->modifiers[i][length]) {
            d->taken_modifiers |= 1U << i;
            return true;
        }
    }
    return false;
}

bool take_modifier(decoder *d, const char *word)
{
    return take_word(d, word, strlen(word));
}

int take_choice(decoder *d, const char *words)
{
    for (int position = 0; *words; position++) {
        size_t length = strcspn(words, " ");
        if (take_word(d, words, length))
            return position;
        words += length + (words[length] == ' ');
    }
    return -1;
}

unsigned need_choice(decoder *d, const char *words)
{
    int position = take_choice(d, words);
    if (position >= 0)
        return (unsigned)position;
    decoder_refuse(d, "the form");
    return 0;
}

ptx_type take_type(decoder *d, unsigned position, type_set allowed)
{
    d->taken_types |= 1U << position;
    if (type_in(d->instruction->types[position], allowed))
        return d->instruction->types[position];
    decoder_refuse(d, "the types of");
    return PTX_TYPE_B32;
}

ptx_space take_space(decoder *d)
{
    d->took_space = true;
    return d->instruction->space;
}

unsigned take_vector_width(decoder *d)
{
    d->took_vector = true;
    return d->instruction->vector_width;
}

const ptx_operand *take_operand(decoder *d, unsigned position)
{
    static const ptx_operand missing = {.kind = PTX_OPERAND_NONE};
    if (position >= d->instruction->operand_count) {
        decoder_refuse(d, "so few operands in");
        return &missing;
    }
    d->taken_operands |= 1U << position;
    return &d->instruction->operands[position];
}

static void refuse_what_is_left(decoder *d)
{
    const ptx_instruction *in = d->instruction;
    for (unsigned i = 0; i < in->modifier_count; i++)
        if (!(d->taken_modifiers >> i & 1))
            decoder_refuse(d, "the modifier .%s of", in->modifiers[i]);
    if (~d->taken_types & low_bits(UINT32_MAX, in->type_count))
        decoder_refuse(d, "the types of");
    if ((in->space && !d->took_space) || (in->source_space && !d->took_source_space))
        decoder_refuse(d, "the state space of");
    if (in->vector_width != 1 && !d->took_vector)
        decoder_refuse(d, "the vector width of");
    if (~d->taken_operands & low_bits(UINT32_MAX, in->operand_count))
        decoder_refuse(d, "so many operands in");
}

void decoder_emit(decoder *d, op o)
{
    o.instruction = d->instruction;
    if (d->instruction && d->instruction->guard != PTX_NONE) {
        o.guarded = true;
        o.guard_negated = d->instruction->guard_negated;
        o.guard = register_row(d, d->instruction->guard);
    }
    ARENA_PUSH(&d->scratch, &d->ops, o);
}

static void decode_instruction(decoder *d, const ptx_instruction *in)
{
    d->instruction = in;
    d->taken_modifiers = d->taken_operands = 0;
    d->taken_types = 1;
    d->took_space = d->took_source_space = d->took_vector = false;
    d->next_scratch = ROW_FIRST_SCRATCH;

    ptx_type type = in->types[0];
    const rule *found = find_rule(in->opcode, (type_set)1 << type);
    if (!found) {
        decoder_refuse(d, "the instruction");
        return;
    }
    op o = {
        .run = run_lanes,
        .compute = found->compute,
        .type = type,
        .bits = (uint8_t)(8 * ptx_type_bytes(type)),
        .is_signed = ptx_type_is_signed(type) || type == PTX_TYPE_S16X2,
        .count = 1,
    };
    if (found->sources)
        take_operands(d, &o, found->sources, type);
    if (found->decode)
        found->decode(d, &o);
    refuse_what_is_left(d);

    if (o.kind == OP_STRAIGHT && o.run == run_lanes && !d->kernel->module->portable) {
        op_function *faster = vectorised_form(in->mnemonic);
        o.run = faster ? faster : o.run;
    }
    if (o.run)
        decoder_emit(d, o);
}

static uint64_t place_in_frame(decoder *d, ptx_space space, uint64_t end)
{
    const ptx_function *function = d->code->source;
    uint32_t first = function->is_entry ? function->param_count : 0;
    for (uint32_t i = first; i < function->variable_count && end <= INTERPRETER_LOCAL_BYTES; i++) {
        const ptx_variable *variable = &function->variables[i];
        if (variable->space != space)
            continue;
        /* nvcc reads a parameter with vector loads that are wider than its declared alignment. */
        uint32_t alignment = (uint32_t)max_u64(variable->alignment, variable->is_array ? 16 : 1);
        d->offsets[i] = (uint32_t)round_up(end, alignment);
        end = d->offsets[i] + variable->size;
        d->code->frame_alignment = (uint32_t)max_u64(d->code->frame_alignment, alignment);
    }
    return end;
}

static slot_list list_slots(decoder *d, uint32_t first, uint32_t count)
{
    slot *slots = ARENA_NEW(&d->kernel->memory, slot, count);
    for (uint32_t i = 0; slots && i < count; i++)
        slots[i] = variable_slot(d, first + i);
    return (slot_list){slots, count};
}

static void lay_out_frame(decoder *d)
{
    routine *code = d->code;
    const ptx_function *function = code->source;
    code->frame_alignment = 16;
    uint64_t locals_end = place_in_frame(d, PTX_SPACE_LOCAL, 0);
    uint64_t end = place_in_frame(d, PTX_SPACE_PARAM, locals_end);
    if (end > INTERPRETER_LOCAL_BYTES) {
        d->status =
            FAIL(CLEAVE_ERROR_LIMIT, "%s needs more than the %s of local memory of a thread",
                 function->name, bytes_in_words(INTERPRETER_LOCAL_BYTES).text);
        return;
    }
    code->local_bytes = (uint32_t)locals_end;
    code->frame_bytes = (uint32_t)end;
    if (!function->is_entry) {
        code->parameters = list_slots(d, 0, function->param_count);
        code->results = list_slots(d, function->param_count, function->result_count);
    }
}

/* Branches name instructions until it is known where the operations of each begin. */
static void link_branches(routine *code, const uint32_t *first_op)
{
    for (op *o = code->ops; o < code->ops + code->op_count; o++) {
        if (o->kind == OP_BRANCH)
            o->target = first_op[o->target];
        if (o->kind == OP_BRANCH_TABLE)
            for (uint32_t i = 0; i < o->mode; i++)
                o->targets[i] = first_op[o->targets[i]];
    }
}

void decode_routine(decoder *d, routine *code)
{
    const ptx_function *function = code->source;
    d->code = code;
    d->ops.count = 0;
    d->rows = ARENA_NEW(&d->scratch, row_index, function->register_count);
    d->offsets = ARENA_NEW(&d->scratch, uint32_t, function->variable_count);
    uint32_t *first_op = ARENA_NEW(&d->scratch, uint32_t, function->instruction_count + 1);
    if (!first_op)
        return;
    code->row_count = ROW_FIRST_NAMED;
    lay_out_frame(d);

    for (uint32_t i = 0; i < function->instruction_count && d->status == CLEAVE_OK; i++) {
        decode_instruction(d, &function->instructions[i]);
        first_op[i + 1] = (uint32_t)d->ops.count;
    }
    d->instruction = NULL;
    decoder_emit(d, (op){.kind = OP_RETURN});

    code->ops = arena_copy(&d->kernel->memory, d->ops.items, d->ops.count, sizeof(op));
    if (d->status != CLEAVE_OK || d->scratch.failed || !code->ops)
        return;
    code->op_count = (uint32_t)d->ops.count;
    link_branches(code, first_op);
    rank_operations(code, &d->scratch);
}
