/* The words for a problem's parts, which the command line and the files share. */
#ifndef STENCIL_FILES_VOCABULARY_H
#define STENCIL_FILES_VOCABULARY_H

#include "stencil/solver/problem.h"

/* Such as "heat2d". */
const char *solver_name(const problem *posed);
/* Sets the equation and the rank, which is 0 where the name leaves it open. */
bool solver_from_name(const char *name, problem *posed);

/* What the field holds, such as "temperature". */
const char *quantity_name(const problem *posed);

const char *precision_name(bool is_double);
bool precision_from_name(const char *name, bool *is_double);

const char *edge_name(edge_kind kind);
bool edge_from_name(const char *name, size_t length, edge_kind *kind);

static inline int axis_letter(int axis)
{
    return 'x' + axis;
}

typedef struct size_words {
    char text[64];
} size_words;

/* Such as "640x400". */
size_words size_in_words(int rank, const uint64_t *shape);

#endif
