/* A problem's cells on the devices: its arrays, and the shapes of launches over them. */
#ifndef STENCIL_SOLVER_GRID_H
#define STENCIL_SOLVER_GRID_H

#include "stencil/shapes.h"
#include "stencil/solver/problem.h"
#include "stencil/terms.h"

#include <cleave/cleave.h>

enum {
    GRID_MAX_ARRAYS = 5,
    GRID_MAX_MODULES = 3,
};

/* It owns the arrays and the modules that are made through it. */
typedef struct grid {
    cleave_context *context;
    cleave_hardware_info hardware;
    problem posed;
    layout wanted;
    cleave_array *arrays[GRID_MAX_ARRAYS];
    size_t array_count;
    cleave_module *modules[GRID_MAX_MODULES];
    size_t module_count;
} grid;

typedef struct halo_needs {
    uint32_t reach;      /* in cells; x gets more, so that whole packs can be loaded */
    bool is_homogeneous; /* constant edges are zero */
} halo_needs;

/* It is cut like the grid's first array. */
bool grid_add_array(grid *cells, const char *label, halo_needs halo, cleave_array **made);
bool grid_add_module(grid *cells, const char *label, const char *float_ptx, const char *double_ptx,
                     cleave_module **made);
void grid_release(grid *cells);

/* Picks the PTX for the problem's precision from NAME_float_ptx and NAME_double_ptx. */
#define GRID_ADD_MODULE(cells, name, made) \
    grid_add_module(cells, #name, name##_float_ptx, name##_double_ptx, made)

uint32_t grid_pack_cells(const grid *cells);
bool grid_is_on_gpus(const grid *cells);

/* All cells but those that the edge rules hold still. */
free_box grid_free_box(const grid *cells);

/* About what one tile has along an axis. */
uint64_t grid_tile_side(const grid *cells, int axis);

typedef struct launch_shape {
    uint32_t block[3];
    uint64_t cells[3]; /* of a block */
    uint64_t shared_bytes;
} launch_shape;

/* Threads with a pack in each of `rows` rows, in warps that lie along x as far as `most_across`
 * threads. They march through `planes`. */
launch_shape grid_shape(const grid *cells, uint32_t most_across, uint32_t rows, uint64_t planes);

/* For kernels that have no stencil, and for single steps. */
launch_shape grid_shape_of_packs(const grid *cells);
launch_shape grid_shape_of_sweep(const grid *cells);

/* Whether that sweep needs a kernel whose name ends in _layers. */
bool grid_sweeps_in_layers(const grid *cells);

/* The first argument is a tiled array, and all are declared. */
bool grid_launch(const grid *cells, cleave_kernel *kernel, launch_shape shape,
                 cleave_launch_desc desc);

#define GRID_LAUNCH(cells, kernel, shape, ...) \
    grid_launch(cells, kernel, shape, (cleave_launch_desc){CLEAVE_ARGS(__VA_ARGS__)})

/* An array that is read with the halo that `reach` needs, and those whose tiles alone are used. */
cleave_arg grid_reads(const grid *cells, cleave_array *array, uint32_t reach);
#define READS_TILE(array) CLEAVE_READS(array, .no_halo = true)
#define WRITES_TILE(array) CLEAVE_WRITES(array, .no_halo = true)
#define UPDATES_TILE(array) CLEAVE_UPDATES(array, .no_halo = true)

/* `other` is for a dot product. */
bool grid_reduce(const grid *cells, cleave_reduction operation, cleave_array *array,
                 cleave_array *other, double *value);

/* Refuses an array with a value that is not finite, or so large that a step could overflow. */
bool grid_find_range(const grid *cells, cleave_array *array, const char *what, double range[2]);

#endif
