/* Launches of the kernels in kernels/styles.cu, with a table for each of its headers. */
#include "infer/styles/example_set.h"
#include "launches/table.h"

/* Of the plane in `nx` and `ny`, and of the line in `n`. */
#define PLANE_TILES OVER_PLANE(nx, ny, 16, 16), ALONG_Y
#define TWO_PLANES FLOATS(nx *ny), FLOATS(nx *ny), INT(nx), INT(ny)
#define LINE_BLOCKS OVER_LINE(n, 128), ALONG_X
#define TWO_LINES FLOATS(n), FLOATS(n), INT(n)

/* clang-format off */
static bool tile_example(const example_sizes *sizes, size_t *index, example *launch)
{
    const int n = sizes->line, nx = sizes->plane[0], ny = sizes->plane[1], pitch = nx + 13;
    const int vx = sizes->volume[0], vy = sizes->volume[1], vz = sizes->volume[2];
    const int padded = (vx + 4) * (vy + 4) * (vz + 4), whole_x = nx / 16 * 16;
#define PYRAMID(steps)                                                                            \
    {blocks(nx, 16 - 2 * (steps)), blocks(ny, 16 - 2 * (steps))}, {16, 16}, .axis = ALONG_Y,      \
    {FLOATS(nx * ny), TWO_PLANES, INT(steps)}
    const example table[] = {
        {"hotspot", PYRAMID(1), "1"},
        {"hotspot", PYRAMID(2), "2"},
        {"hotspot_accumulated", PYRAMID(2)},
        {"hotspot_break", PYRAMID(3)},
        {"pathfinder", {blocks(n / 4, 128 - 2 * 5)}, {128}, .axis = ALONG_X,
         {INT(5), FLOATS(n / 4 * 8), FLOATS(n / 4), FLOATS(n / 4), INT(n / 4), INT(2)}, "5"},
        {"pathfinder", {blocks(n / 4, 128 - 2 * 20)}, {128}, .axis = ALONG_X,
         {INT(20), FLOATS(n / 4 * 20), FLOATS(n / 4), FLOATS(n / 4), INT(n / 4), INT(0)}, "20"},
        {"srad_tiles", {nx / 16, ny / 16}, {16, 16}, .axis = ALONG_Y,
         {FLOATS(whole_x * ny), FLOATS(whole_x * ny), INT(whole_x)}},
        {"srad_tables", OVER_LINE(nx * ny, 128), ALONG_X,
         {LONG(nx * ny), INT(ny), INDICES(ny, ny), INDICES(nx, nx), FLOATS(nx * ny, READ_WHOLE),
          FLOATS(nx * ny)}},
        {"convolve_rows", {blocks(nx, 64), blocks(ny, 4)}, {16, 4}, .axis = ALONG_Y,
         {FLOATS(pitch * ny), FLOATS(pitch * ny), INT(nx), INT(ny), INT(pitch)}},
        {"convolve_columns", {blocks(nx, 16), blocks(ny, 16)}, {16, 4}, .axis = ALONG_Y,
         {FLOATS(pitch * ny), FLOATS(pitch * ny), INT(nx), INT(ny), INT(pitch)}},
        {"fdtd", OVER_PLANE(vx, vy, 16, 4), ALONG_Y,
         {FLOATS(padded), FLOATS(padded), INT(vx), INT(vy), INT(vz)}},
        {"flat_tile_load", PLANE_TILES, {TWO_PLANES}},
    };
    return TAKE_EXAMPLE(table, index, launch);
}

