/* Where addresses lead, and what loads, stores and accesses do there. */
#include "infer/machine.h"

#include "base/numbers.h"
#include "ptx/formats.h"

enum {
    MOST_TABLE_ENTRIES = 128,
    MOST_POINTER_CASES = 64,
    MOST_ACCESSES = 50000,
};

static const uint64_t ANY_PLACE = UINT64_MAX;

static const sum *base_of(machine *run, uint32_t place, uint32_t object, uint32_t alignment,
                          interval addresses)
{
    symbol *made = symbol_new(run->math, interval_floor(addresses, alignment),
                              (lineage){.places = place_bit(place)});
    if (!made)
        return NULL;
    /* It is the same in every turn of a loop, though it is made at its first use. */
    made->from.youngest = 0;
    made->from.by_thread = place == PLACE_PRIVATE;
    made->alignment = alignment;
    made->place = place;
    made->object = object;
    return sum_scale(run->math, sum_of_symbol(run->math, made), alignment, 0);
}

const sum *array_base(machine *run, uint32_t array)
{
    uint32_t alignment = run->launch->arrays[array].alignment;
    if (!run->array_bases[array])
        run->array_bases[array] = base_of(run, PLACE_FIRST_ARRAY + array, 0, alignment,
                                          (interval){wide_max(alignment, 4096), power_of_two(62)});
    return run->array_bases[array];
}

const sum *object_base(machine *run, uint32_t object)
{
    if (!run->object_bases[object])
        run->object_bases[object] =
            base_of(run, PLACE_PRIVATE, object, run->program->objects.items[object].alignment,
                    (interval){0, power_of_two(62)});
    return run->object_bases[object];
}

const sum *variable_address(machine *run, uint32_t variable)
{
    uint32_t array = variable == NOTHING ? PLAN_NO_ARRAY : run->launch->variable_arrays[variable];
    if (array != PLAN_NO_ARRAY)
        return array_base(run, array);
    /* Shared memory, or a variable that is no array: neither is followed. */
    return sum_free(run->math, (interval){0, power_of_two(62)},
                    (lineage){.places = place_bit(PLACE_SHARED), .is_data = true});
}

const sum *window_of(machine *run, ptx_space space)
{
    bool is_shared = space == PTX_SPACE_SHARED || space == PTX_SPACE_SHARED_CLUSTER;
    if (!run->windows[space])
        run->windows[space] =
            sum_scale(run->math,
                      sum_free(run->math, (interval){space != PTX_SPACE_CONST, power_of_two(53)},
                               (lineage){.places = is_shared ? place_bit(PLACE_SHARED) : 0}),
                      256, 0);
    return run->windows[space];
}

typedef struct location {
    const symbol *base; /* NULL if it isn't known: then it is in one of `places` */
    const sum *offset;
    uint64_t places;
} location;

static const symbol *find_base(const sum *address)
{
    const symbol *base = NULL;
    for (uint32_t i = 0; i < address->count; i++) {
        const term *part = &address->terms[i];
        if (part->symbol->alignment && (base || part->factor != part->symbol->alignment))
            return NULL;
        base = part->symbol->alignment ? part->symbol : base;
    }
    /* An unscaled term that may be a pointer elsewhere may be the real base. */
    for (uint32_t i = 0; base && i < address->count; i++)
        if (wide_abs(address->terms[i].factor) == 1 &&
            address->terms[i].symbol->from.places & ~base->from.places)
            return NULL;
    return base;
}

static location locate(machine *run, const sum *address)
{
    for (size_t i = 0; i < COUNT_OF(run->windows); i++)
        if (run->windows[i] && !run->windows[i]->from.places)
            address = sum_substitute(run->math, address, run->windows[i]->terms[0].symbol,
                                     sum_constant(run->math, 0));
    if (!address)
        return (location){.places = ANY_PLACE};
    location found = {find_base(address), NULL, address->from.places};
    if (found.base) {
        found.places = found.base->from.places;
        found.offset = interpret(
            &run->at, sum_substitute(run->math, address, found.base, sum_constant(run->math, 0)),
            (integer_type){64, true});
    } else if (!found.places) {
        /* An index added to a null pointer stays below every array. */
        bool is_near_null =
            interval_holds((interval){-power_of_two(38), power_of_two(38)}, address->range) &&
            wide_abs(address->constant) < 4096 * (wide)MIB;
        found.places = is_near_null ? 0 : ANY_PLACE;
    }
    return found;
}

/* The choice that keeps an address from having one base, or NULL. */
static const symbol *choice_of_pointers(const sum *address)
{
    for (uint32_t i = 0; address && i < address->count; i++)
        if (address->terms[i].symbol->kind == SYMBOL_CHOICE &&
            address->terms[i].symbol->from.places)
            return address->terms[i].symbol;
    return NULL;
}

static tracked in_option(machine *run, tracked address, const symbol *choice, uint32_t index)
{
    return (tracked){
        sum_substitute(run->math, address.number, choice, choice->options[index].value),
        address.inputs};
}

