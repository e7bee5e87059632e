/* Programs that every rank runs twice: with the others, and alone on one device. Each leaves its
 * results in a transcript, and the two must have the same bytes. */
#ifndef TESTS_RANKS_TRIAL_H
#define TESTS_RANKS_TRIAL_H

#include "support/testing.h"

#include <cleave/cleave.h>

/* cmocka's assertions can be used on only one thread, so these end the process. */
#define CHECK(...) trial_check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define DO(...) CHECK((__VA_ARGS__) == CLEAVE_OK)
void trial_check(bool holds, const char *what, const char *file, int line);

typedef struct trial {
    cleave_context *context;
    cleave_module *module;
    bool is_alone;
    test_rng rng; /* the same on all ranks. TRIAL_SEED starts it elsewhere */
    unsigned char *transcript;
    size_t transcript_bytes;
} trial;

trial trial_open(const cleave_context_desc *desc);
void trial_close(trial *run);
cleave_kernel *trial_kernel(const trial *run, const char *name);

/* Of unsigned numbers, with random values. */
cleave_array *trial_array(trial *run, cleave_array_desc desc);
void trial_note(trial *run, const void *bytes, size_t count);
void trial_note_array(trial *run, cleave_array *array);

/* Each of these takes two arrays, and swaps them. */
void trial_mix_tiles(trial *run, cleave_array *pair[2], int reach);
void trial_launch_flat(trial *run, const char *kernel, cleave_array *pair[2]);

void tiles_in_any_cut(trial *run);
void tiles_in_own_functions(trial *run);
void reductions(trial *run);
void inferred_launches(trial *run);
void random_calls(trial *run);
void random_tiles(trial *run);
void moving_footprints(trial *run);
void own_parts(trial *run);
void refusals(trial *run);
void given_shares(trial *run);
void measured_shares(trial *run);

/* Runs those that match a pattern, and gives their number. The devices may differ by rank: a list
 * parted by '/' is dealt out in turn. */
int trials_run(cleave_ranks ranks, uint32_t rank, const char *devices, const char *pattern);

#endif