static bool algorithm_example(const example_sizes *sizes, size_t *index, example *launch)
{
    const int n = sizes->line, nx = sizes->plane[0], ny = sizes->plane[1];
    const int bodies = 2 * ny, depth = nx / 4, lattice_x = nx / 2, half_y = ny / 2;
    const example table[] = {
        {"block_sums", {blocks(n, 256)}, {128}, .axis = ALONG_X,
         {FLOATS(n), FLOATS(blocks(n, 256)), INT(n)}},
        {"strided_dot", {10}, {128}, .axis = ALONG_X, {FLOATS(n), FLOATS(n), FLOATS(10), INT(n)}},
        {"sums_in_place", {n / 128}, {128}, .axis = ALONG_X, {FLOATS(n), FLOATS(n / 128)}},
        {"scan_blocks", LINE_BLOCKS, {FLOATS(n), FLOATS(n), FLOATS(blocks(n, 128)), INT(n)}},
        {"scan_add_totals", LINE_BLOCKS, {FLOATS(n), FLOATS(blocks(n, 128)), INT(n)}},
        {"bitonic_pairs", {16}, {128}, .axis = ALONG_X, {FLOATS(4096), INT(64), INT(8)}, "near"},
        {"bitonic_pairs", {16}, {128}, .axis = ALONG_X, {FLOATS(4096), INT(4096), INT(1024)}, "far"},
        {"bitonic_xor", {32}, {128}, .axis = ALONG_X, {FLOATS(4096), INT(64), INT(8)}, "near"},
        {"bitonic_xor", {32}, {128}, .axis = ALONG_X, {FLOATS(4096), INT(4096), INT(1024)}, "far"},
        {"nbody", OVER_LINE(bodies, 32), ALONG_X,
         {FLOATS(4 * bodies), FLOATS(4 * bodies), INT(bodies)}},
        {"register_tiled_product", {blocks(nx, 16), blocks(ny, 16)}, {64}, .axis = ALONG_Y,
         {FLOATS(ny * depth), FLOATS(depth * nx), FLOATS(ny * nx), INT(ny), INT(nx), INT(depth)}},
        {"lower_triangle", OVER_LINE(ny, 16), ALONG_X,
         {FLOATS(ny * ny), FLOATS(ny), FLOATS(ny), INT(ny)}},
        {"upper_triangle", {ny}, {32}, .axis = ALONG_X, {FLOATS(ny), FLOATS(ny * ny), INT(ny)}},
        {"eliminate", OVER_PLANE(ny - 6, ny - 6, 16, 8), ALONG_Y,
         {FLOATS(ny * ny), INT(ny), INT(5)}},
        {"lbm_pull", OVER_PLANE(lattice_x, half_y, 16, 8), ALONG_Y,
         {FLOATS(9 * lattice_x * half_y), FLOATS(9 * lattice_x * half_y), INT(lattice_x),
          INT(half_y)}},
        {"lbm_push", OVER_PLANE(lattice_x, half_y, 16, 8), ALONG_Y,
         {FLOATS(9 * lattice_x * half_y), FLOATS(9 * lattice_x * half_y), INT(lattice_x),
          INT(half_y)}},
        {"restrict_grid", OVER_PLANE(nx, half_y, 16, 8), ALONG_Y,
         {FLOATS((2 * nx - 1) * (2 * half_y - 1)), FLOATS(nx * half_y), INT(nx), INT(half_y)}},
        {"downsample", OVER_PLANE(nx, half_y, 16, 8), ALONG_Y,
         {FLOATS(4 * nx * half_y), FLOATS(nx * half_y), INT(nx), INT(half_y)}},
        {"upsample", PLANE_TILES,
         {FLOATS((nx / 2 + 1) * (ny / 2 + 1)), FLOATS(nx * ny), INT(nx), INT(ny)}},
    };
    return TAKE_EXAMPLE(table, index, launch);
}

static bool edge_example(const example_sizes *sizes, size_t *index, example *launch)
{
    const int nx = sizes->plane[0], ny = sizes->plane[1], ghosted = (nx + 2) * (ny + 2);
    const example table[] = {
        {"periodic_remainder", PLANE_TILES, {TWO_PLANES}},
        {"periodic_select", PLANE_TILES, {TWO_PLANES}},
        {"periodic_mask", OVER_PLANE(64, 128, 16, 16), ALONG_Y,
         {FLOATS(64 * 128), FLOATS(64 * 128), INT(6), INT(128)}},
        {"mirrored", PLANE_TILES, {TWO_PLANES, INT(2)}},
        {"skipped_neighbours", PLANE_TILES, {TWO_PLANES, INT(1)}},
        {"clipped_window", PLANE_TILES, {TWO_PLANES, INT(2)}},
        {"copied_border", OVER_LINE(nx * ny, 128), ALONG_X, {TWO_PLANES}},
        {"ghost_cells", PLANE_TILES, {FLOATS(ghosted), FLOATS(ghosted), INT(nx), INT(ny)}},
        {"fill_ghost_columns", OVER_LINE(ny, 16), ALONG_X, {FLOATS(ghosted), INT(nx), INT(ny)}},
        {"unsigned_indices", PLANE_TILES, {TWO_PLANES}},
        {"size_t_indices", PLANE_TILES, {FLOATS(nx * ny), FLOATS(nx * ny), LONG(nx), LONG(ny)}},
        {"short_indices", PLANE_TILES, {TWO_PLANES}},
        {"mul24_indices", PLANE_TILES, {TWO_PLANES}},
    };
    return TAKE_EXAMPLE(table, index, launch);
}

