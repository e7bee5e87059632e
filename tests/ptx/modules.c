#include "modules.h"

#include "ptx/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *read_compiled(const char *name)
{
    char path[128];
    snprintf(path, sizeof path, "tests/ptx/%s.ptx", name);
    return test_read_file(test_build_path(path), NULL);
}

ptx_module *parse_text(const char *text)
{
    ptx_module *module = NULL;
    require(ptx_parse(text, strlen(text), "test.ptx", &module));
    return module;
}

ptx_module *parse_compiled(const char *name)
{
    char *text = read_compiled(name);
    ptx_module *module = parse_text(text);
    free(text);
    return module;
}

const ptx_function *function_named(const ptx_module *module, const char *name)
{
    for (uint32_t i = 0; i < module->function_count; i++)
        if (strcmp(ptx_display_name(module->functions[i].name).text, name) == 0)
            return &module->functions[i];
    fail_msg("there is no function %s", name);
    return module->functions;
}

char *repeat_text(const char *before, const char *format, int count, const char *after)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    assert_non_null(out);
    fputs(before, out);
    for (int i = 0; i < count; i++)
        for (const char *c = format; *c; c++) {
            if (*c == '#' || *c == '?')
                fprintf(out, "%d", i + (*c == '?'));
            else
                fputc(*c, out);
        }
    fputs(after, out);
    assert_int_equal(fclose(out), 0);
    return text;
}
