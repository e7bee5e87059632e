/* Every kernel of samples/programs, launched as its program launches it. */
#include "table.h"

enum {
    HALF = 0x3f000000, /* the bits of floats */
    EIGHTH = 0x3e000000,
};

bool program_example(const example_sizes *sizes, size_t index, example *launch)
{
    const int n = sizes->line, nx = sizes->plane[0], ny = sizes->plane[1];
    const int vx = sizes->volume[0], vy = sizes->volume[1], vz = sizes->volume[2];
    const int cells = vx * vy * vz, pitch = blocks(2 * nx, 64) * 64, depth = nx / 3;
    /* clang-format off */
    const example table[] = {
        {"boxBlur", OVER_PLANE(nx, ny, 32, 8), ALONG_Y,
         {BYTES(pitch * ny), BYTES(pitch * ny, MEMBER), LONG(pitch, MEMBER), LONG(pitch, MEMBER),
          INT(nx, MEMBER), INT(ny, MEMBER), INT(2, MEMBER)},
         .shared_bytes = 36 * 12 * 2},
        {"keepIndivisible", OVER_LINE(n, 256), NOT_SPLIT,
         {INDICES(1 << 20, n), INT(n), INT(3), ZEROS(n), ZEROS(1)}},
        {"spread", OVER_LINE(cells, 128), ALONG_X,
         {FLOATS(cells), FLOATS(cells), INT(vx), INT(vy), INT(vz)}},
        {"diffuse", OVER_PLANE(nx, ny, 16, 16), ALONG_Y,
         {FLOATS(nx * ny), FLOATS(nx * ny), INT(nx), INT(ny), FLOAT(0.2)}},
        {"heatStep", {blocks(vx, 16), blocks(vy, 4), blocks(vz, 4)}, {16, 4, 4}, .axis = ALONG_Z,
         {DOUBLES(cells), DOUBLES(cells), INT(vx), INT(vy), INT(vz), DOUBLE(0.1)}},
        {"countBytes", {blocks(3 * n, 128 * 16)}, {128}, .axis = ALONG_X,
         {BYTES(3 * n), INT(3 * n), ZEROS(256, READ_WHOLE)}},
        {"generation", OVER_PLANE(nx, ny, 16, 16), ALONG_Y,
         {ARRAY_OF(FILL_BITS, 1, nx * ny), ARRAY_OF(FILL_BITS, 1, nx * ny), INT(nx), INT(ny)}},
        {"multiplyAdd", OVER_PLANE(nx, ny, 16, 16), ALONG_Y,
         {FLOATS(ny * depth), FLOATS(depth * nx), FLOATS(ny * nx), INT(ny), INT(nx), INT(depth)}},
        {"relax", OVER_PLANE(ny - 2, ny - 2, 32, 8), ALONG_Y,
         {FLOATS(ny * ny), FLOATS(ny * ny), INT(ny), INT(ny % 2)}},
        {"residual", OVER_PLANE(ny - 2, ny - 2, 32, 8), ALONG_Y,
         {FLOATS(ny * ny), FLOATS(ny * ny), INT(ny), ZEROS(1)}},
        {"saxpy", {24}, {256}, .axis = ALONG_X,
         {INT(3 * n), FLOAT(0.5), FLOATS(3 * n), FLOATS(3 * n)}},
        {"saxpy4", OVER_LINE(3 * n / 4, 256), ALONG_X,
         {INT(3 * n), FLOAT(0.5), FLOATS(3 * n), FLOATS(3 * n)}},
        {"smooth", OVER_LINE(n, 256), ALONG_X, {FLOATS(n), FLOATS(n), INT(n)},
         .constants = {{"c_weights", {EIGHTH, 0, EIGHTH, HALF, EIGHTH, 0, EIGHTH}}}},
        {"csrMultiply", OVER_LINE(n, 128), ALONG_X,
         {INT(n), ARRAY_OF(FILL_MULTIPLES, 4, n + 1, .integer = 3), INDICES(n, 3 * n, READ_WHOLE),
          FLOATS(3 * n, READ_WHOLE), FLOATS(n, READ_WHOLE), FLOATS(n)}},
        {"transposeAdd", {blocks(nx, 32), blocks(2 * ny - ny % 2, 32)}, {32, 8}, .axis = ALONG_Y,
         {INDICES(1 << 20, nx * (2 * ny - ny % 2)), ZEROS(nx * (2 * ny - ny % 2)),
          INT(2 * ny - ny % 2), INT(nx), INT(5)}},
        {"propagate", OVER_PLANE(vx, vy, 16, 4), ALONG_Y,
         {FLOATS(cells), FLOATS(cells), FLOATS(cells), FLOATS(cells), INT(vx), INT(vy), INT(vz)}},
        {"inject", {1}, {1}, .axis = NOT_SPLIT, {FLOATS(cells), INT(cells / 2), FLOAT(0.25)}},
    };
    /* clang-format on */
    return TAKE_EXAMPLE(table, &index, launch);
}
