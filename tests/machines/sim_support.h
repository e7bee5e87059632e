/* What the tests of links and faults share. */
#ifndef TESTS_MACHINES_SIM_SUPPORT_H
#define TESTS_MACHINES_SIM_SUPPORT_H

#include "api/harness.h"
#include "simulator/simulator.h"

/* No rule of CUDA was broken. */
void assert_no_violations(void);
/* Nor is anything left on the devices. */
void assert_left_clean(void);

/* Sends standard error to a file until warnings_end, which returns what came. The caller frees it.
 */
void warnings_begin(void);
char *warnings_end(void);

/* Runs a launch style of the self-test on a square of this side. On success the result must be that
 * of one CPU device. */
cleave_status run_checked_style(cleave_context *context, size_t style, int side);

#endif
