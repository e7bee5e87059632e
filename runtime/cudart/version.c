/* Compiled once for each of the two libraries. */
#include "cudart/standin.h"

const int standin_major = STANDIN_MAJOR;
