/* A glider on a torus is back where it began after four steps for each cell of a side. */
#include <cleave/cleave.h>
#ifdef ON_RANKS
#include <cleave/mpi.h>
#endif
#ifdef EMBEDDED
#include "life_ptx.h"
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 12
};

static void check(cleave_status status)
{
    if (status != CLEAVE_OK) {
        fprintf(stderr, "glider: %s\n", cleave_error_message());
        exit(1);
    }
}

int main(void)
{
    cleave_context_desc wish = {0};
#ifdef ON_RANKS
    wish.ranks = cleave_mpi(MPI_COMM_WORLD);
#endif
    cleave_context *context = NULL;
    cleave_module *module = NULL;
    cleave_kernel *life = NULL;
    check(cleave_context_create(&wish, &context));
#ifdef EMBEDDED
    check(cleave_module_create(context, &(cleave_module_desc){.ptx = life_ptx}, &module));
#else
    check(cleave_module_load(context, "life.cu", &module));
#endif
    check(cleave_module_kernel(module, "life", &life));

    const char first[SIDE][SIDE] = {{0, 1}, {0, 0, 1}, {1, 1, 1}};
    const cleave_tile_desc torus = {.halo = {1, 1},
                                    .edges = {CLEAVE_EDGE_PERIODIC, CLEAVE_EDGE_PERIODIC}};
    const cleave_array_desc board = {.shape = {SIDE, SIDE}, .element_size = 1, .tiles = &torus};
    cleave_array *boards[2];
    for (int i = 0; i < 2; i++)
        check(cleave_array_create(context, &board, &boards[i]));
    check(cleave_array_upload(boards[0], first));

    char now[SIDE][SIDE];
    int steps = 0;
    do {
        cleave_array *in = boards[steps % 2], *out = boards[1 - steps % 2];
        check(cleave_launch(
            life, &(cleave_launch_desc){.block = {8, 4},
                                        CLEAVE_ARGS(CLEAVE_READS(in), CLEAVE_WRITES(out))}));
        check(cleave_array_download(out, now));
    } while (++steps < 10 * SIDE && memcmp(now, first, sizeof now) != 0);
    if (cleave_context_rank(context) == 0)
        printf("back after %d steps on %zu partitions\n", steps,
               cleave_context_partition_count(context));
    cleave_context_destroy(context);
    return 0;
}
