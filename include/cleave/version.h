/* The version of these headers, and of the library. Programs keep working with every later one. */
#ifndef CLEAVE_VERSION_H
#define CLEAVE_VERSION_H

#include <cleave/status.h>

#define CLEAVE_VERSION_MAJOR 1
#define CLEAVE_VERSION_MINOR 0
#define CLEAVE_VERSION_PATCH 0

/* That of the library that is loaded, such as "1.0.0". */
CLEAVE_API const char *cleave_version(void);

#endif