static bool layout_example(const example_sizes *sizes, size_t *index, example *launch)
{
    const int n = sizes->line, nx = sizes->plane[0], ny = sizes->plane[1], pitch = nx + 13;
    const int vx = sizes->volume[0], vy = sizes->volume[1], vz = sizes->volume[2];
    const example table[] = {
        {"pitched_rows", PLANE_TILES,
         {FLOATS(pitch * ny), FLOATS(pitch * ny), LONG(4 * pitch), INT(nx), INT(ny)}},
        {"column_major", OVER_PLANE(ny, nx, 16, 16), ALONG_X,
         {FLOATS(pitch * ny), FLOATS(pitch * ny), INT(nx), INT(ny), INT(pitch)}},
        {"rgb_blur", PLANE_TILES, {BYTES(3 * nx * ny), BYTES(3 * nx * ny), INT(nx), INT(ny), INT(3)}},
        {"rgb_to_planes", LINE_BLOCKS, {BYTES(3 * n), BYTES(3 * n), INT(n)}},
        {"array_of_structs", LINE_BLOCKS, {FLOATS(7 * n), INT(n), FLOAT(0.5)}},
        {"float4_with_tail", OVER_LINE(blocks(n, 4), 128), ALONG_X, {TWO_LINES}},
        {"constant_sizes", PLANE_TILES, {FLOATS(nx * ny), FLOATS(nx * ny)},
         .constants = {{"fixed_nx", {nx}}, {"fixed_ny", {ny}}}},
        {"constant_struct", OVER_LINE(nx * ny, 128), ALONG_X, {FLOATS(nx * ny), FLOATS(nx * ny)},
         .constants = {{"domain", {nx, ny, 2}}}},
        {"literal_sizes", OVER_LINE(21 * 7 * vz, 128), ALONG_X,
         {FLOATS(21 * 7 * vz), FLOATS(21 * 7 * vz), INT(vz)}},
        {"batched", {blocks(vx, 16), blocks(vy, 8), vz}, {16, 8}, .axis = ALONG_Z,
         {FLOATS(vx * vy * vz), FLOATS(vx * vy * vz), INT(vx), INT(vy)}},
        {"differences", LINE_BLOCKS,
         {FLOATS(n + 900, .offset = 4 * 701), FLOATS(n + 50, .offset = 4 * 33), INT(n)},
         "middle"},
        {"differences", LINE_BLOCKS,
         {FLOATS(2 * n + 2, .offset = 4), ALIAS(0, .offset = 4 * (n + 2)), INT(n)}, "halves"},
    };
    return TAKE_EXAMPLE(table, index, launch);
}

