#include "ptx/vocabulary.h"

#include "base/numbers.h"

#include <string.h>

#define SPELLING(name, text) text,
#define TYPE_SPELLING(name, text, bytes) text,
#define TYPE_BYTES(name, text, bytes) bytes,

static const char *const opcode_names[] = {"", PTX_OPCODES(SPELLING)};
static const char *const special_names[] = {"", PTX_SPECIALS(SPELLING)};
static const char *const type_names[] = {"", PTX_TYPES(TYPE_SPELLING)};
static const uint8_t type_bytes[] = {0, PTX_TYPES(TYPE_BYTES)};

static unsigned position(const char *word, const char *const *names, size_t count)
{
    for (unsigned i = 1; i < count; i++)
        if (strcmp(word, names[i]) == 0)
            return i;
    return 0;
}

ptx_opcode ptx_opcode_named(const char *word)
{
    return (ptx_opcode)position(word, opcode_names, COUNT_OF(opcode_names));
}

ptx_special ptx_special_named(const char *word)
{
    return (ptx_special)position(word, special_names, COUNT_OF(special_names));
}

ptx_type ptx_type_named(const char *word)
{
    return (ptx_type)position(word, type_names, COUNT_OF(type_names));
}

ptx_space ptx_space_named(const char *word)
{
    static const struct {
        const char *name;
        ptx_space space;
    } spaces[] = {
        {"global", PTX_SPACE_GLOBAL},
        {"const", PTX_SPACE_CONST},
        {"shared", PTX_SPACE_SHARED},
        {"shared::cta", PTX_SPACE_SHARED},
        {"shared::cluster", PTX_SPACE_SHARED_CLUSTER},
        {"local", PTX_SPACE_LOCAL},
        {"param", PTX_SPACE_PARAM},
        {"param::entry", PTX_SPACE_PARAM},
        {"param::func", PTX_SPACE_PARAM},
        {"reg", PTX_SPACE_REG},
        {"tex", PTX_SPACE_TEX},
    };
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (strcmp(word, spaces[i].name) == 0)
            return spaces[i].space;
    return PTX_SPACE_GENERIC;
}

uint8_t ptx_vector_width_named(const char *word)
{
    bool is_width = word[0] == 'v' && word[1] && strchr("248", word[1]) && !word[2];
    return is_width ? (uint8_t)(word[1] - '0') : 0;
}

uint32_t ptx_type_bytes(ptx_type type)
{
    return type_bytes[type];
}

const char *ptx_type_name(ptx_type type)
{
    return type_names[type];
}
