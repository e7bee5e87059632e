/* Writes the PTX of the forms: a few dozen to a kernel, which keeps the GPU's compiler quick. */
#include "forms.h"
#include "suite.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_REGISTERS = 16,
    ROWS_PER_KERNEL = MOST_LAUNCH_ROWS - MOST_REGISTERS,
    TEXT_BYTES = 1024,
};

static const char module_start[] =
    ".version 8.7\n.target sm_90\n.address_size 64\n"
    ".global .align 32 .b8 global_cells[65536];\n"
    ".shared .align 32 .b8 shared_cells[8192];\n"
    ".const .align 8 .u64 table[3] = {0x0123456789abcdef, 0xfedcba9876543281, -3};\n"
    ".func (.reg .u32 d) difference(.reg .u32 a, .reg .u32 b) { sub.u32 d, a, b; ret; }\n";

static const char kernel_start[] =
    "(.param .u64 samples, .param .u64 results) {\n"
    ".local .align 32 .b8 local_cell[32];\n"
    ".reg .b64 %samples, %in, %out, %cells, %global, %shared, %local, %table, %y;\n"
    ".reg .b64 %any_global, %any_shared, %any_local, %any_table;\n"
    ".reg .b32 %thread, %block, %x;\n.reg .pred %q;\n"
    "mov.u32 %thread, %tid.x; mov.u32 %block, %ctaid.x; mad.lo.u32 %x, %block, 256, %thread;\n"
    "ld.param.u64 %samples, [samples]; mad.wide.u32 %in, %x, 8, %samples;\n"
    "ld.param.u64 %out, [results]; mad.wide.u32 %out, %x, 8, %out;\n"
    "mov.u64 %y, global_cells; mad.wide.u32 %global, %x, 32, %y;\n"
    "mov.u64 %cells, shared_cells; mad.wide.u32 %shared, %thread, 32, %cells;\n"
    "mov.u64 %local, local_cell; mov.u64 %table, table;\n"
    "cvta.global.u64 %any_global, %global; cvta.shared.u64 %any_shared, %shared;\n"
    "cvta.local.u64 %any_local, %local; cvta.const.u64 %any_table, %table;\n";

typedef struct generator {
    suite *suite;
    suite_module module;
    FILE *out;
} generator;

typedef struct operand {
    bool is_result;
    sample_kind kind;
    unsigned bits; /* of its register; 1 for a predicate */
} operand;

static ptx_type type_of_mnemonic(const char *mnemonic, int position)
{
    char copy[TEXT_BYTES], *rest = copy;
    snprintf(copy, sizeof copy, "%s", mnemonic);
    for (const char *word; (word = strsep(&rest, "."));)
        if (ptx_type_named(word) && position-- == 0)
            return ptx_type_named(word);
    return PTX_TYPE_NONE;
}

static operand operand_of_type(ptx_type type)
{
    unsigned bits = 8 * ptx_type_bytes(type);
    switch (type) {
    case PTX_TYPE_PRED:
        return (operand){.kind = SAMPLE_BIT, 1};
    case PTX_TYPE_F16:
    case PTX_TYPE_F16X2:
        return (operand){.kind = SAMPLE_F16X2, bits};
    case PTX_TYPE_BF16:
    case PTX_TYPE_BF16X2:
        return (operand){.kind = SAMPLE_BF16X2, bits};
    case PTX_TYPE_F32:
        return (operand){.kind = SAMPLE_F32, bits};
    case PTX_TYPE_F64:
        return (operand){.kind = SAMPLE_F64, bits};
    case PTX_TYPE_U16X2:
    case PTX_TYPE_S16X2:
        return (operand){.kind = SAMPLE_B16X2, bits};
    default:
        assert_in_range(bits, 8, 64);
        return (operand){.kind = bits <= 16   ? SAMPLE_B16
                                 : bits == 32 ? SAMPLE_B32
                                              : SAMPLE_B64,
                         bits == 8 ? 32 : bits};
    }
}

/* Reads a "$KIND" or an "=KIND". */
static operand take_operand(const char **body, const char *mnemonic)
{
    bool is_result = *(*body)++ == '=';
    char name[16];
    int length = (int)strspn(*body, "abcdefghijklmnopqrstuvwxyz0123456789");
    snprintf(name, sizeof name, "%.*s", length, *body);
    *body += length;
    operand found = strcmp(name, "amount") == 0  ? (operand){.kind = SAMPLE_AMOUNT, 32}
                    : strcmp(name, "lane") == 0  ? (operand){.kind = SAMPLE_LANE, 32}
                    : strcmp(name, "angle") == 0 ? (operand){.kind = SAMPLE_ANGLE, 32}
                    : length == 1 ? operand_of_type(type_of_mnemonic(mnemonic, name[0] - '0'))
                                  : operand_of_type(ptx_type_named(name));
    found.is_result = is_result;
    if (strncmp(*body, ":64", 3) == 0) {
        found.bits = 64;
        *body += 3;
    }
    return found;
}