static bool schedule_example(const example_sizes *sizes, size_t *index, example *launch)
{
    const int n = sizes->line, nx = sizes->plane[0], ny = sizes->plane[1];
    const int vx = sizes->volume[0], vy = sizes->volume[1], vz = sizes->volume[2];
    const example table[] = {
        {"grid_stride_2d", {2, 7}, {16, 4}, .axis = ALONG_Y, {TWO_PLANES}},
        {"grid_stride_flat", {12}, {128}, .axis = ALONG_X, {TWO_PLANES}},
        {"thread_chunks", {9}, {64}, .axis = ALONG_X, {TWO_LINES}},
        {"block_shares", {11}, {64}, .axis = ALONG_X, {TWO_LINES}},
        {"warp_per_row", OVER_LINE(32 * ny, 128), ALONG_X,
         {FLOATS(nx * ny), FLOATS(nx), FLOATS(ny), INT(nx), INT(ny)}},
        {"thread_per_column", OVER_LINE(nx, 8), ALONG_X, {TWO_PLANES}},
        {"linearised_blocks", {5, blocks(n, 5 * 128)}, {16, 8}, .axis = ALONG_Y, {TWO_LINES}},
        {"divided_blocks", {blocks(nx, 16) * blocks(ny, 16)}, {16, 16}, .axis = ALONG_X,
         {TWO_PLANES}},
        {"folded_z", {blocks(vx, 16), blocks(vy, 8) * vz}, {16, 8}, .axis = ALONG_Y,
         {FLOATS(vx * vy * vz), FLOATS(vx * vy * vz), INT(vx), INT(vy), INT(vz),
          INT(blocks(vy, 8))}},
        {"swizzled_blocks", {blocks(nx, 16) * 4 * blocks(ny, 64)}, {16, 16}, .axis = ALONG_X,
         {TWO_PLANES}},
        {"diagonal_blocks", PLANE_TILES, {TWO_PLANES}},
        {"reversed_blocks", LINE_BLOCKS, {TWO_LINES}},
        {"red_cells", OVER_PLANE(blocks(nx, 2), ny, 16, 16), ALONG_Y, {TWO_PLANES}},
        {"pointer_walk", OVER_LINE(ny, 16), ALONG_X, {TWO_PLANES}},
        {"countdown", {blocks(nx, 32), (ny - 1) / 11}, {32}, .axis = ALONG_Y,
         {FLOATS(nx * ny), FLOATS(nx * ny), INT(nx), INT(11)}},
        {"until_converged", LINE_BLOCKS, {TWO_LINES}},
    };
    return TAKE_EXAMPLE(table, index, launch);
}

static bool abstraction_example(const example_sizes *sizes, size_t *index, example *launch)
{
    const int n = sizes->line, nx = sizes->plane[0], ny = sizes->plane[1];
    const int vx = sizes->volume[0], vy = sizes->volume[1], vz = sizes->volume[2];
#define GRID FLOATS(nx * ny), INT(nx, MEMBER), INT(ny, MEMBER)
#define TENSOR(row)                                                                               \
    FLOATS((row) * vy * vz), LONG(vz, MEMBER), LONG(vy, MEMBER), LONG(vx, MEMBER),                \
    LONG((row) * vy, MEMBER), LONG(row, MEMBER), LONG(1, MEMBER)
    const example table[] = {
        {"accessors", PLANE_TILES, {GRID, GRID}},
        {"tensors", OVER_LINE(vx * vy * vz, 128), ALONG_X, {TENSOR(vx + 3), TENSOR(vx)}},
        {"striped_items", {blocks(n, 4 * 128)}, {128}, .axis = ALONG_X,
         {FLOATS(n), FLOATS(n, MEMBER), LONG(n)}},
        {"blocked_items", {blocks(n, 3 * 128)}, {128}, .axis = ALONG_X, {TWO_LINES}},
        {"range_for", {10}, {128}, .axis = ALONG_X, {TWO_LINES}},
        {"output_parameters", OVER_LINE(nx * ny, 128), ALONG_X, {TWO_PLANES}},
        {"switched", PLANE_TILES, {TWO_PLANES, INT(1)}, "difference"},
        {"switched", PLANE_TILES, {TWO_PLANES, INT(3)}, "transpose"},
        {"optional_output", LINE_BLOCKS, {FLOATS(n), FLOATS(n), NO_ARRAY, INT(n)}, "null"},
        {"optional_output", LINE_BLOCKS, {FLOATS(n), TWO_LINES}, "given"},
        {"chosen_buffer", LINE_BLOCKS, {TWO_LINES, INT(7)}},
        {"library_calls", OVER_LINE(n / 4, 128), ALONG_X,
         {DOUBLES(n / 4), DOUBLES(n / 4), INT(n / 4)}},
    };
    return TAKE_EXAMPLE(table, index, launch);
}