static tracked address_of_step(machine *run, const step *now)
{
    bool is_named = (now->code == DO_LOAD || now->code == DO_STORE) && now->detail != NOTHING;
    tracked start =
        is_named ? (tracked){object_base(run, now->detail), 0} : read_value(run, now->from[0]);
    start.number = sum_offset(run->math, start.number, (int64_t)now->from[1].constant);
    return start;
}

static tracked read_at(machine *run, const symbol *base, wide offset, uint32_t bytes)
{
    return base->place == PLACE_PRIVATE
               ? read_private(run, base->object, (uint64_t)offset, bytes)
               : read_contents(run, base->place - PLACE_FIRST_ARRAY, (uint64_t)offset, bytes);
}

static uint64_t size_of(const machine *run, const symbol *base)
{
    return base->place == PLACE_PRIVATE
               ? run->program->objects.items[base->object].bytes
               : run->launch->arrays[base->place - PLACE_FIRST_ARRAY].bytes;
}

/* A load from a known table is a choice among the entries that it may pick. */
static tracked look_up(machine *run, location place, uint32_t bytes)
{
    if (place.base->place != PLACE_PRIVATE &&
        !run->launch->arrays[place.base->place - PLACE_FIRST_ARRAY].contents)
        return (tracked){0};
    if (!place.offset->count)
        return read_at(run, place.base, place.offset->constant, bytes);
    run->at.blurs += !place.offset->from.is_data;
    interval range = path_range(run->at.known, place.offset);
    wide stride = sum_gcd(place.offset);
    wide first = range.low + wide_modulo(place.offset->constant - range.low, stride);
    if (first < 0)
        first = wide_modulo(first, stride);
    wide last = wide_min(range.high, (wide)size_of(run, place.base) - bytes);
    if (place.offset->from.is_guess || first > last || last - first >= MOST_TABLE_ENTRIES * stride)
        return (tracked){0};
    option options[MOST_TABLE_ENTRIES + 1];
    tracked result = {0};
    uint32_t count = 0;
    for (wide at = first; at <= last; at += stride, run->steps_left--) {
        tracked entry = read_at(run, place.base, at, bytes);
        if (!entry.number)
            return entry;
        options[count++] =
            (option){formula_within(run->math, place.offset, (interval){at, at}), entry.number};
        result.inputs |= entry.inputs;
    }
    /* Kernels do load past a table's ends, and then drop what they got. */
    const sum *before = sum_scale(run->math, place.offset, -1, first - 1);
    const formula *outside =
        formula_or(run->math, test_not_negative(&run->at, before).yes,
                   test_not_negative(&run->at, sum_offset(run->math, place.offset, -last - 1)).yes);
    if (outside != &NEVER)
        options[count++] =
            (option){outside, unknown_number(run, 8 * bytes, bytes == 8 ? ANY_PLACE : 0)};
    result.number = sum_choice(run->math, options, count);
    return result;
}

static tracked load_from(machine *run, const step *now, tracked address, int *cases_left)
{
    location place = locate(run, address.number);
    const symbol *choice = place.base ? NULL : choice_of_pointers(address.number);
    tracked result = {0};
    if (choice && (*cases_left -= (int)choice->option_count) >= 0) {
        option options[MOST_POINTER_CASES];
        for (uint32_t i = 0; i < choice->option_count; i++) {
            tracked one = load_from(run, now, in_option(run, address, choice, i), cases_left);
            options[i] = (option){choice->options[i].when, one.number};
            result.inputs |= one.inputs;
        }
        result.number = sum_choice(run->math, options, choice->option_count);
    } else if (place.base && place.offset) {
        result = look_up(run, place, now->touch.bytes);
    }
    /* A pointer from global memory is never followed, but one that a thread put aside may be. */
    bool may_be_put_aside = now->space != PTX_SPACE_GLOBAL && now->space != PTX_SPACE_CONST &&
                            (place.places & (place_bit(PLACE_PRIVATE) | place_bit(PLACE_SHARED)) ||
                             now->space != PTX_SPACE_GENERIC);
    if (!result.number)
        return (tracked){
            unknown_number(run, now->bits, may_be_put_aside && now->bits == 64 ? ANY_PLACE : 0), 0};
    if (result.number->from.places)
        run->summary->deciding_inputs |= address.inputs;
    return (tracked){result.number, result.inputs | address.inputs};
}

tracked run_load(machine *run, const step *now)
{
    if (now->space == PTX_SPACE_SHARED)
        return (tracked){unknown_number(run, now->bits, now->bits == 64 ? ANY_PLACE : 0), 0};
    return load_from(run, now, address_of_step(run, now), &(int){MOST_POINTER_CASES});
}

