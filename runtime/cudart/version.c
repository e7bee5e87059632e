/* The one file that differs between the two libraries. */
#include "cudart/standin.h"

const int standin_major = STANDIN_MAJOR;
