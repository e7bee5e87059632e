/* Copies and fills by address. */
#include "api/mirror.h"
#include "api/transfer.h"

#include "base/numbers.h"

#include <inttypes.h>

static const size_t SCRATCH_BYTES = 16 * MIB;

/* One end of a copy. Its box starts at an offset in the array, or with none at a host address. */
typedef struct end {
    cleave_array *array;
    frame box;
} end;

typedef struct memory_job {
    cleave_context *context;
    end to, from;
    frame_extent extent;
    const uint8_t *value; /* NULL for a copy */
} memory_job;

static cleave_status read_pitches(cleave_place place, const char *role, frame_extent extent,
                                  frame *box)
{
    const uint64_t *size = extent.size;
    box->start = address_of(place.address);
    if (transfer_set_pitches(box, extent, place.row_bytes, size[2] > 1 ? place.plane_bytes : 0))
        return CLEAVE_OK;
    return FAIL(CLEAVE_ERROR_ARGUMENT,
                "the %s has rows of %" PRIu64 " bytes and planes of %" PRIu64
                ", which cannot hold a box of %" PRIu64 " x %" PRIu64 " x %" PRIu64 " bytes",
                role, box->row, box->plane, size[0], size[1], size[2]);
}

static cleave_status locate(const memory_job *job, cleave_place place, const char *role, end *found)
{
    if (!place.address)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "the %s is NULL", role);
    TRY(read_pitches(place, role, job->extent, &found->box));
    exec_array *array = array_at(&job->context->core, found->box.start, false);
    const host_buffer *buffer = array ? NULL : host_buffer_at(job->context, found->box.start);
    uint64_t room = (buffer ? buffer->addresses.end : UINT64_MAX) - found->box.start;
    if (array) {
        found->array = (cleave_array *)array;
        found->box.start -= array_address(array);
        room = layout_bytes(&array->layout) - found->box.start;
    }
    uint64_t needed = transfer_reach(found->box, job->extent);
    if (needed > room)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "the %s needs %" PRIu64 " bytes, but `%s` has %" PRIu64 " from there", role,
                    needed, array ? array->label : "its host buffer", room);
    return CLEAVE_OK;
}

/* Rows that follow each other at both ends are one run, which is planned and copied as a whole. */
static void join_rows(memory_job *job)
{
    uint64_t *size = job->extent.size;
    frame *to = &job->to.box;
    frame *from = &job->from.box;
    for (int round = 0; round < 2; round++) {
        if (size[1] > 1 && (to->row != size[0] || from->row != size[0]))
            return;
        job->extent = (frame_extent){{size[0] * size[1], size[2], 1}};
        to->row = size[1] > 1 ? to->plane : size[0];
        from->row = size[1] > 1 ? from->plane : size[0];
        to->plane = to->row * size[1];
        from->plane = from->row * size[1];
    }
}

static cleave_status claim_host(const memory_job *job, frame box, bool write)
{
    if (CUDA_BACKEND.foreign->locate(box.start).cuda_index >= 0)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                    "%p is in a GPU's memory, but neither end is in an array",
                    pointer_at(box.start));
    engine *core = &job->context->core;
    arena scratch = {0};
    mark_list users = {0};
    host_uses_conflicts(&core->uses,
                        (span){box.start, box.start + transfer_reach(box, job->extent)}, write,
                        &scratch, &users);
    marks_wait(users.items, users.count);
    if (scratch.failed)
        engine_wait(core);
    arena_release(&scratch);
    return failure_status(&core->trouble);
}

static unsigned char *row_at(frame box, uint64_t row, uint64_t plane)
{
    return pointer_at(box.start + row * box.row + plane * box.plane);
}

static cleave_status work_on_host(const memory_job *job)
{
    const uint64_t *size = job->extent.size;
    TRY(claim_host(job, job->to.box, true));
    if (!job->value)
        TRY(claim_host(job, job->from.box, false));
    for (uint64_t z = 0; z < size[2]; z++)
        for (uint64_t y = 0; y < size[1]; y++)
            if (job->value)
                memset(row_at(job->to.box, y, z), *job->value, size[0]);
            else
                memmove(row_at(job->to.box, y, z), row_at(job->from.box, y, z), size[0]);
    return CLEAVE_OK;
}

