/* Lays out a kernel's control flow as blocks, with its calls inlined. */
#include "infer/lower.h"

#include "ptx/calls.h"

enum {
    MOST_INSTRUCTIONS = 400000,
    MOST_CALL_DEPTH = 64,
};

static void lower_function(lowering *job, call_frame *opened);

static bool has_stopped(const lowering *job)
{
    return job->program->why_unknown || job->program->memory.failed || job->scratch->failed;
}

static uint32_t new_block(lowering *job)
{
    infer_program *program = job->program;
    ARENA_PUSH(&program->memory, &program->blocks,
               (block){.predicate = NOTHING, .next = {NOTHING, NOTHING}, .loop = NOTHING});
    return (uint32_t)program->blocks.count - 1;
}

/* Ends the current block, and goes on in `then`, which is also where it leads if not to `target`.
 */
static void branch(lowering *job, uint32_t predicate, uint32_t target, uint32_t then)
{
    if (has_stopped(job))
        return;
    block *blocks = job->program->blocks.items;
    blocks[job->block].predicate = predicate;
    blocks[job->block].next[0] = target;
    blocks[job->block].next[1] = predicate == NOTHING ? NOTHING : then;
    blocks[job->block].end = blocks[then].first = blocks[then].end =
        (uint32_t)job->program->steps.count;
    job->block = then;
}

static uint32_t block_at(lowering *job, uint32_t instruction)
{
    uint32_t *known = &job->frame->blocks[instruction];
    if (!*known)
        *known = new_block(job);
    return *known;
}

static uint32_t new_object(lowering *job, const ptx_variable *variable, bool is_kernel_parameter)
{
    infer_program *program = job->program;
    ARENA_PUSH(&program->memory, &program->objects,
               (private_object){variable->size, variable->alignment,
                                is_kernel_parameter ? variable->offset : NOTHING, false});
    return (uint32_t)program->objects.count - 1;
}

static bool open_frame(lowering *job, const ptx_function *function, call_frame *opened)
{
    *opened = (call_frame){job->frame, function,
                           ARENA_NEW(job->scratch, uint32_t, function->register_count),
                           ARENA_NEW(job->scratch, uint32_t, function->variable_count),
                           ARENA_NEW(job->scratch, uint32_t, function->instruction_count + 1)};
    for (uint32_t i = 0; !has_stopped(job) && i < function->variable_count; i++) {
        const ptx_variable *variable = &function->variables[i];
        bool is_private = variable->space == PTX_SPACE_PARAM || variable->space == PTX_SPACE_LOCAL;
        opened->objects[i] =
            is_private ? new_object(job, variable, !job->frame && i < function->param_count)
                       : NOTHING;
    }
    return !has_stopped(job);
}

static bool is_call_variable(const lowering *job, const ptx_operand *actual)
{
    return actual->kind == PTX_OPERAND_VARIABLE && actual->in_function && !actual->value &&
           job->frame->function->variables[actual->index].space == PTX_SPACE_PARAM;
}

/* A parameter or a result in memory is the caller's own variable, under another name. */
static void bind(lowering *job, call_frame *callee, uint32_t index, const ptx_operand *actual)
{
    const ptx_variable *formal = &callee->function->variables[index];
    bool is_argument = index < callee->function->param_count;
    call_frame *caller = job->frame;
    if (formal->register_index == PTX_NONE && is_call_variable(job, actual)) {
        callee->objects[index] = caller->objects[actual->index];
    } else if (formal->register_index == PTX_NONE || actual->kind == PTX_OPERAND_VARIABLE) {
        job->program->why_unknown = "it passes an argument in a way that the analysis doesn't know";
    } else if (is_argument) {
        operand value = read_operand(job, actual);
        job->frame = callee;
        write_operand(job,
                      &(ptx_operand){.kind = PTX_OPERAND_REGISTER, .index = formal->register_index},
                      value);
        job->frame = caller;
    }
}

static bool can_inline(const lowering *job, const ptx_function *function,
                       const ptx_instruction *call)
{
    unsigned depth = 0;
    for (const call_frame *open = job->frame; open; open = open->caller)
        if (open->function == function || ++depth == MOST_CALL_DEPTH)
            return false;
    return function->is_defined && function->param_count == call->operands[CALL_ARGUMENTS].count &&
           function->result_count == call->operands[CALL_RESULTS].count;
}

static void lower_call(lowering *job, const ptx_instruction *call)
{
    const ptx_module *module = job->program->module;
    uint32_t index = ptx_callee(module, call);
    const ptx_function *function = index == PTX_NONE ? NULL : &module->functions[index];
    call_frame callee;
    if (!function || !can_inline(job, function, call)) {
        lower_opaque_call(job, call);
        return;
    }
    if (!open_frame(job, function, &callee))
        return;
    const ptx_operand *results = call->operands[CALL_RESULTS].items;
    for (uint32_t i = 0; i < function->param_count; i++)
        bind(job, &callee, i, &call->operands[CALL_ARGUMENTS].items[i]);
    for (uint32_t i = 0; i < function->result_count; i++)
        bind(job, &callee, function->param_count + i, &results[i]);
    call_frame *caller = job->frame;
    lower_function(job, &callee);
    for (uint32_t i = 0; i < function->variable_count; i++)
        if (function->variables[i].space == PTX_SPACE_LOCAL)
            emit(job, (step){.code = DO_FORGET, .detail = callee.objects[i]}, 0);
    for (uint32_t i = 0; i < function->result_count; i++) {
        if (function->results[i].register_index == PTX_NONE)
            continue;
        job->frame = &callee;
        operand value = in_register(frame_register(job, function->results[i].register_index));
        job->frame = caller;
        write_operand(job, &results[i], value);
    }
    job->frame = caller;
}

