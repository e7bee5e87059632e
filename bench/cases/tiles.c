/* A 27-point stencil on tiles, beside one partition. */
#include "cases/beside_one.h"
#include "inputs.h"
#include "stencil27.h"
#include "stencil27_ptx.h"

#include <inttypes.h>

static const table_form FORM = {
    "tiles",
    "A float32 kernel that takes views and marches along z, in turns with one partition, after a "
    "check that both give the same bytes. GB/s count 8 bytes a cell.",
    BESIDE_ONE_COLUMNS};

typedef struct layout {
    const char *name;
    uint32_t parts[3];
    cleave_edge edges;
    cleave_route transfers;
} layout;

/* Constant edges leave one partition nothing to exchange, so they show the whole cost of tiles. */
static const layout LAYOUTS[] = {
    {"blocks", {2, 2, 2}, CLEAVE_EDGE_CONSTANT, CLEAVE_ROUTE_AUTO},
    {"pencils", {1, 0, 0}, CLEAVE_EDGE_CONSTANT, CLEAVE_ROUTE_AUTO},
    {"slabs", {1, 1, 0}, CLEAVE_EDGE_CONSTANT, CLEAVE_ROUTE_AUTO},
    {"blocks-periodic", {2, 2, 2}, CLEAVE_EDGE_PERIODIC, CLEAVE_ROUTE_AUTO},
    {"blocks-staged", {2, 2, 2}, CLEAVE_EDGE_CONSTANT, CLEAVE_ROUTE_STAGED},
};

typedef struct stepper {
    cleave_context *context;
    cleave_kernel *stencil;
    cleave_array *in, *out;
} stepper;

/* Where the partitions aren't as many as a layout's tiles, cleave chooses them. */
static bool set_up(stepper *side, const field *cube, const layout *cut)
{
    cleave_tile_desc tiles = {.halo = {1, 1, 1}, .edges = {cut->edges, cut->edges, cut->edges}};
    size_t tile_count = cut->parts[0] * cut->parts[1] * cut->parts[2];
    if (tile_count == 0 || tile_count == cleave_context_partition_count(side->context))
        memcpy(tiles.parts, cut->parts, sizeof tiles.parts);
    cleave_array_desc desc = {.shape = {cube->shape[0], cube->shape[1], cube->shape[2]},
                              .element_size = sizeof(float),
                              .tiles = &tiles};
    cleave_module *module = NULL;
    return SUCCEEDS(cleave_module_create(side->context, &(cleave_module_desc){.ptx = stencil27_ptx},
                                         &module)) &&
           SUCCEEDS(cleave_module_kernel(module, "stencil27", &side->stencil)) &&
           SUCCEEDS(cleave_array_create(side->context, &desc, &side->in)) &&
           SUCCEEDS(cleave_array_create(side->context, &desc, &side->out)) &&
           SUCCEEDS(cleave_array_upload(side->in, cube->values));
}

static bool run_steps(void *work, int steps)
{
    stepper *side = work;
    for (int step = 0; step < steps; step++) {
        if (!SUCCEEDS(stencil27_launch(side->stencil, side->in, side->out)))
            return false;
        cleave_array *written = side->out;
        side->out = side->in;
        side->in = written;
    }
    return SUCCEEDS(cleave_context_wait(side->context));
}

static bool solve(stepper *side, const field *cube, const layout *cut, int steps, field *result)
{
    return company_succeeds(!side->context || field_create(3, cube->shape, result)) &&
           company_succeeds(!side->context ||
                            (set_up(side, cube, cut) && run_steps(side, steps) &&
                             SUCCEEDS(cleave_array_download(side->in, result->values))));
}

static bool results_agree(stepper *one, stepper *split, const field *cube, const layout *cut,
                          int steps)
{
    field expected = {0};
    field found = {0};
    bool agree =
        solve(one, cube, cut, steps, &expected) && solve(split, cube, cut, steps, &found) &&
        company_succeeds(!one->context || fields_equal(&expected, &found) ||
                         FAILURE("as %s the result is not that of one partition", cut->name));
    field_destroy(&expected);
    field_destroy(&found);
    return agree;
}

typedef struct trial {
    const field *cube;
    const layout *cut;
} trial;

static bool fill_row(const bench *run, const void *subject, row *line)
{
    const trial *wish = subject;
    stepper one = {0};
    stepper split = {0};
    cleave_array_info info;
    bool measured = beside_one_open(run, wish->cut->transfers, &one.context, &split.context) &&
                    results_agree(&one, &split, wish->cube, wish->cut, steps_to_check(run)) &&
                    SUCCEEDS(cleave_array_describe(split.in, &info)) &&
                    beside_one_time(run, (contestant){run_steps, &one},
                                    (contestant){run_steps, &split}, 2 * (double)info.bytes, line);
    if (measured)
        SET_TEXT(line->note, "%" PRIu64 "x%" PRIu64 "x%" PRIu64 " tiles", info.parts[0],
                 info.parts[1], info.parts[2]);
    cleave_context_destroy(one.context);
    cleave_context_destroy(split.context);
    return measured;
}

bool bench_tiles(const bench *run)
{
    uint64_t side = size_or(run, run->wish->cube, 768, 24);
    field cube;
    if (!noise_create(3, (uint64_t[]){side, side, side}, &cube))
        return false;
    bool added = results_begin(run->out, &FORM, "A 27-point stencil on tiles, %" PRIu64 "^3", side);
    for (size_t i = 0; added && i < sizeof LAYOUTS / sizeof *LAYOUTS; i++) {
        row line = {0};
        SET_TEXT(line.name, "%s", LAYOUTS[i].name);
        added = measure_row(run, line, fill_row, &(trial){&cube, &LAYOUTS[i]});
    }
    field_destroy(&cube);
    return added;
}
