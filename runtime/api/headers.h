/* Where cleave's own headers are, for kernels that are compiled at run time. */
#ifndef API_HEADERS_H
#define API_HEADERS_H

#include <limits.h>
#include <stdbool.h>

/* Looks from where the library is, so that an installation can be moved. */
bool find_own_headers(char folder[PATH_MAX]);

#endif