static bool awkward_example(const example_sizes *sizes, size_t *index, example *launch)
{
    const int n = sizes->line, nx = sizes->plane[0], ny = sizes->plane[1], half_x = nx / 2;
    const int vx = sizes->volume[0] / 2, vy = sizes->volume[1] / 2, vz = sizes->volume[2];
    const int cells = vx * vy * vz, pooled = (vx + 1) / 2 * ((vy + 1) / 2) * vz;
#define TWO_VOLUMES FLOATS(cells), FLOATS(cells), INT(vx), INT(vy), INT(vz)
    const example table[] = {
        {"lbm_3d", OVER_LINE(cells, 128), ALONG_X,
         {FLOATS(19 * cells), FLOATS(19 * cells), INT(vx), INT(vy), INT(vz)}},
        {"periodic_27", {blocks(vx, 8), blocks(vy, 4), blocks(vz, 2)}, {8, 4, 2}, .axis = ALONG_Z,
         {TWO_VOLUMES}},
        {"wrapped_by_loops", LINE_BLOCKS, {TWO_LINES, INT(3)}},
        {"wide_clamped_filter", OVER_PLANE(16, ny, 16, 16), ALONG_Y,
         {FLOATS(16 * ny), FLOATS(16 * ny), INT(16), INT(ny), INT(5)}},
        {"trailing_offsets", OVER_PLANE(vx, vy, 16, 2), ALONG_Y, {TWO_VOLUMES}},
        {"z_chunks", {blocks(vx, 16), blocks(vy, 8), 7}, {16, 8}, .axis = ALONG_Z, {TWO_VOLUMES}},
        {"wavefront", {9}, {8}, .axis = ALONG_X, {FLOATS(nx * ny), INT(nx), INT(8)}},
        {"butterflies", {16}, {128}, .axis = ALONG_X,
         {FLOATS(8192), FLOATS(8192), INT(2048), INT(512)}},
        {"tree_level", OVER_LINE(n / 8, 64), ALONG_X, {FLOATS(n), INT(n), INT(4)}},
        {"swap_ends", OVER_LINE(n / 2, 128), ALONG_X, {FLOATS(n), INT(n)}},
        {"rolled", PLANE_TILES, {TWO_PLANES}},
        {"resized", PLANE_TILES,
         {FLOATS(half_x * 50), FLOATS(nx * ny), INT(nx), INT(ny), INT(half_x), INT(50)}},
        {"max_pool", OVER_LINE(pooled, 64), ALONG_X,
         {FLOATS(cells), FLOATS(pooled), INT(pooled), INT(vx), INT(vy)}},
        {"packed_triangle", {ny}, {32}, .axis = ALONG_X,
         {FLOATS(ny), FLOATS(ny * (ny + 1) / 2), INT(ny)}},
        {"bricks", OVER_PLANE(64, 120, 16, 12), ALONG_Y,
         {FLOATS(64 * 120), FLOATS(64 * 120), INT(64), INT(120)}},
        {"ballot_words", LINE_BLOCKS, {FLOATS(n), ZEROS(blocks(n, 32)), INT(n)}},
        {"broadcast_row", {blocks(ny, 4)}, {128}, .axis = ALONG_X, {TWO_PLANES}},
        /* What is loaded from shared memory is unknown. */
        {"shared_origin", LINE_BLOCKS, {TWO_LINES}, .may_stay_whole = true},
        {"row_histograms", OVER_LINE(ny, 16), ALONG_X,
         {BYTES(nx * ny), ZEROS(16 * ny), INT(nx), INT(ny)}},
        {"clamped_advection", LINE_BLOCKS, {FLOATS(n, READ_WHOLE), TWO_LINES}},
        {"sorted_rows", OVER_LINE(ny, 16), ALONG_X, {FLOATS(half_x * ny), INT(half_x), INT(ny)}},
        {"walls", PLANE_TILES, {FLOATS(nx * ny), INT(nx), INT(ny)}},
        {"disc", PLANE_TILES, {TWO_PLANES, INT(2)}},
    };
    return TAKE_EXAMPLE(table, index, launch);
}
/* clang-format on */

bool style_example(const example_sizes *sizes, size_t index, example *launch)
{
    return tile_example(sizes, &index, launch) || algorithm_example(sizes, &index, launch) ||
           edge_example(sizes, &index, launch) || layout_example(sizes, &index, launch) ||
           schedule_example(sizes, &index, launch) || abstraction_example(sizes, &index, launch) ||
           awkward_example(sizes, &index, launch);
}
