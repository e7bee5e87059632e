/* The calls that are not stood in for. None returns, so none needs its real signature. */
#include "cudart/stop.h"

#define CALL(name)
#define REFUSED(name, why)                    \
    void name(void);                          \
    void name(void)                           \
    {                                         \
        standin_stop(why, "it calls " #name); \
    }
#include "cudart/calls.def"