void run_store(machine *run, const step *now)
{
    tracked address = address_of_step(run, now);
    location place = locate(run, address.number);
    if (now->space == PTX_SPACE_GENERIC && !(place.places & place_bit(PLACE_PRIVATE)))
        return;
    run->summary->deciding_inputs |= address.inputs;
    tracked stored = read_value(run, now->from[2]);
    bool has_object = place.base && place.base->place == PLACE_PRIVATE && place.offset;
    if (has_object && !place.offset->count && place.offset->constant >= 0 && stored.number) {
        stored.number = sum_modulo(run->math, stored.number, now->bits);
        write_cell(run, (cell){place.base->object, now->touch.bytes,
                               (uint64_t)place.offset->constant, stored});
        return;
    }
    run->at.blurs += stored.number && !stored.number->from.is_data;
    if (has_object && place.offset->from.is_guess)
        return;
    interval range =
        has_object ? path_range(run->at.known, place.offset) : (interval){0, INT64_MAX};
    forget_cells(run, has_object ? place.base->object : NOTHING,
                 (span){(uint64_t)wide_max(range.low, 0),
                        (uint64_t)wide_min(wide_max(range.high + now->touch.bytes, 0), INT64_MAX)});
}

static void record(machine *run, const step *now, array_access made)
{
    made.touch = now->touch;
    made.known = run->at.known;
    made.source = now->source;
    uint32_t element = (uint32_t)atomic_type_bytes(now->touch.type);
    if (made.touch.how == PTX_ATOMIC && run->launch->arrays[made.array].alignment < element)
        made.touch.how = PTX_WRITES;
    /* An atomic is aligned, whether or not its address shows it. */
    if (made.touch.how == PTX_ATOMIC)
        made.offset =
            sum_scale(run->math, floor_divide(&run->at, made.offset, element), element, 0);
    if (!made.touch.bytes)
        made.offset = NULL;
    ARENA_PUSH(&run->math->memory, &run->summary->accesses, made);
    if (run->summary->accesses.count > MOST_ACCESSES)
        run->steps_left = -1;
}

static void record_anywhere(machine *run, const step *now, uint64_t places)
{
    run->summary->has_untraced_access = run->summary->has_untraced_access || places;
    unsigned needed = now->touch.how == PTX_WRITES ? PTX_WRITES | PTX_ATOMIC : now->touch.how;
    for (uint32_t i = 0; i < run->launch->array_count; i++)
        if (places & place_bit(PLACE_FIRST_ARRAY + i) && run->launch->arrays[i].access & needed)
            record(run, now, (array_access){.array = i});
}

static void access_at(machine *run, const step *now, tracked address, int *cases_left)
{
    location place = locate(run, address.number);
    const symbol *choice = place.base ? NULL : choice_of_pointers(address.number);
    if (place.base && place.base->place >= PLACE_FIRST_ARRAY)
        record(run, now,
               (array_access){.array = place.base->place - PLACE_FIRST_ARRAY,
                              .offset = place.offset,
                              .inputs = address.inputs});
    if (place.base)
        return;
    if (place.places == place_bit(PLACE_SHARED)) {
        run->summary->has_untraced_access = true;
        return;
    }
    run->summary->deciding_inputs |= address.inputs;
    if (!choice || (*cases_left -= (int)choice->option_count) < 0) {
        record_anywhere(run, now, place.places);
        return;
    }
    const path *known = run->at.known;
    for (uint32_t i = 0; i < choice->option_count; i++) {
        run->at.known = path_add(run->math, known, choice->options[i].when);
        access_at(run, now, in_option(run, address, choice, i), cases_left);
    }
    run->at.known = known;
}

/* The string literal at an address, or NULL. */
static const ptx_variable *literal_at(machine *run, tracked address)
{
    const ptx_module *module = run->program->module;
    location place = locate(run, address.number);
    run->summary->deciding_inputs |= address.inputs;
    for (uint32_t i = 0; place.base && i < module->variable_count; i++)
        if (PLACE_FIRST_ARRAY + (uint64_t)run->launch->variable_arrays[i] == place.base->place &&
            ptx_is_literal(&module->variables[i]) && sum_is_constant(place.offset) &&
            !place.offset->constant)
            return &module->variables[i];
    return NULL;
}

static void read_printed_strings(machine *run, const step *now, const ptx_variable *format)
{
    const step load = {.code = DO_LOAD, .bits = 64, .touch.bytes = 8};
    tracked values = read_value(run, now->from[2]);
    for (ptx_format_walk walk = {.format = format}; ptx_format_next(&walk);) {
        if (!walk.is_string)
            continue;
        tracked slot = {sum_offset(run->math, values.number, walk.offset), values.inputs};
        access_at(run, now, load_from(run, &load, slot, &(int){MOST_POINTER_CASES}),
                  &(int){MOST_POINTER_CASES});
    }
}

void run_access(machine *run, const step *now)
{
    if (run->is_guessing)
        return;
    tracked address = now->code == DO_TOUCH_ALL ? (tracked){0} : address_of_step(run, now);
    bool is_format = now->code == DO_READ_TEXT && now->from[2].is_given;
    const ptx_variable *format = is_format ? literal_at(run, address) : NULL;
    if (format)
        read_printed_strings(run, now, format);
    if (now->code == DO_TOUCH_ALL || (is_format && !format))
        record_anywhere(run, now, ANY_PLACE);
    else
        access_at(run, now, address, &(int){MOST_POINTER_CASES});
}
