/* Loads, stores and atomics. The contents of frames are followed; other memory holds unknowns. */
#include "base/numbers.h"
#include "ptx/flow_state.h"
#include "ptx/instructions.h"

static size_t word_count(const frame *memory)
{
    return (size_t)((memory->end + WORD_BYTES - 1) / WORD_BYTES - memory->start / WORD_BYTES);
}

static int64_t word_at(const frame *memory, int64_t offset)
{
    return divide_floor(offset, WORD_BYTES) - memory->start / WORD_BYTES;
}

static bool is_exact(const frame *memory, fact address, uint32_t bytes)
{
    return !address.varies && address.value >= memory->start &&
           address.value <= memory->end - bytes;
}

static bool is_whole_word(const frame *memory, fact address, uint32_t bytes)
{
    return bytes == WORD_BYTES &&
           (!is_exact(memory, address, bytes) || address.value % WORD_BYTES == 0);
}

typedef struct frame_load {
    uint32_t bytes, register_bytes;
    bool is_whole, is_low_part;
} frame_load;

static void emit_loaded(flow *f, const frame_load *load, const fact_set *stored, bool stored_whole,
                        fact_doubt doubt)
{
    for (size_t i = 0; i < stored->count && flow_spend(f, 1); i++) {
        fact item = stored->items[i];
        if (item.origin != ORIGIN_NONE && item.origin != ORIGIN_ATOMIC && doubt > item.doubt)
            item.doubt = (uint8_t)doubt;
        if (stored_whole && load->is_whole) {
            flow_emit(f, item);
        } else if (stored_whole && load->is_low_part) {
            flow_emit_truncated(f, item, load->bytes, load->register_bytes);
        } else {
            if (load->bytes >= WORD_BYTES || doubt != DOUBT_STRAY || item.origin == ORIGIN_ATOMIC)
                flow_emit_derived(f, item, UINT64_MAX);
            flow_emit(f, plain_fact(load->bytes < WORD_BYTES ? FACT_NUMBER : FACT_OPAQUE));
        }
    }
}

static void load_indexed_stores(flow *f, const frame *memory, const frame_load *load)
{
    for (size_t i = 0; i < COUNT_OF(memory->indexed); i++) {
        const indexed_store *store = &memory->indexed[i];
        if (store->may_copy_pointers || !load->is_whole) {
            bool matches = store->is_whole == load->is_whole;
            emit_loaded(f, load, &store->value, store->is_whole,
                        matches ? DOUBT_NONE : DOUBT_LATER);
            continue;
        }
        for (size_t k = 0; k < store->value.count; k++)
            flow_emit_derived(f, store->value.items[k], UINT64_MAX);
    }
}

void flow_load_frame(flow *f, fact address, uint32_t bytes, uint32_t register_bytes)
{
    const frame *memory = &f->frames.items[address.id];
    bool exact = is_exact(memory, address, bytes);
    frame_load load = {bytes, register_bytes, is_whole_word(memory, address, bytes),
                       exact && bytes < WORD_BYTES && address.value % WORD_BYTES == 0};
    int64_t start = word_at(memory, address.value);
    int64_t first = exact ? start : 0;
    int64_t last = word_at(memory, exact ? address.value + bytes - 1 : memory->end - 1);
    size_t known = f->out.count;
    for (int64_t i = first; memory->words && i <= last && flow_spend(f, 1); i++) {
        fact_doubt doubt = exact ? DOUBT_NONE : i >= start ? DOUBT_LATER : DOUBT_STRAY;
        emit_loaded(f, &load, &memory->words[i].whole, true, doubt);
        emit_loaded(f, &load, &memory->words[i].parts, false, doubt);
    }
    /* A word that only a loop over ints or floats can have written may be anything. */
    bool is_unwritten = f->out.count == known && !memory->indexed[0].value.count;
    load_indexed_stores(f, memory, &load);
    if (is_unwritten && f->fills_gaps && !known)
        flow_emit(f, plain_fact(bytes < WORD_BYTES ? FACT_NUMBER : FACT_OPAQUE));
}

/* C lets a pointer be copied as itself or as bytes, but not as shorts, ints or floats. */
static indexed_store *indexed_store_for(frame *memory, ptx_type type)
{
    uint32_t bytes = ptx_type_bytes(type);
    bool is_whole = bytes == WORD_BYTES && ptx_type_is_integer(type);
    bool may_copy_pointers = is_whole || bytes == 1 || bytes > WORD_BYTES;
    indexed_store *store = &memory->indexed[is_whole ? 0 : may_copy_pointers ? 1 : 2];
    store->is_whole = is_whole;
    store->may_copy_pointers = may_copy_pointers;
    return store;
}

