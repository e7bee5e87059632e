/* A hot spot spreads over a plate, on every GPU. Try CLEAVE_DEVICES=cpu:4 or share:4. */
#include "diffuse_ptx.h" /* diffuse.cu, compiled by cleave_embed_kernels */

#include <cleave/cleave.h>
#include <stdio.h>
#include <stdlib.h>

#define NX 160
#define NY 128
#define STEPS 50

static void check(cleave_status status)
{
    if (status != CLEAVE_OK) {
        fprintf(stderr, "sample-heat: %s\n", cleave_error_message());
        exit(1);
    }
}

int main(void)
{
    static float plate[NY][NX] = {[NY / 2][NX / 2] = 1000};
    cleave_context *context;
    cleave_module *module;
    cleave_kernel *diffuse;
    check(cleave_context_create(NULL, &context));
    check(cleave_module_create(context, &(cleave_module_desc){.ptx = diffuse_ptx}, &module));
    check(cleave_module_kernel(module, "diffuse", &diffuse));

    cleave_array *u[2];
    cleave_array_desc desc = {.shape = {NX, NY}, .element_size = sizeof(float)};
    for (int i = 0; i < 2; i++) {
        check(cleave_array_create(context, &desc, &u[i]));
        check(cleave_array_upload(u[i], plate));
    }
    for (int step = 0; step < STEPS; step++) {
        cleave_array *in = u[step % 2], *out = u[1 - step % 2];
        /* A block reads one cell beyond its own. From that, cleave knows which halos to move. */
        cleave_launch_desc launch = {
            .grid = {NX / 16, NY / 16},
            .block = {16, 16},
            CLEAVE_ARGS(CLEAVE_ARRAY(in), CLEAVE_ARRAY(out), CLEAVE_VALUE(NX), CLEAVE_VALUE(NY))};
        check(cleave_launch(diffuse, &launch));
    }
    check(cleave_array_download(u[STEPS % 2], plate));
    printf("cooled to %.4f on %s\n", plate[NY / 2][NX / 2], cleave_context_description(context));
    cleave_context_destroy(context); /* and everything in it */
    return 0;
}
