/* Assertions on calls that return whether they succeeded, and record why not. */
#ifndef TESTS_STENCIL_OUTCOMES_H
#define TESTS_STENCIL_OUTCOMES_H

#include "support/testing.h"

#include "cli/failure.h"

#define assert_succeeds(call) assert_string_equal((call) ? "" : failure_message(), "")
#define assert_refused(call, why) assert_contains((call) ? "it succeeded" : failure_message(), why)

#endif
