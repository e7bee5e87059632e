/* The parameters of every generated kernel, as the host and the device both see them. */
#ifndef SOUNDNESS_ARGUMENTS_H
#define SOUNDNESS_ARGUMENTS_H

enum {
    CONSTANT_COUNT = 8
};

typedef struct row_pair {
    int *at[2];
} row_pair;

typedef struct step_list {
    int at[4];
} step_list;

/* The pointers come first, so that pointer i is word i. */
typedef struct arguments {
    int *a, *b, *c, *d;
    int *optional; /* may be null */
    const int *table;
    char *tally; /* for atomics */
    row_pair rows;
    long long w;
    unsigned long long z;
    int n, m;
    unsigned u;
    short h;
    signed char e;
    unsigned char f;
    step_list steps;
} arguments;

#endif
