#include "tiles/probe.h"

#include "view_kernels_ptx.h"

#include <stdlib.h>

enum {
    PINNED_BYTES = 32 << 20,
    MOST_FINDINGS = 1024
};

typedef struct finding {
    const char *label, *reader;
    int partition; /* or -1 for digests of all the tiles */
    cleave_view found;
    uint8_t *expected;
} finding;

struct probe {
    cleave_context *context;
    cleave_kernel *digest, *paint;
    uint8_t *pinned;
    size_t pinned_used;
    finding findings[MOST_FINDINGS];
    size_t finding_count;
};

/* The host's side of a call of cleave_each. */
typedef struct errand {
    cleave_box all, tiles[MOST_PARTITIONS];
    margins halo;
    cleave_view host[MOST_PARTITIONS]; /* each a tile with its halo */
} errand;

probe *probe_create(cleave_context *context)
{
    probe *tool = calloc(1, sizeof *tool);
    assert_non_null(tool);
    cleave_module *module = test_module(context, view_kernels_ptx);
    tool->context = context;
    tool->digest = test_kernel(module, "digest");
    tool->paint = test_kernel(module, "paint");
    OK(cleave_host_allocate(context, PINNED_BYTES, (void **)&tool->pinned));
    return tool;
}

void probe_destroy(probe *tool)
{
    assert_int_equal(tool->finding_count, 0);
    OK(cleave_host_free(tool->context, tool->pinned));
    free(tool);
}

void *probe_buffer(probe *tool, size_t bytes)
{
    uint8_t *buffer = tool->pinned + tool->pinned_used;
    tool->pinned_used += bytes;
    assert_true(tool->pinned_used <= PINNED_BYTES);
    return memset(buffer, 0, bytes);
}

static size_t bytes_of(const cleave_view *packed)
{
    return (size_t)(box_cells(view_box(packed)) * packed->element_size);
}

static cleave_view pinned_view(probe *tool, cleave_box box, size_t element_size)
{
    return view_packed(probe_buffer(tool, (size_t)box_cells(box) * element_size), box,
                       element_size);
}

/* Returns a view of zeros, for the caller to write what is expected. */
static cleave_view expect(probe *tool, finding wanted)
{
    assert_true(tool->finding_count < MOST_FINDINGS);
    wanted.expected = calloc(1, bytes_of(&wanted.found));
    assert_non_null(wanted.expected);
    tool->findings[tool->finding_count++] = wanted;
    return view_packed(wanted.expected, view_box(&wanted.found), (size_t)wanted.found.element_size);
}

static margins margins_read(const model *array, const cleave_arg *reads)
{
    margins halo = array->halo;
    if (!reads->no_halo && !reads->reach[0] && !reads->reach[1] && !reads->reach[2])
        return halo;
    for (int axis = 0; axis < 3; axis++) {
        int reach = (int)reads->reach[axis];
        halo.before[axis] = reach < halo.before[axis] ? reach : halo.before[axis];
        halo.after[axis] = reach < halo.after[axis] ? reach : halo.after[axis];
    }
    return halo;
}

static errand errand_for(probe *tool, const model *array, margins halo)
{
    errand job = {.all = array->all, .halo = halo};
    for (size_t p = 0; p < array->partitions; p++) {
        job.tiles[p] = array->tiles[p];
        job.host[p] =
            pinned_view(tool, box_with_margins(array->tiles[p], &halo), array->info.element_size);
    }
    return job;
}

static cleave_status copy_tile_and_halo(const cleave_part *part, const errand *job,
                                        const cleave_view *to, const cleave_view *from)
{
    const cleave_view *view = &part->views[0];
    if (box_cells(part->box) == 0 || !boxes_equal(part->box, job->tiles[part->partition]) ||
        !boxes_equal(part->box, view_box(view)))
        return cleave_fail("the box is not the tile");
    if (memcmp(view->shape, job->all.size, sizeof view->shape) != 0 ||
        to->element_size != from->element_size)
        return cleave_fail("the view's shape or element size is not the array's");
    if (!job->halo.star)
        return view_copy(part, to, from, box_with_margins(part->box, &job->halo));
    cleave_status status = CLEAVE_OK;
    for (int axis = 0; axis < 3 && status == CLEAVE_OK; axis++) {
        margins arm = {0};
        arm.before[axis] = job->halo.before[axis];
        arm.after[axis] = job->halo.after[axis];
        status = view_copy(part, to, from, box_with_margins(part->box, &arm));
    }
    return status;
}

static cleave_status read_tile(const cleave_part *part, void *user)
{
    const errand *job = user;
    margins current = view_margins(&part->views[0]);
    if (!boxes_equal(box_with_margins(part->box, &current),
                     box_with_margins(part->box, &job->halo)))
        return cleave_fail("the view's halo is not the one that was asked for");
    return copy_tile_and_halo(part, job, &job->host[part->partition], &part->views[0]);
}

static cleave_status write_tile(const cleave_part *part, void *user)
{
    const errand *job = user;
    return copy_tile_and_halo(part, job, &part->views[0], &job->host[part->partition]);
}

