/* Launches of the kernels in kernels/marches.cu: each with every unrolling and every share. */
#include "base/numbers.h"
#include "infer/styles/example_set.h"
#include "launches/table.h"

#include <string.h>

#define UNROLLINGS(kernel) kernel "<2>", kernel "<4>", kernel "<8>"

static const char *const OVER_ROWS[] = {
    UNROLLINGS("between_bounds"),  UNROLLINGS("upward"),           UNROLLINGS("every_other_row"),
    UNROLLINGS("guarded"),         UNROLLINGS("counted"),          UNROLLINGS("counted_down"),
    UNROLLINGS("moving_pointers"), UNROLLINGS("unrolled_by_hand"),
};
static const char *const OVER_PLANES[] = {UNROLLINGS("through_planes")};

/* Below an unrolled turn, equal to one, and beyond it with and without a remainder. */
static const struct {
    int rows;
    const char *name;
} SHARES[] = {{2, "2"}, {5, "5"}, {8, "8"}, {13, "13"}, {16, "16"}};

bool march_example(const example_sizes *sizes, size_t index, example *launch)
{
    const int nx = 16, ny = sizes->plane[1], share = SHARES[index % COUNT_OF(SHARES)].rows;
    const size_t kernel = index / COUNT_OF(SHARES);
    if (kernel >= COUNT_OF(OVER_ROWS) + COUNT_OF(OVER_PLANES))
        return false;
    if (kernel < COUNT_OF(OVER_ROWS))
        *launch = (example){.kernel = OVER_ROWS[kernel],
                            .grid = {2, blocks(ny, 2 * share), 1},
                            .block = {nx / 2, 2, 1},
                            .axis = ALONG_Y};
    else
        *launch = (example){.kernel = OVER_PLANES[kernel - COUNT_OF(OVER_ROWS)],
                            .grid = {1, 1, blocks(ny, share)},
                            .block = {4, nx / 4, 1},
                            .axis = ALONG_Z};
    const argument arguments[] = {FLOATS(nx * ny), FLOATS(nx * ny), INT(nx), INT(ny), INT(share)};
    memcpy(launch->arguments, arguments, sizeof arguments);
    launch->variant = SHARES[index % COUNT_OF(SHARES)].name;
    return true;
}
