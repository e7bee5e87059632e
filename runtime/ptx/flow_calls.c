/* Calls: arguments in registers, calls through pointers, and the driver's functions. */
#include "base/numbers.h"
#include "ptx/calls.h"
#include "ptx/flow_state.h"
#include "ptx/formats.h"
#include "ptx/instructions.h"

static void emit_argument(flow *f, const instance *owner, const ptx_operand *operand)
{
    value read;
    flow_read(f, owner, operand, &read);
    for (size_t i = 0; i < read.count; i++) {
        fact item = read.facts[i];
        if (operand->kind != PTX_OPERAND_VARIABLE || item.origin != ORIGIN_FRAME) {
            flow_emit(f, item);
            continue;
        }
        uint32_t bytes =
            (uint32_t)min_u64(owner->function->variables[operand->index].size, WORD_BYTES);
        flow_load_frame(f, item, bytes, bytes);
    }
}

static void write_argument(flow *f, const instance *owner, const ptx_operand *operand)
{
    if (operand->kind != PTX_OPERAND_VARIABLE || !operand->in_function) {
        flow_write(f, owner, operand);
        return;
    }
    bool is_word = owner->function->variables[operand->index].size >= WORD_BYTES;
    flow_store_frame(f, pointer_fact(ORIGIN_FRAME, flow_frame_of(f, owner, operand->index)),
                     is_word ? PTX_TYPE_B64 : PTX_TYPE_B8);
}

/* Takes over `out`, so that the caller can load while it goes through the facts. */
static fact_set take_argument(flow *f, const ptx_operand *operand)
{
    emit_argument(f, f->now->owner, operand);
    fact_set taken = f->out;
    f->out = (fact_set){0};
    return taken;
}

static void use_output(flow *f)
{
    for (size_t i = 0; i < f->out.count; i++)
        flow_use_fact(f, f->out.items[i]);
    f->out.count = 0;
}

/* All calls of printf may share one buffer, so a number seen here was meant for another format. */
static void read_strings_in_output(flow *f)
{
    for (size_t i = 0; i < f->out.count; i++) {
        fact item = f->out.items[i];
        if (item.kind == FACT_WORD)
            item.doubt = DOUBT_STRAY;
        if (item.kind != FACT_NUMBER)
            flow_access(f, item, PTX_READS);
    }
    f->out.count = 0;
}

static void print_format(flow *f, const ptx_variable *format, fact buffer)
{
    flow_spend(f, format->initial_size);
    for (ptx_format_walk walk = {.format = format}; ptx_format_next(&walk);) {
        fact place = buffer;
        place.value += (int64_t)walk.offset;
        flow_load_frame(f, place, walk.bytes, walk.bytes);
        if (walk.is_string)
            read_strings_in_output(f);
        else
            use_output(f);
    }
}

static void print_unknown_format(flow *f, fact buffer)
{
    int64_t end = f->frames.items[buffer.id].end;
    buffer.value = buffer.varies ? 0 : buffer.value;
    buffer.varies = false;
    for (; buffer.value < end && flow_spend(f, 1); buffer.value += WORD_BYTES) {
        flow_load_frame(f, buffer, WORD_BYTES, WORD_BYTES);
        for (size_t i = 0; i < f->out.count; i++)
            flow_use_fact(f, f->out.items[i]);
        read_strings_in_output(f);
    }
}

static const ptx_variable *literal_at(const flow *f, fact address)
{
    if (address.kind != FACT_POINTER || address.origin != ORIGIN_VARIABLE)
        return NULL;
    const ptx_variable *variable = &f->module->variables[address.id];
    return ptx_is_literal(variable) ? variable : NULL;
}

static void apply_printf(flow *f, const ptx_operand *arguments)
{
    fact_set formats = take_argument(f, &arguments[0]);
    fact_set buffers = take_argument(f, &arguments[1]);
    for (size_t i = 0; i < formats.count; i++) {
        flow_access(f, formats.items[i], PTX_READS);
        const ptx_variable *literal = literal_at(f, formats.items[i]);
        for (size_t k = 0; k < buffers.count && flow_spend(f, 1); k++) {
            fact buffer = buffers.items[k];
            if (buffer.kind != FACT_POINTER || buffer.origin != ORIGIN_FRAME)
                flow_access(f, buffer, PTX_READS);
            else if (literal && !buffer.varies)
                print_format(f, literal, buffer);
            else
                print_unknown_format(f, buffer);
        }
    }
}

static void apply_external(flow *f)
{
    const instance *owner = f->now->owner;
    const ptx_operand *arguments = &f->now->instruction->operands[CALL_ARGUMENTS];
    const ptx_operand *results = &f->now->instruction->operands[CALL_RESULTS];
    ptx_external kind = ptx_external_named(f->now->external->name);
    if (kind == PTX_EXTERNAL_PRINTF && arguments->count == 2) {
        apply_printf(f, arguments->items);
    } else {
        if (kind != PTX_EXTERNAL_ASSERT)
            flow_note(f, &f->result->unknown_code);
        for (uint32_t i = 0; i < arguments->count && flow_spend(f, 1); i++) {
            emit_argument(f, owner, &arguments->items[i]);
            for (size_t k = 0; k < f->out.count; k++) {
                fact item = f->out.items[k];
                if (item.kind == FACT_POINTER)
                    flow_access(f, item, kind == PTX_EXTERNAL_ASSERT ? PTX_READS : PTX_ANY_ACCESS);
                else
                    flow_use_fact(f, item);
            }
            f->out.count = 0;
        }
    }
    for (uint32_t i = 0; i < results->count && flow_spend(f, 1); i++) {
        flow_emit(f, plain_fact(FACT_OPAQUE));
        write_argument(f, owner, &results->items[i]);
    }
}

/* A function's address that comes from memory or an argument is good on one partition only. */
static void check_callee(flow *f)
{
    value callee;
    flow_read(f, f->now->owner, &f->now->instruction->operands[CALL_TARGET], &callee);
    for (size_t i = 0; i < callee.count; i++) {
        fact item = callee.facts[i];
        if (item.kind == FACT_ZERO || (item.kind == FACT_POINTER && item.origin == ORIGIN_FUNCTION))
            continue;
        flow_use_fact(f, item);
        flow_note(f, &f->result->unknown_callee);
    }
}

void flow_call(flow *f)
{
    const binding *link = f->now->passes;
    if (link) {
        emit_argument(f, link->from_instance, &link->from);
        write_argument(f, link->to_instance, &link->to);
    } else if (f->now->external) {
        apply_external(f);
    } else {
        check_callee(f);
    }
}
