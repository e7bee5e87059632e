/* What the pieces of an example really touch, found by running them in the interpreter. */
#ifndef TESTS_INFER_STYLES_TRUTH_H
#define TESTS_INFER_STYLES_TRUTH_H

#include "launches/binding.h"

#include "infer/styles/example_set.h"
#include "interpreter/interpreter.h"

enum {
    MOST_PIECES = 8
};

/* For each byte of an array, a bit for each piece; by interpreter_access_kind. */
typedef struct touches {
    uint8_t *by_kind[3];
} touches;

/* A module, and the same shifted and loaded so that it can run pieces. */
typedef struct subject {
    ptx_module *module, *shifted;
    interpreter_module *loaded;
} subject;

cleave_status subject_open(const char *ptx, subject *opened);
void subject_close(subject *opened);

/* One for each of the binding's arrays, with no bit set. NULL if the arena fails. */
touches *touches_create(arena *memory, const binding *bound);

cleave_status truth_record(const subject *opened, const example *launch, const binding *bound,
                           uint32_t pieces, arena *memory, touches *found);

#endif