static void lower_branch_table(lowering *job, const ptx_instruction *instruction)
{
    const ptx_operand *table = &instruction->operands[1];
    operand index = read_operand(job, &instruction->operands[0]);
    for (uint32_t i = 0; i < table->count && !has_stopped(job); i++) {
        operand matches = emit(
            job, (step){.code = DO_EQUAL, .bits = 32, .from = {index, constant_operand(i)}}, 1);
        uint32_t target = block_at(job, table->items[i].index);
        branch(job, i + 1 < table->count ? matches.reg : NOTHING, target, new_block(job));
    }
}

/* The block that an instruction jumps to, or NOTHING. */
static uint32_t jump_target(lowering *job, const ptx_instruction *instruction)
{
    switch (instruction->opcode) {
    case PTX_OP_BRA:
        if (instruction->operand_count == 1 && instruction->operands[0].kind == PTX_OPERAND_LABEL)
            return block_at(job, instruction->operands[0].index);
        return NOTHING;
    case PTX_OP_RET:
        return block_at(job, job->frame->function->instruction_count);
    case PTX_OP_EXIT:
    case PTX_OP_TRAP:
        return EXIT_BLOCK;
    default:
        return NOTHING;
    }
}

static void lower_unguarded(lowering *job, const ptx_instruction *instruction)
{
    ptx_opcode opcode = instruction->opcode;
    if (opcode == PTX_OP_CALL)
        lower_call(job, instruction);
    else if (opcode == PTX_OP_BRX && instruction->operand_count == 2 &&
             ptx_is_branch_table(&instruction->operands[1]))
        lower_branch_table(job, instruction);
    else if (opcode == PTX_OP_BRX || opcode == PTX_OP_BRA || ptx_is_unknown(instruction))
        job->program->why_unknown = "it has an instruction that the analysis doesn't know";
    else if (!lower_memory(job, instruction) && !lower_integer(job, instruction) &&
             ptx_has_destination(instruction))
        write_unknown(job, &instruction->operands[0]);
}

static uint32_t guard_register(lowering *job, const ptx_instruction *instruction, bool negated)
{
    ptx_operand guard = {.kind = PTX_OPERAND_REGISTER,
                         .index = instruction->guard,
                         .negated = instruction->guard_negated != negated};
    return instruction->guard == PTX_NONE ? NOTHING : read_operand(job, &guard).reg;
}

static void lower_instruction(lowering *job, const ptx_instruction *instruction)
{
    uint32_t target = jump_target(job, instruction);
    uint32_t guard = guard_register(job, instruction, target == NOTHING);
    if (target != NOTHING) {
        branch(job, guard, target, new_block(job));
    } else if (guard == NOTHING) {
        lower_unguarded(job, instruction);
    } else {
        uint32_t after = new_block(job);
        branch(job, guard, after, new_block(job));
        lower_unguarded(job, instruction);
        branch(job, NOTHING, after, after);
    }
}

static void mark_labels(lowering *job, const ptx_operand *operands, uint32_t count)
{
    for (uint32_t i = 0; i < count && job->instructions_left; i++) {
        if (operands[i].kind == PTX_OPERAND_LABEL) {
            block_at(job, operands[i].index);
            job->instructions_left--;
        } else if (ptx_is_branch_table(&operands[i])) {
            mark_labels(job, operands[i].items, operands[i].count);
        }
    }
}

static void lower_function(lowering *job, call_frame *opened)
{
    const ptx_function *function = opened->function;
    job->frame = opened;
    for (uint32_t i = 0; i < function->instruction_count; i++)
        mark_labels(job, function->instructions[i].operands,
                    function->instructions[i].operand_count);
    for (uint32_t i = 0; !has_stopped(job) && i <= function->instruction_count; i++) {
        if (opened->blocks[i])
            branch(job, NOTHING, opened->blocks[i], opened->blocks[i]);
        if (!job->instructions_left)
            job->program->why_unknown = "it is too large to analyse";
        if (i == function->instruction_count || has_stopped(job))
            break;
        job->instructions_left--;
        job->source = ptx_shown_source(&function->instructions[i], job->home_file, job->source);
        lower_instruction(job, &function->instructions[i]);
    }
}

void program_lower(infer_program *program, arena *scratch)
{
    lowering job = {.program = program,
                    .scratch = scratch,
                    .home_file = ptx_home_file(program->kernel),
                    .instructions_left = MOST_INSTRUCTIONS};
    /* Register 0 and ENTRY_BLOCK are never looked up, so that 0 can mean "none yet". */
    program_new_register(program, 1);
    new_block(&job);
    new_block(&job);
    call_frame kernel;
    if (!open_frame(&job, program->kernel, &kernel))
        return;
    lower_function(&job, &kernel);
    branch(&job, NOTHING, EXIT_BLOCK, EXIT_BLOCK);
}