static transfer_kind kind_of(const memory_job *job)
{
    if (job->value)
        return TRANSFER_FILL;
    if (!job->to.array)
        return TRANSFER_DOWNLOAD;
    return job->from.array ? TRANSFER_COPY : TRANSFER_UPLOAD;
}

static cleave_status submit_box(const memory_job *job, call_ticket *stub)
{
    transfer_kind kind = kind_of(job);
    end own = kind == TRANSFER_DOWNLOAD ? job->from : job->to;
    end other = kind == TRANSFER_DOWNLOAD ? job->to : job->from;
    transfer_request request = {.kind = kind, .extent = job->extent, .box = own.box};
    exec_call call = {.element = job->value, .element_size = 1};
    if (kind == TRANSFER_COPY)
        request.other = other.box;
    else if (kind != TRANSFER_FILL)
        TRY(transfer_place_outside(own.array, pointer_at(other.box.start), other.box.row,
                                   other.box.plane, &request, &call.host));
    /* Staged, the devices get the bytes that the mirror does, whatever the program writes next. */
    if (kind == TRANSFER_UPLOAD && own.array->is_constant)
        call.host.is_pinned = false;
    bool was_mirrored = own.array->mirror_is_current;
    TRY(transfer_submit(own.array, other.array, &request, &call, stub));
    if (job->extent.size[1] * job->extent.size[2] == 1)
        mirror_note_transfer(own.array, &request, &call, was_mirrored);
    return CLEAVE_OK;
}

static bool has_ragged_planes(end at)
{
    return at.array && at.box.plane % at.box.row != 0;
}

/* The planner needs planes of whole rows. Others go one at a time. */
static cleave_status submit_planes(memory_job job, call_ticket *stub)
{
    if (!has_ragged_planes(job.to) && !has_ragged_planes(job.from))
        return submit_box(&job, stub);
    memory_job plane = job;
    plane.extent.size[2] = 1;
    plane.to.box.plane = job.to.box.row * job.extent.size[1];
    plane.from.box.plane = job.from.box.row * job.extent.size[1];
    for (uint64_t z = 0; z < job.extent.size[2]; z++) {
        call_ticket own = {.wait = stub ? stub->wait : WAIT_FOR_NOTHING};
        TRY(finish_call(&own, submit_box(&plane, &own)));
        plane.to.box.start += job.to.box.plane;
        plane.from.box.start += job.from.box.plane;
    }
    return CLEAVE_OK;
}

typedef struct zeroing {
    cleave_array *array;
    cleave_status status;
} zeroing;

static void zero_set(void *user, const strided_set *set)
{
    static const uint8_t zero = 0;
    zeroing *task = user;
    uint64_t row = set->count[0] > 1 ? set->stride[0] : set->run;
    frame box = {set->start, row, set->count[1] > 1 ? set->stride[1] : row * set->count[0]};
    for (uint64_t i = 0; task->status == CLEAVE_OK && i < set->count[2]; i++) {
        task->status =
            submit_planes((memory_job){.context = task->array->context,
                                       .to = {task->array, box},
                                       .extent = {{set->run, set->count[0], set->count[1]}},
                                       .value = &zero},
                          NULL);
        box.start += set->stride[2];
    }
}

/* The planner skips bytes that were never written. But a GPU's fresh memory is zeros in practice,
 * and programs copy it, say with a border that no kernel writes. */
static cleave_status zero_unwritten_source(const memory_job *job)
{
    zeroing task = {job->from.array, CLEAVE_OK};
    if (!task.array || task.array->base.lent_for)
        return CLEAVE_OK;
    arena scratch = {.limit = SCRATCH_BYTES};
    region unwritten = frame_region(&scratch, job->from.box, job->extent);
    for (uint32_t p = 0; p < job->context->core.partition_count; p++)
        unwritten = region_subtract(&scratch, unwritten, task.array->base.state->contents.held[p]);
    if (!scratch.failed)
        region_each_set(unwritten, zero_set, &task);
    arena_release(&scratch);
    return task.status;
}

