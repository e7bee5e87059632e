/* A hash of every header that a source file could reach, made without a preprocessor.
 *
 * NVRTC does not tell which headers it read, and no compiler tells where it looked in vain. So each
 * name after #include or __has_include is looked up in every folder where it might be, whatever #if
 * or comment it stands in. Too many headers cost a needless compile; too few, a stale result. */
#ifndef COMPILE_INCLUDES_H
#define COMPILE_INCLUDES_H

#include "compile/unit.h"

typedef struct include_survey {
    digest contents;
    bool incomplete;  /* a macro names a header, or there are too many to follow */
    bool reads_clock; /* by __DATE__ or the like */
} include_survey;

include_survey includes_survey(const compile_unit *unit);

#endif
