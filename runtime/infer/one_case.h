/* One case of an access: a system over the symbols met so far, and what is not yet in it. */
#ifndef INFER_ONE_CASE_H
#define INFER_ONE_CASE_H

#include "infer/algebra.h"
#include "infer/system.h"

enum {
    NO_COLUMN = MOST_COLUMNS
};

typedef struct open_test {
    const formula *test;
    const struct open_test *next;
} open_test;

typedef struct pick {
    const symbol *choice;
    const sum *value;
    const struct pick *next;
} pick;

typedef struct one_case {
    const symbol *names[MOST_COLUMNS]; /* NULL where a column is free again */
    const open_test *open;             /* what holds, but is not in the system */
    const pick *picks;
    unsigned depth;
    integer_system system;
} one_case;

/* What all the cases of an access share. */
typedef struct case_work {
    arena *memory;
    const interval *indices; /* of the blocks and threads in question */
    int64_t left;
} case_work;

typedef enum answer {
    IS_FALSE,
    IS_OPEN,
    IS_UP_TO_DATA, /* that the address doesn't depend on, so that it can always be met */
    IS_TRUE,
} answer;

void case_copy(one_case *to, const one_case *from);
/* Adds a multiple of a sum to a row, and its symbols to the system. False if it doesn't fit. */
bool case_add_sum(case_work *job, one_case *now, row *total, wide factor, const sum *value);
answer case_judge(const case_work *job, const one_case *now, const formula *test);
void case_leave_open(case_work *job, one_case *now, const formula *test);
/* Takes all that it can of the open tests into the system. False if the case is impossible. */
bool case_settle(case_work *job, one_case *now);

#endif