static void declare_and_load(FILE *out, const operand *operands, unsigned count)
{
    for (unsigned i = 0, position = 0; i < count; i++) {
        const operand *o = &operands[i];
        if (o->bits == 1)
            fprintf(out, ".reg .pred %%v%u;\n", i);
        else
            fprintf(out, ".reg .b%u %%v%u;\n", o->bits, i);
        if (o->is_result)
            continue;
        assert_in_range(position, 0, POSITIONS - 1);
        size_t offset = (o->kind * POSITIONS + position++) * sizeof(sample_row);
        if (o->bits == 1)
            fprintf(out, "ld.global.b32 %%x, [%%in+%zu]; setp.ne.b32 %%v%u, %%x, 0;\n", offset, i);
        else
            fprintf(out, "ld.global.b%u %%v%u, [%%in+%zu];\n", o->bits, i, offset);
    }
}

static suite_launch *launch_with_room(generator *g)
{
    suite_module *module = &g->module;
    size_t count = module->launches.count;
    if (count && module->launches.items[count - 1].row_count < ROWS_PER_KERNEL)
        return &module->launches.items[count - 1];
    char name[32];
    size_t length = (size_t)snprintf(name, sizeof name, "forms_%zu", count);
    fprintf(g->out, "%s.visible .entry %s%s", count ? "}\n" : "", name, kernel_start);
    suite_launch added = suite_plain_launch(g->suite, arena_text(&g->suite->memory, name, length));
    ARENA_PUSH(&g->suite->memory, &module->launches, added);
    assert_false(g->suite->memory.failed);
    return &module->launches.items[count];
}

static void add_case(generator *g, const form *f, const char *name)
{
    char mnemonic[TEXT_BYTES], template[TEXT_BYTES], *body = NULL;
    snprintf(mnemonic, sizeof mnemonic, "%.*s", (int)strcspn(name, " "), name);
    snprintf(template, sizeof template, strstr(f->body, "OP") ? "%s" : "OP %s;", f->body);
    size_t length = 0;
    FILE *text = open_memstream(&body, &length);
    assert_non_null(text);
    operand operands[MOST_REGISTERS];
    unsigned count = 0;
    for (const char *at = template; *at;) {
        if (strncmp(at, "OP", 2) == 0) {
            fputs(mnemonic, text);
            at += 2;
        } else if (*at == '$' || *at == '=') {
            assert_in_range(count, 0, MOST_REGISTERS - 1);
            operands[count] = take_operand(&at, mnemonic);
            fprintf(text, "%%v%u", count++);
        } else {
            fputc(*at++, text);
        }
    }
    fclose(text);

    suite *s = g->suite;
    suite_launch *launch = launch_with_room(g);
    suite_case added = {arena_text(&s->memory, name, strlen(name)), s->row_count,
                        .type = type_of_mnemonic(mnemonic, 0), f->ulps, f->absolute};
    fputs("{\n", g->out);
    declare_and_load(g->out, operands, count);
    fprintf(g->out, "%s\n", body);
    free(body);
    for (unsigned i = 0; i < count; i++) {
        if (!operands[i].is_result)
            continue;
        size_t offset = launch->row_count++ * sizeof(sample_row);
        if (operands[i].bits == 1)
            fprintf(g->out, "@%%v%u st.global.b32 [%%out+%zu], 1;\n", i, offset);
        else
            fprintf(g->out, "st.global.b%u [%%out+%zu], %%v%u;\n", operands[i].bits, offset, i);
        added.row_count++;
    }
    fputs("}\n", g->out);
    s->row_count += added.row_count;
    ARENA_PUSH(&s->memory, &s->cases, added);
}

/* The next comma or closing brace that is in no inner braces. */
static const char *end_of_choice(const char *at)
{
    for (int depth = 0; depth || (*at != ',' && *at != '}'); at++)
        depth += (*at == '{') - (*at == '}');
    return at;
}

static void expand(generator *g, const form *f, const char *pattern)
{
    const char *open = strchr(pattern, '{'), *close = open;
    if (!open) {
        add_case(g, f, pattern);
        return;
    }
    while (*close != '}')
        close = end_of_choice(close + 1);
    for (const char *choice = open + 1, *end; choice <= close; choice = end + 1) {
        end = end_of_choice(choice);
        char chosen[TEXT_BYTES];
        snprintf(chosen, sizeof chosen, "%.*s%.*s%s", (int)(open - pattern), pattern,
                 (int)(end - choice), choice, close + 1);
        expand(g, f, chosen);
    }
}

void suite_add_forms(suite *s)
{
    char *text = NULL;
    size_t length = 0;
    generator g = {.suite = s, .out = open_memstream(&text, &length)};
    assert_non_null(g.out);
    fputs(module_start, g.out);
    for (const form *f = forms; f->pattern; f++)
        expand(&g, f, f->pattern);
    fputs("}\n", g.out);
    fclose(g.out);
    g.module.ptx = arena_text(&s->memory, text, length);
    free(text);
    ARENA_PUSH(&s->memory, &s->modules, g.module);
}
