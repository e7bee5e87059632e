/* The selector language: its syntax, and which GPUs one term matches. */
#ifndef TOPOLOGY_SELECTOR_H
#define TOPOLOGY_SELECTOR_H

#include "topology/device.h"

enum {
    LONGEST_SELECTOR = 4096, /* room for every GPU by its UUID */
    MOST_TERMS = 2 * MOST_GPUS,
    MOST_SLICES = 256
};

typedef enum term_kind {
    /* These name GPUs. */
    TERM_INDEX,
    TERM_SMI_INDEX,
    TERM_UUID,
    TERM_PCI,
    /* These are conditions. */
    TERM_NAME,
    TERM_MEMORY,
    TERM_ARCHITECTURE,
    TERM_MULTIPROCESSORS,
} term_kind;

typedef struct selector_term {
    term_kind kind;
    bool negated;
    const char *text;    /* all of it */
    const char *pattern; /* part of a name, or the start of a UUID */
    uint64_t least, most;
    pci_address pci;
    bool any_domain;
} selector_term;

typedef enum selector_base {
    BASE_UNSAID, /* as BASE_ALL */
    BASE_ALL,
    BASE_AUTO,
    BASE_NAMED,
    BASE_CPU,
} selector_base;

typedef enum selector_division {
    DIVISION_NONE,
    DIVISION_SHARE,
    DIVISION_SLICES,
} selector_division;

/* It points into itself, so it cannot be copied. */
typedef struct selector {
    const char *original;
    char text[LONGEST_SELECTOR + 1]; /* the terms, in lower case and without spaces */
    selector_base base;
    selector_term terms[MOST_TERMS];
    uint32_t term_count;
    uint32_t best; /* 0 for no limit */
    selector_division division;
    const char *stand_in;              /* the term of share, slices or cpu, or NULL */
    uint32_t parts;                    /* its number of partitions; 0 for a bare "cpu" */
    uint32_t slice_sizes[MOST_SLICES]; /* in multiprocessors; all 0 for equal slices */
} selector;

cleave_status selector_parse(const char *text, selector *parsed);

static inline bool term_names_gpus(const selector_term *term)
{
    return term->kind <= TERM_PCI && !term->negated;
}

/* Without regard to negation. */
bool term_matches(const selector_term *term, const device_info *gpu);

#endif
