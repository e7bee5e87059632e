/* A kernel's arguments, and its module's variables, from words of the command line. */
#ifndef COMMAND_EXPLAIN_VALUES_H
#define COMMAND_EXPLAIN_VALUES_H

#include "command.h"

/* The arrays that the words have named so far. They go with the context. */
typedef struct named_arrays {
    cleave_context *context;
    cleave_array **items;
    size_t count;
} named_arrays;

/* NULL if there is none of that name. */
cleave_array *named_array(const named_arrays *arrays, const char *name, size_t length);

/* `bytes` has room for the parameter, is zeroed, and must last as long as `arg`. */
outcome read_argument(named_arrays *arrays, const char *word,
                      const cleave_parameter_info *parameter, void *bytes, cleave_arg *arg);

/* Fills the zeroed bytes of a variable. As in C, a list may leave out the last ones. */
outcome read_variable(named_arrays *arrays, const char *text, void *bytes, size_t size);

/* Reads "640", "640x480" or "64x64x64", with commas allowed too. Gives where it ends, or NULL. */
const char *read_extent(const char *text, uint64_t extent[3]);

#endif
