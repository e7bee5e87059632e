/* A glider crosses the tiles of a torus. Try CLEAVE_DEVICES=cpu:4 or share:4. */
#include "life_ptx.h" /* life.cu, compiled by cleave_embed_kernels */

#include <cleave/cleave.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cleave_status status)
{
    if (status != CLEAVE_OK) {
        fprintf(stderr, "sample-tiles: %s\n", cleave_error_message());
        exit(1);
    }
}

int main(void)
{
    static char world[24][40] = {{0, 1, 0}, {0, 0, 1}, {1, 1, 1}};
    cleave_context *context;
    cleave_module *module;
    cleave_kernel *life;
    check(cleave_context_create(NULL, &context));
    check(cleave_module_create(context, &(cleave_module_desc){.ptx = life_ptx}, &module));
    check(cleave_module_kernel(module, "life", &life));

    cleave_array *u[2];
    cleave_tile_desc tiles = {.halo = {1, 1},
                              .edges = {CLEAVE_EDGE_PERIODIC, CLEAVE_EDGE_PERIODIC}};
    cleave_array_desc desc = {.shape = {40, 24}, .element_size = 1, .tiles = &tiles};
    check(cleave_array_create(context, &desc, &u[0]));
    check(cleave_array_create(context, &desc, &u[1]));
    check(cleave_array_upload(u[0], world));
    for (int step = 0; step < 200; step++) { /* each tile gets its halo, and a grid to cover it */
        cleave_launch_desc launch = {
            .block = {16, 8},
            CLEAVE_ARGS(CLEAVE_READS(u[step % 2]), CLEAVE_WRITES(u[1 - step % 2]))};
        check(cleave_launch(life, &launch));
    }
    check(cleave_array_download(u[0], world));
    for (int i = 0; i < 24 * 40; i++)
        if (world[i / 40][i % 40])
            printf("(%d, %d) ", i % 40, i / 40);
    printf("are alive on %s\n", cleave_context_description(context));
    cleave_context_destroy(context);
}
