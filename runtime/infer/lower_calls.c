/* What is supposed of the calls that are not inlined: external, indirect and recursive ones. */
#include "infer/lower.h"

#include "ptx/calls.h"

typedef struct callee_search {
    lowering *job;
    bool *seen;
    number_list queue;
    unsigned how; /* what they may do to global memory */
} callee_search;

static void reach_callees(callee_search *search, const ptx_instruction *call)
{
    const ptx_module *module = search->job->program->module;
    uint32_t named = ptx_callee(module, call);
    for (uint32_t i = 0; i < module->function_count; i++) {
        bool is_callee =
            named == PTX_NONE ? ptx_is_indirect_target(&module->functions[i]) : i == named;
        if (is_callee && !search->seen[i])
            ARENA_PUSH(search->job->scratch, &search->queue, i);
        search->seen[i] = search->seen[i] || is_callee;
    }
}

static void survey(callee_search *search, const ptx_function *function)
{
    ptx_external kind = ptx_external_named(function->name);
    if (!function->is_defined)
        search->how |=
            kind == PTX_EXTERNAL_PRINTF || kind == PTX_EXTERNAL_ASSERT ? PTX_READS : PTX_ANY_ACCESS;
    for (uint32_t i = 0; i < function->instruction_count && search->job->instructions_left; i++) {
        const ptx_instruction *instruction = &function->instructions[i];
        search->job->instructions_left--;
        if (instruction->opcode == PTX_OP_CALL)
            reach_callees(search, instruction);
        for (uint32_t k = 0; k < instruction->operand_count; k++) {
            ptx_space space = ptx_address_space(instruction, k);
            if (instruction->operands[k].kind == PTX_OPERAND_ADDRESS && space <= PTX_SPACE_CONST)
                search->how |= ptx_address_access(instruction);
        }
    }
}

static operand read_pointer(lowering *job, const ptx_operand *argument)
{
    step load = {.code = DO_LOAD,
                 .bits = 64,
                 .space = PTX_SPACE_PARAM,
                 .touch.bytes = 8,
                 .from = {constant_operand(0), constant_operand(0)}};
    bool is_variable = argument->kind == PTX_OPERAND_VARIABLE && argument->in_function;
    load.detail = is_variable ? job->frame->objects[argument->index] : NOTHING;
    return load.detail == NOTHING ? read_operand(job, argument) : emit(job, load, 64);
}

static void read_text(lowering *job, const ptx_operand *text, const ptx_operand *values)
{
    step made = {.code = DO_READ_TEXT,
                 .detail = NOTHING,
                 .from = {read_pointer(job, text)},
                 .touch.how = PTX_READS};
    if (values)
        made.from[2] = read_pointer(job, values);
    emit(job, made, 0);
}

static void suppose_the_worst(lowering *job, const ptx_instruction *call)
{
    const ptx_module *module = job->program->module;
    callee_search search = {.job = job,
                            .seen = ARENA_NEW(job->scratch, bool, module->function_count)};
    if (search.seen)
        reach_callees(&search, call);
    for (size_t i = 0; i < search.queue.count; i++)
        survey(&search, &module->functions[search.queue.items[i]]);
    if (search.how & PTX_READS)
        emit(job, (step){.code = DO_TOUCH_ALL, .touch.how = PTX_READS}, 0);
    if (search.how & (PTX_WRITES | PTX_ATOMIC))
        emit(job, (step){.code = DO_TOUCH_ALL, .touch.how = PTX_WRITES}, 0);
    emit(job, (step){.code = DO_FORGET, .detail = NOTHING}, 0);
}

void lower_opaque_call(lowering *job, const ptx_instruction *call)
{
    const ptx_module *module = job->program->module;
    const ptx_operand *arguments = &call->operands[CALL_ARGUMENTS];
    const ptx_operand *results = &call->operands[CALL_RESULTS];
    uint32_t index = ptx_callee(module, call);
    ptx_external kind = index == PTX_NONE || module->functions[index].is_defined
                            ? PTX_EXTERNAL_UNKNOWN
                            : ptx_external_named(module->functions[index].name);
    if (kind == PTX_EXTERNAL_PRINTF && arguments->count == 2) {
        read_text(job, &arguments->items[0], &arguments->items[1]);
    } else if (kind == PTX_EXTERNAL_ASSERT && arguments->count == 5) {
        /* The condition, the file and the function. */
        read_text(job, &arguments->items[0], NULL);
        read_text(job, &arguments->items[1], NULL);
        read_text(job, &arguments->items[3], NULL);
    } else {
        suppose_the_worst(job, call);
    }
    write_unknown(job, results);
    for (uint32_t i = 0; i < results->count; i++)
        if (results->items[i].kind == PTX_OPERAND_VARIABLE && results->items[i].in_function)
            emit(job,
                 (step){.code = DO_FORGET, .detail = job->frame->objects[results->items[i].index]},
                 0);
}
