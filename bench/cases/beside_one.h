/* Rows that time all the partitions beside the first alone. */
#ifndef BENCH_CASES_BESIDE_ONE_H
#define BENCH_CASES_BESIDE_ONE_H

#include "cases/rows.h"

/* The fields of a table_form, after its name and method. */
#define BESIDE_ONE_COLUMNS                                    \
    .columns = {{"one_us", "one, us", 1, false},              \
                {"split_us", "split, us", 1, false},          \
                {"ratio", "over one partition", 3, true},     \
                {"one_gb_per_s", "one, GB/s", 1, false},      \
                {"split_gb_per_s", "split, GB/s", 1, false}}, \
    .headline = 2, .chart = CHART_BARS

/* The caller destroys both, even after a failure. Only the first rank gets `one`. */
bool beside_one_open(const bench *run, cleave_route transfers, cleave_context **one,
                     cleave_context **split);
bool beside_one_time(const bench *run, contestant one, contestant split, double bytes_a_step,
                     row *line);

#endif
