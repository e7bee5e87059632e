/* For tests of the layers below the public API. */
#ifndef TESTS_SUPPORT_REQUIRE_H
#define TESTS_SUPPORT_REQUIRE_H

#include "base/error.h"
#include "support/testing.h"

/* Fails the test with the runtime's own sentence. */
static inline void require(cleave_status status)
{
    if (status != CLEAVE_OK)
        fail_msg("%s", error_message());
}

#endif
