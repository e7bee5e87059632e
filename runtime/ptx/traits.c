#include "ptx/traits.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ptx/calls.h"
#include "ptx/flow.h"
#include "ptx/instructions.h"
#include "ptx/names.h"

#include <stdio.h>
#include <string.h>

/* Where several apply, the first is given: a grid sync is also a fence and an atomic. */
typedef enum obstacle {
    OBSTACLE_GRID_SYNC,
    OBSTACLE_CLUSTERS,
    OBSTACLE_LAUNCH,
    OBSTACLE_HEAP,
    OBSTACLE_UNKNOWN,
    OBSTACLE_TEXTURE,
    OBSTACLE_ATOMIC,
    OBSTACLE_ORDERED,
    OBSTACLE_FENCE,
    OBSTACLE_GRID_ID,
    OBSTACLE_TOO_LARGE,
    OBSTACLE_COUNT,
} obstacle;

static const char *const phrases[OBSTACLE_COUNT] = {
    [OBSTACLE_GRID_SYNC] = "it synchronises the whole grid",
    [OBSTACLE_CLUSTERS] = "it uses clusters",
    [OBSTACLE_LAUNCH] = "it launches kernels from the device",
    [OBSTACLE_HEAP] = "it calls malloc or free on the device",
    [OBSTACLE_TEXTURE] = "it uses a texture or a surface",
    [OBSTACLE_ATOMIC] = "it uses the result of an atomic on global memory",
    [OBSTACLE_ORDERED] = "it has a volatile, relaxed, acquire or release access to global memory",
    [OBSTACLE_FENCE] = "it has a device-wide fence",
    [OBSTACLE_GRID_ID] = "it reads %gridid, which would differ between pieces",
    [OBSTACLE_TOO_LARGE] = "it has atomics or volatile accesses, and is too large to follow them",
};

typedef struct reached {
    uint32_t function;
    ptx_source caller;
} reached;

typedef struct survey {
    const ptx_module *module;
    arena memory;
    uint32_t home_file;
    ARENA_LIST(reached) queue;
    bool *seen_functions, *seen_variables;
    bool seen_indirect_call;
    ptx_source here;

    flow_event obstacles[OBSTACLE_COUNT];
    char unknown[120]; /* the phrase for OBSTACLE_UNKNOWN */
    flow_event reads_grid_workspace;
    bool has_atomic, needs_flow;
    uint64_t shared_bytes;
} survey;

static void note(const survey *s, flow_event *event)
{
    if (!event->happens || !event->source.line)
        *event = (flow_event){true, s->here};
}

static void note_unknown(survey *s, const char *what, const char *name)
{
    if (!s->obstacles[OBSTACLE_UNKNOWN].happens)
        snprintf(s->unknown, sizeof s->unknown, "it %s '%.70s'", what, name);
    note(s, &s->obstacles[OBSTACLE_UNKNOWN]);
}

static void count_shared(survey *s, const ptx_variable *variable)
{
    if (variable->space == PTX_SPACE_SHARED && !variable->is_extern)
        s->shared_bytes = min_u64(round_up(s->shared_bytes, variable->alignment) + variable->size,
                                  PTX_MAX_VARIABLE_BYTES);
}

static void reach(survey *s, uint32_t function)
{
    if (!s->seen_functions[function])
        ARENA_PUSH(&s->memory, &s->queue, (reached){function, s->here});
    s->seen_functions[function] = true;
}

static void survey_call(survey *s, const ptx_instruction *call)
{
    uint32_t callee = ptx_callee(s->module, call);
    if (callee != PTX_NONE) {
        reach(s, callee);
        return;
    }
    for (uint32_t i = 0; !s->seen_indirect_call && i < s->module->function_count; i++)
        if (ptx_is_indirect_target(&s->module->functions[i]))
            reach(s, i);
    s->seen_indirect_call = true;
}

static void survey_external(survey *s, const ptx_function *function)
{
    switch (ptx_external_named(function->name)) {
    case PTX_EXTERNAL_PRINTF:
    case PTX_EXTERNAL_ASSERT:
        break;
    case PTX_EXTERNAL_HEAP:
        note(s, &s->obstacles[OBSTACLE_HEAP]);
        break;
    case PTX_EXTERNAL_LAUNCH:
        note(s, &s->obstacles[OBSTACLE_LAUNCH]);
        break;
    case PTX_EXTERNAL_GRID_SYNC:
        note(s, &s->obstacles[OBSTACLE_GRID_SYNC]);
        break;
    case PTX_EXTERNAL_UNKNOWN:
        note_unknown(s, "calls the external function", ptx_display_name(function->name).text);
        break;
    }
}

static void survey_special(survey *s, const ptx_operand *special)
{
    /* The driver gives a cooperative launch the address of its barrier in these two. */
    if (special->index == PTX_SPECIAL_ENVREG &&
        (special->component == 1 || special->component == 2))
        note(s, &s->reads_grid_workspace);
    else if (special->index == PTX_SPECIAL_GRIDID)
        note(s, &s->obstacles[OBSTACLE_GRID_ID]);
    else if (special->index == PTX_SPECIAL_UNKNOWN && !strstr(special->name, "reserved_smem"))
        note_unknown(s, "reads the unknown register", special->name);
}

