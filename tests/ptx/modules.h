/* Modules for the tests. Each function fails the test rather than return NULL. */
#ifndef TESTS_PTX_MODULES_H
#define TESTS_PTX_MODULES_H

#include "base/error.h"
#include "base/numbers.h"
#include "ptx/module.h"
#include "support/require.h"

/* Three lines. */
#define HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"

/* `name` is as in "pointers.debug". The caller frees the text. */
char *read_compiled(const char *name);
ptx_module *parse_compiled(const char *name);
ptx_module *parse_text(const char *text);

const ptx_function *function_named(const ptx_module *module, const char *name);

/* `before`, then `format` for each i below `count` with # for i and ? for i + 1, then `after`.
 * The caller frees the text. */
char *repeat_text(const char *before, const char *format, int count, const char *after);

#endif