void flow_store_frame(flow *f, fact address, ptx_type type)
{
    frame *memory = &f->frames.items[address.id];
    uint32_t bytes = ptx_type_bytes(type);
    if (!is_exact(memory, address, bytes)) {
        flow_merge(f, &indexed_store_for(memory, type)->value);
        return;
    }
    if (!memory->words && flow_spend(f, word_count(memory)))
        memory->words = ARENA_NEW(f->memory, frame_word, word_count(memory));
    size_t count = f->out.count;
    int64_t last = word_at(memory, address.value + bytes - 1);
    for (int64_t i = word_at(memory, address.value); memory->words && i <= last; i++) {
        frame_word *word = &memory->words[i];
        f->out.count = count;
        flow_merge(f, is_whole_word(memory, address, bytes) ? &word->whole : &word->parts);
    }
    f->out.count = 0;
}

bool flow_access(flow *f, fact address, unsigned access)
{
    flow_result *result = f->result;
    bool is_base = address.kind == FACT_POINTER || address.kind == FACT_WORD;
    if (address.kind <= FACT_CONSTANT || (is_base && address.origin >= ORIGIN_FRAME))
        return false;
    flow_use *use = flow_use_of(f, address);
    if (is_base && use) {
        use->access |= (uint8_t)access;
        *(address.doubt == DOUBT_NONE ? &use->is_address : &use->may_be_address) = true;
    } else {
        if (address.origin != ORIGIN_UNKNOWN)
            flow_use_fact(f, address);
        flow_note(f, &result->unknown_address);
    }
    return true;
}

/* The memory behind one ADDRESS operand. */
typedef struct target {
    value base;
    int64_t displacement;
    bool is_shared_space; /* so that `base` is only a number */
    bool may_be_global, may_be_shared;
} target;

static bool is_frame(const target *place, size_t i)
{
    fact address = place->base.facts[i];
    return !place->is_shared_space && address.kind == FACT_POINTER &&
           address.origin == ORIGIN_FRAME;
}

static fact frame_address(const target *place, size_t i, uint32_t offset)
{
    fact address = place->base.facts[i];
    address.value += place->displacement + offset;
    return address;
}

static void resolve(flow *f, uint32_t index, target *place)
{
    const ptx_instruction *instruction = f->now->instruction;
    const ptx_operand *operand = &instruction->operands[index];
    ptx_space space = ptx_address_space(instruction, index);
    *place = (target){.displacement = (int32_t)operand->value};
    place->is_shared_space = space == PTX_SPACE_SHARED || space == PTX_SPACE_SHARED_CLUSTER;
    place->may_be_shared = place->is_shared_space;
    place->may_be_global = space == PTX_SPACE_GLOBAL;
    flow_read(f, f->now->owner, operand, &place->base);

    for (size_t i = 0; i < place->base.count; i++) {
        fact address = place->base.facts[i];
        if (place->is_shared_space) {
            if (address.kind != FACT_POINTER || instruction->space == space)
                flow_use_fact(f, address);
            continue;
        }
        /* Outside global memory, a small number is a real address. */
        if (address.kind <= FACT_CONSTANT && space != PTX_SPACE_GLOBAL &&
            space != PTX_SPACE_GENERIC)
            address = plain_fact(FACT_OPAQUE);
        place->may_be_shared |= address.origin == ORIGIN_SHARED;
        place->may_be_global |= flow_access(f, address, ptx_address_access(instruction));
    }
    if (place->may_be_global && ptx_is_ordered(instruction))
        flow_note(f, &f->result->ordered_access);
}

static uint32_t element_count(const ptx_operand *operand)
{
    return operand->kind == PTX_OPERAND_VECTOR ? operand->count : 1;
}

static const ptx_operand *element(const ptx_operand *operand, uint32_t index)
{
    return operand->kind == PTX_OPERAND_VECTOR ? &operand->items[index] : operand;
}

/* A vector of registers may also be the parts of one scalar. */
static bool is_well_formed(const ptx_instruction *instruction, const ptx_operand *data)
{
    return instruction->type_count && element_count(data) == instruction->vector_width;
}

