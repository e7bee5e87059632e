#include "stencil/files/vocabulary.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct solver_entry {
    const char *name;
    equation equation;
    int rank;
    const char *quantity;
} solvers[] = {
    {"heat2d", EQUATION_HEAT, 2, "temperature"},
    {"heat3d", EQUATION_HEAT, 3, "temperature"},
    {"wave3d", EQUATION_WAVE, 3, "pressure"},
    {"poisson", EQUATION_POISSON, 0, "potential"},
};

static const char *const edge_names[] = {
    [EDGE_FIXED] = "fixed",         [EDGE_CONSTANT] = "constant", [EDGE_PERIODIC] = "periodic",
    [EDGE_CLAMP] = "clamp",         [EDGE_MIRROR] = "mirror",     [EDGE_REFLECT] = "reflect",
    [EDGE_ABSORBING] = "absorbing",
};

static const struct solver_entry *entry_of(const problem *posed)
{
    const struct solver_entry *entry = solvers;
    while (entry->rank && (entry->equation != posed->equation || entry->rank != posed->rank))
        entry++;
    return entry;
}

const char *solver_name(const problem *posed)
{
    return entry_of(posed)->name;
}

bool solver_from_name(const char *name, problem *posed)
{
    for (size_t i = 0; i < sizeof solvers / sizeof *solvers; i++) {
        if (strcmp(solvers[i].name, name) == 0) {
            posed->equation = solvers[i].equation;
            posed->rank = solvers[i].rank;
            return true;
        }
    }
    return false;
}

const char *quantity_name(const problem *posed)
{
    return entry_of(posed)->quantity;
}

const char *precision_name(bool is_double)
{
    return is_double ? "float64" : "float32";
}

bool precision_from_name(const char *name, bool *is_double)
{
    *is_double = strcmp(name, precision_name(true)) == 0;
    return *is_double || strcmp(name, precision_name(false)) == 0;
}

const char *edge_name(edge_kind kind)
{
    return edge_names[kind];
}

bool edge_from_name(const char *name, size_t length, edge_kind *kind)
{
    for (size_t i = 0; i < sizeof edge_names / sizeof *edge_names; i++) {
        if (strlen(edge_names[i]) == length && strncmp(edge_names[i], name, length) == 0) {
            *kind = (edge_kind)i;
            return true;
        }
    }
    return false;
}

size_words size_in_words(int rank, const uint64_t *shape)
{
    size_words words = {""};
    for (int axis = 0; axis < rank; axis++) {
        size_t used = strlen(words.text);
        snprintf(words.text + used, sizeof words.text - used, "%s%" PRIu64, axis ? "x" : "",
                 shape[axis]);
    }
    return words;
}