static bool ends_may_overlap(const memory_job *job)
{
    if (kind_of(job) != TRANSFER_COPY || job->to.array != job->from.array)
        return false;
    arena scratch = {.limit = SCRATCH_BYTES};
    bool meet = region_meets(&scratch, frame_region(&scratch, job->to.box, job->extent),
                             frame_region(&scratch, job->from.box, job->extent));
    meet = meet || scratch.failed;
    arena_release(&scratch);
    return meet;
}

static cleave_status copy_by_way_of_a_helper(const memory_job *job, call_ticket *stub)
{
    const uint64_t *size = job->extent.size;
    end between = {.box = {0, size[0], size[0] * size[1]}};
    TRY(array_create_helper(job->to.array,
                            (array_layout){.shape = {size[0], size[1], size[2]}, .element_size = 1},
                            &between.array));
    memory_job out = *job;
    memory_job back = *job;
    out.to = back.from = between;
    cleave_status status = submit_planes(out, NULL);
    if (status == CLEAVE_OK)
        status = submit_planes(back, stub);
    array_free(between.array);
    return status;
}

/* Without the values of constants, inference may have to assume the worst of every later launch. */
static cleave_status restore_mirror(cleave_array *array)
{
    if (!array || !array->is_constant || !array->mirror || array->mirror_is_current)
        return CLEAVE_OK;
    uint64_t bytes = layout_bytes(&array->base.layout);
    memory_job job = {.context = array->context,
                      .to.box = {address_of(array->mirror), bytes, bytes},
                      .from = {array, {0, bytes, bytes}},
                      .extent = {{bytes, 1, 1}}};
    call_ticket stub = ticket_or_block(NULL);
    TRY(finish_call(&stub, submit_box(&job, &stub)));
    array->mirror_is_current = true;
    return CLEAVE_OK;
}

static cleave_status enqueue(memory_job *job, const cleave_memory_desc *desc, call_ticket *stub)
{
    TRY(failure_status(&job->context->core.trouble));
    if (desc->size[0] == 0)
        return CLEAVE_OK;
    for (int axis = 0; axis < 3; axis++)
        job->extent.size[axis] = max_u64(desc->size[axis], 1);
    TRY(locate(job, desc->to, "destination", &job->to));
    job->from.box = job->to.box;
    if (!job->value)
        TRY(locate(job, desc->from, "source", &job->from));
    join_rows(job);
    if (!job->to.array && !job->from.array)
        return work_on_host(job);
    /* With no host memory to wait for, it needs no ticket, and so can be part of a graph. */
    if (desc->deferred && job->to.array && (job->value || job->from.array))
        stub->wait = WAIT_FOR_NOTHING;
    TRY(zero_unwritten_source(job));
    TRY(ends_may_overlap(job) ? copy_by_way_of_a_helper(job, stub) : submit_planes(*job, stub));
    return restore_mirror(job->to.array);
}

static cleave_status run(cleave_context *context, const cleave_memory_desc *desc, size_t desc_size,
                         bool is_fill)
{
    REQUIRE(context);
    REQUIRE(desc);
    cleave_memory_desc wish;
    TRY_READ_DESC(cleave_memory_desc, &wish, desc, desc_size);
    memory_job job = {.context = context, .value = is_fill ? &wish.value : NULL};
    call_ticket stub = {.wait = wish.deferred ? WAIT_FOR_HOST_LANES : WAIT_FOR_THE_END};
    TRY(context_enter(context));
    return finish_call(&stub, context_leave(context, enqueue(&job, &wish, &stub)));
}

cleave_status cleave_memory_copy_sized(cleave_context *context, const cleave_memory_desc *desc,
                                       size_t desc_size)
{
    return run(context, desc, desc_size, false);
}

cleave_status cleave_memory_fill_sized(cleave_context *context, const cleave_memory_desc *desc,
                                       size_t desc_size)
{
    return run(context, desc, desc_size, true);
}
