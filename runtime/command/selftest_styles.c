#include "selftest_styles.h"

#include "selftest_ptx.h"

enum {
    STEPS = 4,
    BLOCK = 16
};

typedef struct trial {
    cleave_context *context;
    cleave_kernel *kernel;
    cleave_array *in, *out;
    int side;
} trial;

static uint32_t blocks_for(int64_t cells)
{
    return (uint32_t)((cells + BLOCK - 1) / BLOCK);
}

static cleave_launch_desc whole_grid(const trial *run)
{
    return (cleave_launch_desc){.grid = {blocks_for(run->side), blocks_for(run->side)},
                                .block = {BLOCK, BLOCK}};
}

static cleave_status launch_with(const trial *run, cleave_arg in, cleave_arg out)
{
    cleave_launch_desc launch = whole_grid(run);
    launch.args = (const cleave_arg[]){in, out, CLEAVE_VALUE(run->side)};
    launch.arg_count = 3;
    return cleave_launch(run->kernel, &launch);
}

static cleave_arg with_halo(cleave_array *array)
{
    return CLEAVE_READS(array, .reach = {1, 1}, .periodic = {true, true});
}

static cleave_status step_declared(const trial *run)
{
    return launch_with(run, with_halo(run->in), CLEAVE_WRITES(run->out));
}

static cleave_status step_unsplit(const trial *run)
{
    return launch_with(run, CLEAVE_ARRAY(run->in), CLEAVE_WRITES(run->out, .all = true));
}

static size_t rows_and_columns(const cleave_piece *piece, void *user, cleave_box *boxes,
                               size_t capacity)
{
    (void)user;
    for (size_t i = 0; i < 2 && i < capacity; i++) {
        boxes[i] = (cleave_box){{0}, {0}};
        for (size_t axis = 0; axis < 2; axis++) {
            boxes[i].origin[axis ^ i] = (int64_t)piece->first_block[axis] * BLOCK;
            boxes[i].size[axis ^ i] = (int64_t)piece->block_count[axis] * BLOCK;
        }
    }
    return 2;
}

static cleave_status step_transposed(const trial *run)
{
    return launch_with(run, CLEAVE_READS(run->in, .boxes = rows_and_columns),
                       CLEAVE_WRITES(run->out));
}

static cleave_status step_raw(const trial *run)
{
    cleave_array_info in;
    cleave_array_info out;
    int side = run->side;
    cleave_array_describe(run->in, &in);
    cleave_array_describe(run->out, &out);
    cleave_launch_desc launch = whole_grid(run);
    launch.raw_args = (void *[]){&in.address, &out.address, &side};

    return cleave_launch(run->kernel, &launch);
}

static cleave_status step_views(const trial *run)
{
    return cleave_launch(run->kernel, &(cleave_launch_desc){.block = {BLOCK, BLOCK},
                                                            CLEAVE_ARGS(CLEAVE_READS(run->in),
                                                                        CLEAVE_WRITES(run->out))});
}

static cleave_status launch_on_part(const cleave_part *part, void *user)
{
    return cleave_part_launch(
        part, ((const trial *)user)->kernel,
        &(cleave_launch_desc){
            .grid = {blocks_for(part->box.size[0]), blocks_for(part->box.size[1])},
            .block = {BLOCK, BLOCK},
            CLEAVE_ARGS(CLEAVE_VALUE(part->views[0]), CLEAVE_VALUE(part->views[1]))});
}

static cleave_status step_each(const trial *run)
{
    trial copy = *run;
    return cleave_each(run->context, &(cleave_each_desc){.function = launch_on_part,
                                                         .user = &copy,
                                                         .user_size = sizeof copy,
                                                         CLEAVE_ARGS(CLEAVE_READS(run->in),
                                                                     CLEAVE_WRITES(run->out)),
                                                         .hides_exchange = true});
}

/* The result goes into a cell, from which it spreads. */
static cleave_status step_reduced(const trial *run)
{
    cleave_result dot = {0};
    cleave_status status = step_declared(run);
    if (status == CLEAVE_OK)
        status = cleave_array_reduce(
            run->out, &(cleave_reduce_desc){CLEAVE_REDUCE_DOT, CLEAVE_UINT32, .other = run->in},
            &dot);
    if (status != CLEAVE_OK)
        return status;
    return cleave_array_fill_with(run->out, &(uint32_t){(uint32_t)dot.integer},
                                  &(cleave_transfer_desc){.box = &(cleave_box){.size = {1, 1}}});
}

static cleave_status step_exchanged(const trial *run)
{
    cleave_status status = cleave_exchange_begin(&run->in, 1, NULL);
    return status == CLEAVE_OK ? step_views(run) : status;
}

static const struct style {
    const char *name;
    const char *kernel;
    bool tiled;
    cleave_status (*step)(const trial *run);
} STYLES[STYLE_COUNT] = {
    [STYLE_HALOS] = {"a launch with declared halos", "mix_neighbours", false, step_declared},
    [STYLE_RAW] = {"a launch with inferred halos", "mix_neighbours", false, step_raw},
    [STYLE_UNSPLIT] = {"a launch that is not split", "mix_neighbours", false, step_unsplit},
    [STYLE_REDUCTION] = {"a reduction", "mix_neighbours", false, step_reduced},
    [STYLE_VIEWS] = {"a kernel that takes views", "mix_views", true, step_views},
    [STYLE_EXCHANGE] = {"an exchange ahead of need", "mix_views", true, step_exchanged},
    [STYLE_EACH] = {"a function on each partition", "mix_views", true, step_each},
    [STYLE_ALL_TO_ALL] = {"a transpose, from all to all", "mix_transposed", false, step_transposed},
};

const char *style_name(size_t style)
{
    return STYLES[style].name;
}

static cleave_status take_steps(trial *run, const struct style *style, uint32_t *cells)
{
    cleave_status status = cleave_array_upload(run->in, cells);
    for (int step = 0; status == CLEAVE_OK && step < STEPS; step++) {
        status = style->step(run);
        cleave_array *written = run->out;
        run->out = run->in;
        run->in = written;
    }
    return status == CLEAVE_OK
               ? cleave_array_snapshot(run->in, &(cleave_snapshot_desc){.destination = cells})
               : status;
}

cleave_status style_run(cleave_context *context, size_t style, int side, uint32_t *cells)
{
    const cleave_tile_desc tiles = {.halo = {1, 1},
                                    .edges = {CLEAVE_EDGE_PERIODIC, CLEAVE_EDGE_PERIODIC}};
    const cleave_array_desc desc = {.label = "selftest",
                                    .shape = {(uint64_t)side, (uint64_t)side},
                                    .element_size = sizeof *cells,
                                    .tiles = STYLES[style].tiled ? &tiles : NULL};
    trial run = {.context = context, .side = side};
    cleave_module *module = NULL;
    cleave_status status =
        cleave_module_create(context, &(cleave_module_desc){.ptx = selftest_ptx}, &module);
    if (status == CLEAVE_OK)
        status = cleave_module_kernel(module, STYLES[style].kernel, &run.kernel);
    if (status == CLEAVE_OK)
        status = cleave_array_create(context, &desc, &run.in);
    if (status == CLEAVE_OK)
        status = cleave_array_create(context, &desc, &run.out);
    if (status == CLEAVE_OK)
        status = take_steps(&run, &STYLES[style], cells);
    cleave_array_destroy(run.in);
    cleave_array_destroy(run.out);
    cleave_module_destroy(module);
    return status;
}
