#include "api/each.h"

#include "api/balance/balance.h"
#include "api/boxes.h"
#include "api/module.h"

#include <string.h>

static const size_t MOST_USER_BYTES = 1 << 20;

typedef struct variable_access {
    const cleave_array *variable;
    cleave_access access;
} variable_access;

typedef struct each_job {
    array_call call;
    cleave_each_desc desc;
    /* The other variables still hold their first values on every partition, and may be read. */
    ARENA_LIST(variable_access) variables;
} each_job;

/* The calls of the function that make up one piece. */
typedef struct visit {
    cleave_each_fn function;
    void *user;
    const char *label;
    cleave_device_properties device;
    cleave_part parts[MOST_BOXES_OF_A_PIECE];
    size_t part_count;
    const variable_access *variables;
    size_t variable_count;
} visit;

static _Thread_local const visit *current_visit;

cleave_access each_variable_access(const cleave_array *variable)
{
    for (size_t i = 0; i < current_visit->variable_count; i++)
        if (current_visit->variables[i].variable == variable)
            return current_visit->variables[i].access;
    return CLEAVE_ACCESS_READ;
}

static cleave_status run_visit(void *data, lane *queue)
{
    visit *work = data;
    current_visit = work;
    for (size_t i = 0; i < work->part_count; i++) {
        work->parts[i].stream = queue->stream;
        error_record("it gave no reason");
        callback_begin(queue);
        cleave_status status = work->function(&work->parts[i], work->user);
        callback_end();
        if (status != CLEAVE_OK)
            status = FAIL(CLEAVE_ERROR_CALLBACK, "%s failed on partition %u (%s): %s", work->label,
                          work->parts[i].partition, work->device.name, error_message());
        TRY(queue->ops->make_current(queue->port));
        TRY(status);
    }
    return CLEAVE_OK;
}

static cleave_device_properties properties_of(const device_info *device)
{
    return (cleave_device_properties){
        .name = device->name,
        .cuda_device = device->cuda_index,
        .architecture = device->architecture,
        .multiprocessors = (uint32_t)device->multiprocessors,
        .threads_per_multiprocessor = device->threads_per_multiprocessor,
        .blocks_per_multiprocessor = device->blocks_per_multiprocessor,
        .registers_per_multiprocessor = device->registers_per_multiprocessor,
        .shared_bytes_per_multiprocessor = device->shared_bytes_per_multiprocessor,
        .shared_bytes_per_block = device->shared_bytes_per_block,
        .l2_bytes = device->l2_bytes,
        .memory_bytes = device->memory_bytes};
}

static const char *label_of(const cleave_each_desc *desc)
{
    return desc->label ? desc->label : "cleave_each";
}

static void make_visit(void *user, const plan_piece *piece, command *work)
{
    const each_job *job = user;
    const cleave_each_desc *desc = &job->desc;
    const array_call *call = &job->call;
    const engine *core = &call->context->core;
    arena *memory = &work->memory;
    visit *data = ARENA_NEW(memory, visit, 1);
    if (!data)
        return;
    data->function = desc->function;
    data->user = desc->user_size ? arena_copy(memory, desc->user, desc->user_size, 1) : desc->user;
    data->label = arena_text(memory, label_of(desc), strnlen(label_of(desc), ARRAY_LABEL_BYTES));
    data->device = properties_of(core->partitions[piece->partition].slice);
    data->variable_count = job->variables.count;
    if (data->variable_count)
        data->variables =
            arena_copy(memory, job->variables.items, data->variable_count, sizeof *data->variables);
    cell_box boxes[MOST_BOXES_OF_A_PIECE];
    cleave_phase phase = CLEAVE_PHASE_ALL;
    data->part_count = boxes_of_piece(call, &piece->blocks, boxes, &phase);
    for (size_t i = 0; i < data->part_count; i++) {
        cleave_view *views = ARENA_NEW(memory, cleave_view, call->uses.count);
        for (size_t use = 0; views && use < call->uses.count; use++)
            views[use] = boxes_view(call, &call->uses.items[use], piece->partition, boxes[i]);
        data->parts[i] = (cleave_part){.partition = piece->partition,
                                       .partition_count = core->partition_count,
                                       .device = &data->device,
                                       .box = public_box(boxes[i]),
                                       .views = views,
                                       .view_count = call->uses.count,
                                       .state = state_bytes(desc->state, piece->partition),
                                       .phase = phase};
    }
    work->run = run_visit;
    work->data = data;
}

