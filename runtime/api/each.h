/* What a launch from inside cleave_each needs to know of that call. */
#ifndef API_EACH_H
#define API_EACH_H

#include "api/objects.h"

/* What the function that this thread is inside may do with a module's variable: 0 for nothing. */
cleave_access each_variable_access(const cleave_array *variable);

#endif