static void run_errand(probe *tool, cleave_each_fn function, errand *job, cleave_arg arg)
{
    OK(cleave_each(tool->context, &(cleave_each_desc){.function = function,
                                                      .user = job,
                                                      .user_size = sizeof *job,
                                                      CLEAVE_ARGS(arg)}));
}

void probe_read_with_each(probe *tool, const model *array, cleave_arg reads)
{
    errand job = errand_for(tool, array, margins_read(array, &reads));
    for (size_t p = 0; p < array->partitions; p++) {
        cleave_box padded = view_box(&job.host[p]);
        if (box_cells(padded) == 0)
            continue;
        cleave_view expected =
            expect(tool, (finding){array->info.label, "cleave_each", (int)p, job.host[p], NULL});
        for (int64_t cell = 0; cell < box_cells(padded); cell++) {
            point at = box_cell(padded, cell);
            if (box_reaches(array->tiles[p], &job.halo, at))
                memcpy(view_cell(&expected, at), model_cell(array, at), array->info.element_size);
        }
    }
    run_errand(tool, read_tile, &job, reads);
}

static point nearest_in(cleave_box box, point at)
{
    for (int axis = 0; axis < 3; axis++) {
        int64_t first = box.origin[axis];
        int64_t last = first + box.size[axis] - 1;
        at.on[axis] = at.on[axis] < first ? first : at.on[axis] > last ? last : at.on[axis];
    }
    return at;
}

void probe_read_with_kernel(probe *tool, const model *array, cleave_arg reads,
                            cleave_array *digests)
{
    margins halo = margins_read(array, &reads);
    cleave_view found = pinned_view(tool, array->all, sizeof(uint32_t));
    cleave_view expected = expect(tool, (finding){array->info.label, "a kernel", -1, found, NULL});
    for (size_t p = 0; p < array->partitions; p++) {
        cleave_box padded = box_with_margins(array->tiles[p], &halo);
        for (int64_t cell = 0; cell < box_cells(padded); cell++) {
            point at = box_cell(padded, cell);
            if (box_reaches(array->tiles[p], &halo, at))
                *(uint32_t *)view_cell(&expected, nearest_in(array->tiles[p], at)) +=
                    cell_digest(at, model_cell(array, at), array->truth.element_size);
        }
    }
    OK(cleave_launch(tool->digest, &(cleave_launch_desc){.block = {8, 2, 2},
                                                         CLEAVE_ARGS(reads, CLEAVE_WRITES(digests),
                                                                     CLEAVE_VALUE(halo))}));
    cleave_ticket *ticket = NULL;
    OK(cleave_array_download_with(digests, found.data, &(cleave_transfer_desc){.ticket = &ticket}));
    cleave_ticket_destroy(ticket);
}

static cleave_arg writes_or_updates(const model *array, test_rng *rng)
{
    return test_random(rng) % 2 ? CLEAVE_WRITES(array->array) : CLEAVE_UPDATES(array->array);
}

void probe_write_with_each(probe *tool, model *array, test_rng *rng, bool scribble)
{
    errand job = errand_for(tool, array, scribble ? array->halo : (margins){0});
    for (size_t p = 0; p < array->partitions; p++) {
        test_random_bytes(rng, job.host[p].data, bytes_of(&job.host[p]));
        OK(view_copy(NULL, &array->truth, &job.host[p], array->tiles[p]));
    }
    run_errand(tool, write_tile, &job, writes_or_updates(array, rng));
}

void probe_write_with_kernel(probe *tool, model *array, test_rng *rng, bool scribble)
{
    uint32_t key = (uint32_t)test_random(rng);
    long long first_column = box_random(rng, array->all.size).origin[0];
    margins halo = scribble ? array->halo : (margins){0};
    cleave_arg writes = writes_or_updates(array, rng);
    OK(cleave_launch(tool->paint, &(cleave_launch_desc){.block = {4, 4, 2},
                                                        CLEAVE_ARGS(writes, CLEAVE_VALUE(key),
                                                                    CLEAVE_VALUE(first_column),
                                                                    CLEAVE_VALUE(halo))}));
    model_paint_truth(array, key, first_column);
}

static void assert_as_expected(const finding *read)
{
    const uint8_t *found = read->found.data;
    if (memcmp(found, read->expected, bytes_of(&read->found)) == 0)
        return;
    int64_t byte = 0;
    while (found[byte] == read->expected[byte])
        byte++;
    point at = box_cell(view_box(&read->found), byte / read->found.element_size);
    fail_msg("`%s`, read by %s on partition %d, is wrong %s (%ld, %ld, %ld)", read->label,
             read->reader, read->partition, read->partition < 0 ? "in or beside" : "at", at.on[0],
             at.on[1], at.on[2]);
}

void probe_settle(probe *tool)
{
    OK(cleave_context_wait(tool->context));
    for (size_t i = 0; i < tool->finding_count; i++) {
        assert_as_expected(&tool->findings[i]);
        free(tool->findings[i].expected);
    }
    tool->finding_count = tool->pinned_used = 0;
}