static cleave_status read_arrays(each_job *job, size_t arg_size)
{
    cleave_each_desc *desc = &job->desc;
    TRY(call_read_args(&job->call, &desc->args, desc->arg_count, arg_size, "arguments"));
    for (size_t i = 0; i < desc->arg_count; i++) {
        const cleave_arg *arg = &desc->args[i];
        TRY(call_check_array(&job->call, arg, "argument", i));
        if (!arg->access)
            return FAIL(
                CLEAVE_ERROR_ARGUMENT,
                "nothing can tell what a function does with `%s`: pass it with CLEAVE_READS, "
                "CLEAVE_WRITES or CLEAVE_UPDATES",
                arg->array->base.label);
        TRY(call_declare(&job->call, arg));
        balance_note_tiles_seen(arg->array);
    }
    return boxes_arrange(&job->call, desc->hides_exchange ? TILES_IN_PHASES : TILES_WHOLE);
}

static void note_variable(each_job *job, const cleave_array *variable)
{
    unsigned access = 0;
    for (size_t i = 0; i < job->desc.arg_count; i++)
        if (job->desc.args[i].array == variable)
            access |= job->desc.args[i].access;
    if (access || variable->written_in_call)
        ARENA_PUSH(&job->call.scratch, &job->variables,
                   (variable_access){variable, (cleave_access)access});
}

static cleave_status note_variables(each_job *job)
{
    for (const cleave_module *module = LIST_FIRST(&job->call.context->modules); module;
         module = LIST_NEXT(module, link))
        for (uint32_t i = 0; i < module->parsed->variable_count; i++)
            if (module->variables[i])
                note_variable(job, module->variables[i]);
    return job->call.scratch.failed ? FAIL_NO_HOST_MEMORY() : CLEAVE_OK;
}

static cleave_status enqueue(each_job *job, size_t arg_size, call_ticket *stub)
{
    const cleave_each_desc *desc = &job->desc;
    REQUIRE(desc->function);
    if (desc->user_size && (!desc->user || desc->user_size > MOST_USER_BYTES))
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "its `user` is %p with %zu bytes, but must point to at most %s", desc->user,
                    desc->user_size, bytes_in_words(MOST_USER_BYTES).text);
    if (desc->state && desc->state->context != job->call.context)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "its state belongs to another context");
    TRY(balance_before_launch(job->call.context));
    TRY(read_arrays(job, arg_size));
    TRY(note_variables(job));
    exec_call call = {.arrays = job->call.arrays.items,
                      .make_piece = make_visit,
                      .user = job,
                      .action = "each",
                      .subject = desc->label,
                      .details = call_hash_uses(&job->call)};
    TRY(call_plan(&job->call, PLACE_SPLIT, &call.decided));
    TRY(boxes_check_plan(&job->call, call.decided.steps));
    call.watch = balance_time_launch(&job->call, (uintptr_t)desc->function, call.decided.steps);
    return submit_call(job->call.context, &call, stub);
}

cleave_status cleave_each_sized(cleave_context *context, const cleave_each_desc *desc,
                                size_t desc_size, size_t arg_size)
{
    REQUIRE(context);
    REQUIRE(desc);
    each_job job = {.call = {.context = context, .by_boxes = true}};
    TRY_READ_DESC(cleave_each_desc, &job.desc, desc, desc_size);
    OBSERVE_CALL(&context->core, "each", label_of(&job.desc));
    bool lends_user = job.desc.user && !job.desc.user_size;
    call_ticket stub = {.wanted = job.desc.ticket,
                        .wait = lends_user ? WAIT_FOR_ISSUE : WAIT_FOR_NOTHING};
    TRY(context_enter(context));
    cleave_status status = context_leave(context, enqueue(&job, arg_size, &stub));
    arena_release(&job.call.scratch);
    return finish_call(&stub, name_refusal(context, status, "", label_of(&job.desc)));
}
