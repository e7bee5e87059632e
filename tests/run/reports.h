/* Shell lines for `cleave run`, and the reports that it writes. */
#ifndef TESTS_RUN_REPORTS_H
#define TESTS_RUN_REPORTS_H

#include "command/shell.h"

/* Later lines have $BUILD and $FIXTURES, the folders, and no settings of the caller's. */
void run_set_up(bool simulated);

/* Reads a file in the scratch folder, checks its shape and removes it. Valid until the next call.
 */
const json_t *report_take(const char *name);

size_t report_count(const json_t *report, const char *list);
/* A field of an item of "kernels" or "partitions". */
const json_t *report_field(const json_t *report, const char *list, size_t index, const char *key);
json_int_t report_number(const json_t *report, const char *list, size_t index, const char *key);

#endif
