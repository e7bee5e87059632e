#include "fatbin/options.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ptx/lexer.h"

#include <stdlib.h>

static bool is_separator(unsigned char c)
{
    return c <= ' ' || c == '=';
}

/* Empty at the end. A long word is cut, which makes it no word that we know. */
static keyword take_word(byte_view *rest)
{
    keyword word = {""};
    while (rest->size && is_separator(rest->start[0]))
        *rest = view_from(*rest, 1);
    for (size_t i = 0; rest->size && !is_separator(rest->start[0]); i++) {
        if (i < sizeof word.text - 1)
            word.text[i] = (char)rest->start[0];
        *rest = view_from(*rest, 1);
    }
    return word;
}

static bool is_either(const keyword *word, const char *one, const char *other)
{
    return strcmp(word->text, one) == 0 || strcmp(word->text, other) == 0;
}

static cleave_optimization optimization_named(const char *level)
{
    return level[0] >= '0' && level[0] <= '2'
               ? (cleave_optimization)(CLEAVE_OPTIMIZATION_NONE + level[0] - '0')
               : CLEAVE_OPTIMIZATION_DEFAULT;
}

static cleave_load_cache cache_named(const keyword *name)
{
    if (is_either(name, "cg", "cv"))
        return CLEAVE_LOAD_CACHE_L2_ONLY;
    return strcmp(name->text, "ca") == 0 ? CLEAVE_LOAD_CACHE_ALL : CLEAVE_LOAD_CACHE_DEFAULT;
}

recorded_options options_read(byte_view command_line)
{
    recorded_options found = {0};
    byte_view *rest = &command_line;
    bool debugs = false;
    for (keyword word = take_word(rest); word.text[0]; word = take_word(rest)) {
        if (is_either(&word, "-maxrregcount", "--maxrregcount")) {
            keyword count = take_word(rest);
            found.max_registers =
                (uint32_t)min_u64(strtoul(count.text, NULL, 10), CLEAVE_MAX_REGISTERS);
        } else if (is_either(&word, "-O", "--opt-level")) {
            keyword level = take_word(rest);
            found.optimization = optimization_named(level.text);
        } else if (strncmp(word.text, "-O", 2) == 0 && !word.text[3]) {
            found.optimization = optimization_named(word.text + 2);
        } else if (is_either(&word, "-dlcm", "--def-load-cache") ||
                   is_either(&word, "-flcm", "--force-load-cache")) {
            keyword name = take_word(rest);
            found.load_cache = cache_named(&name);
        } else if (is_either(&word, "-fmad", "--fmad")) {
            keyword choice = take_word(rest);
            found.forbids_contraction = is_either(&choice, "false", "0");
        }
        debugs |= is_either(&word, "-g", "--device-debug");
    }
    if (debugs)
        found.optimization = CLEAVE_OPTIMIZATION_NONE;
    return found;
}

/* Takes the words after an opcode. Only floating-point instructions can be fused. */
static bool take_modifiers_that_allow_fusing(lexer *in)
{
    bool is_float = false;
    bool names_rounding = false;
    while (in->next.kind == TOKEN_DOTTED) {
        keyword word = token_keyword(lexer_take(in));
        is_float |= is_either(&word, "f32", "f64") || is_either(&word, "f16", "f16x2") ||
                    is_either(&word, "bf16", "bf16x2") || strcmp(word.text, "f32x2") == 0;
        names_rounding |= is_either(&word, "rn", "rz") || is_either(&word, "rm", "rp");
    }
    return is_float && !names_rounding;
}

cleave_status forbid_contraction(const char *ptx, char **rounded)
{
    size_t length = strlen(ptx);
    /* "add.f32" is the shortest that grows, by less than half. */
    char *copy = malloc(length + length / 2 + 1);
    if (!copy)
        return FAIL_NO_HOST_MEMORY();
    char *end = copy;
    const char *copied = ptx;
    lexer in;
    lexer_start(&in, ptx, length, "the PTX in a fat binary");
    while (in.next.kind != TOKEN_END) {
        token word = lexer_take(&in);
        if ((token_is(word, TOKEN_NAME, "add") || token_is(word, TOKEN_NAME, "sub") ||
             token_is(word, TOKEN_NAME, "mul")) &&
            take_modifiers_that_allow_fusing(&in)) {
            const char *after = word.text + word.length;
            end = stpcpy(mempcpy(end, copied, (size_t)(after - copied)), ".rn");
            copied = after;
        }
    }
    memcpy(end, copied, strlen(copied) + 1);
    *rounded = copy;
    return CLEAVE_OK;
}