static void survey_operand(survey *s, const ptx_operand *operand)
{
    bool is_variable =
        operand->kind == PTX_OPERAND_VARIABLE ||
        (operand->kind == PTX_OPERAND_ADDRESS && operand->base == PTX_OPERAND_VARIABLE);
    if (operand->kind == PTX_OPERAND_SPECIAL)
        survey_special(s, operand);
    if (is_variable && !operand->in_function && !s->seen_variables[operand->index]) {
        s->seen_variables[operand->index] = true;
        count_shared(s, &s->module->variables[operand->index]);
    }
    for (uint32_t i = 0; i < operand->count && !ptx_is_branch_table(operand); i++)
        survey_operand(s, &operand->items[i]);
}

static bool is_device_wide_fence(const ptx_instruction *instruction)
{
    return (instruction->opcode == PTX_OP_FENCE || instruction->opcode == PTX_OP_MEMBAR) &&
           (ptx_has_modifier(instruction, "gl") || ptx_has_modifier(instruction, "gpu") ||
            ptx_has_modifier(instruction, "sys"));
}

static void survey_instruction(survey *s, const ptx_instruction *instruction)
{
    if (instruction->opcode == PTX_OP_CALL)
        survey_call(s, instruction);
    if (ptx_is_unknown(instruction))
        note_unknown(s, "has the unknown instruction", instruction->mnemonic);
    if (ptx_uses_clusters(instruction))
        note(s, &s->obstacles[OBSTACLE_CLUSTERS]);
    if (ptx_uses_textures(instruction))
        note(s, &s->obstacles[OBSTACLE_TEXTURE]);
    if (is_device_wide_fence(instruction))
        note(s, &s->obstacles[OBSTACLE_FENCE]);
    if (instruction->space == PTX_SPACE_GLOBAL || instruction->space == PTX_SPACE_GENERIC) {
        s->has_atomic |= instruction->opcode == PTX_OP_ATOM;
        s->needs_flow |= instruction->opcode == PTX_OP_ATOM || ptx_is_ordered(instruction);
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        survey_operand(s, &instruction->operands[i]);
}

static void survey_function(survey *s, reached entry)
{
    const ptx_function *function = &s->module->functions[entry.function];
    s->here = entry.caller;
    if (!function->is_defined)
        survey_external(s, function);
    if (function->has_cluster_directive)
        note(s, &s->obstacles[OBSTACLE_CLUSTERS]);
    for (uint32_t i = 0; i < function->variable_count; i++)
        count_shared(s, &function->variables[i]);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        s->here = ptx_shown_source(&function->instructions[i], s->home_file, s->here);
        survey_instruction(s, &function->instructions[i]);
    }
}

static void follow_accesses(survey *s, const ptx_function *kernel)
{
    flow_result found;
    flow_analyse(s->module, kernel, NULL, &found);
    s->obstacles[OBSTACLE_ATOMIC] = found.atomic_result_used;
    s->obstacles[OBSTACLE_ORDERED] = found.ordered_access;
    s->obstacles[OBSTACLE_TOO_LARGE].happens = found.gave_up;
    /* Reading the workspace's address is not enough: unoptimised code does so for any this_grid().
     */
    if (s->reads_grid_workspace.happens && s->has_atomic &&
        (found.unknown_address.happens || found.gave_up))
        s->obstacles[OBSTACLE_GRID_SYNC] = s->reads_grid_workspace;
    arena_release(&found.memory);
}

cleave_status ptx_kernel_traits(const ptx_module *module, const ptx_function *kernel,
                                ptx_traits *traits)
{
    survey s = {.module = module, .home_file = ptx_home_file(kernel)};
    s.seen_functions = ARENA_NEW(&s.memory, bool, module->function_count);
    s.seen_variables = ARENA_NEW(&s.memory, bool, module->variable_count);
    if (s.seen_functions && s.seen_variables) {
        reach(&s, (uint32_t)(kernel - module->functions));
        for (size_t i = 0; i < s.queue.count; i++)
            survey_function(&s, s.queue.items[i]);
    }
    bool failed = s.memory.failed;
    arena_release(&s.memory);
    if (failed)
        return FAIL_NO_HOST_MEMORY();
    if (s.needs_flow)
        follow_accesses(&s, kernel);

    const flow_event *found = s.obstacles;
    *traits = (ptx_traits){
        .needs_cooperative_launch = found[OBSTACLE_GRID_SYNC].happens,
        .touches_everything = found[OBSTACLE_LAUNCH].happens || found[OBSTACLE_UNKNOWN].happens ||
                              found[OBSTACLE_TEXTURE].happens,
        .static_shared_bytes = s.shared_bytes,
    };
    for (int i = 0; i < OBSTACLE_COUNT && !traits->why_never_split[0]; i++)
        if (found[i].happens)
            ptx_write_reason(traits->why_never_split, sizeof traits->why_never_split, module,
                             found[i].source, i == OBSTACLE_UNKNOWN ? s.unknown : phrases[i]);
    return CLEAVE_OK;
}