static void apply_load(flow *f, const ptx_operand *data, const target *place)
{
    const instance *owner = f->now->owner;
    uint32_t bytes = ptx_type_bytes(f->now->instruction->types[0]);
    for (uint32_t k = 0; k < element_count(data); k++) {
        const ptx_operand *to = element(data, k);
        if (to->kind != PTX_OPERAND_REGISTER)
            continue;
        uint32_t register_bytes = ptx_type_bytes(owner->function->register_types[to->index]);
        bool only_frames = !place->is_shared_space;
        for (size_t i = 0; i < place->base.count; i++) {
            fact address = place->base.facts[i];
            if (is_frame(place, i))
                flow_load_frame(f, frame_address(place, i, k * bytes), bytes, register_bytes);
            else
                only_frames &= address.kind <= FACT_CONSTANT || address.origin == ORIGIN_NULL;
        }
        if (!only_frames)
            flow_emit(f, plain_fact(bytes < WORD_BYTES ? FACT_NUMBER : FACT_OPAQUE));
        flow_write(f, owner, to);
    }
}

static void apply_store(flow *f, const ptx_operand *data, const target *place)
{
    ptx_type type = f->now->instruction->types[0];
    for (uint32_t k = 0; k < element_count(data); k++) {
        value stored;
        flow_read(f, f->now->owner, element(data, k), &stored);
        for (size_t n = 0; (place->may_be_global || place->may_be_shared) && n < stored.count;
             n++) {
            fact item = stored.facts[n];
            if (place->may_be_global && item.doubt == DOUBT_LATER)
                item.doubt = DOUBT_NONE;
            flow_use_fact(f, item);
        }
        for (size_t i = 0; i < place->base.count && flow_spend(f, 1); i++) {
            if (!is_frame(place, i))
                continue;
            for (size_t n = 0; n < stored.count; n++)
                flow_emit(f, stored.facts[n]);
            flow_store_frame(f, frame_address(place, i, k * ptx_type_bytes(type)), type);
        }
    }
}

static void apply_atomic_result(flow *f, const ptx_operand *data)
{
    for (uint32_t k = 0; k < element_count(data) && flow_spend(f, 1); k++) {
        flow_emit(f, (fact){.kind = FACT_DERIVED,
                            .origin = ORIGIN_ATOMIC,
                            .id = (uint32_t)(f->now - f->steps.items)});
        flow_write(f, f->now->owner, element(data, k));
    }
}

/* Anything with an address but a plain load or store. */
static void apply_other_access(flow *f)
{
    const ptx_instruction *instruction = f->now->instruction;
    bool has_destination = ptx_has_destination(instruction);
    bool may_be_global = false;
    for (uint32_t i = has_destination; i < instruction->operand_count; i++) {
        if (instruction->operands[i].kind != PTX_OPERAND_ADDRESS) {
            flow_use_operand(f, &instruction->operands[i]);
            continue;
        }
        target place;
        resolve(f, i, &place);
        may_be_global |= place.may_be_global;
        for (size_t k = 0; k < place.base.count; k++)
            if (is_frame(&place, k) && ptx_address_access(instruction) &&
                place.base.facts[k].doubt == DOUBT_NONE)
                flow_note(f, &f->result->unknown_address);
    }
    if (has_destination)
        flow_write_unknown(f, &instruction->operands[0]);
    if (has_destination && may_be_global && instruction->opcode == PTX_OP_ATOM)
        apply_atomic_result(f, &instruction->operands[0]);
}

bool flow_memory(flow *f)
{
    const ptx_instruction *instruction = f->now->instruction;
    const ptx_operand *operands = instruction->operands;
    uint32_t address = 0;
    while (address < instruction->operand_count && operands[address].kind != PTX_OPERAND_ADDRESS)
        address++;
    if (address == instruction->operand_count)
        return false;

    bool is_load = address == 1 &&
                   (instruction->opcode == PTX_OP_LD || instruction->opcode == PTX_OP_LDU) &&
                   is_well_formed(instruction, &operands[0]);
    bool is_store = address == 0 && instruction->opcode == PTX_OP_ST &&
                    instruction->operand_count > 1 && is_well_formed(instruction, &operands[1]);
    if (!is_load && !is_store) {
        apply_other_access(f);
        return true;
    }
    target place;
    resolve(f, address, &place);
    if (is_load)
        apply_load(f, &operands[0], &place);
    else
        apply_store(f, &operands[1], &place);
    return true;
}
