#include "ptx/formats.h"

#include "base/numbers.h"

#include <string.h>

bool ptx_is_literal(const ptx_variable *variable)
{
    return !variable->is_extern && strncmp(variable->name, "$str", strlen("$str")) == 0;
}

/* A star takes an int too, and so does even a long character. */
static uint32_t value_bytes(char letter, bool is_long)
{
    return strchr("*c", letter) || (!is_long && strchr("diouxX", letter)) ? 4 : 8;
}

bool ptx_format_next(ptx_format_walk *walk)
{
    const ptx_variable *format = walk->format;
    while (walk->position < format->initial_size && format->initial[walk->position]) {
        char letter = (char)format->initial[walk->position++];
        if (!walk->in_conversion || letter == '%') {
            walk->in_conversion = !walk->in_conversion && letter == '%';
            walk->is_long = false;
        } else if (strchr("0123456789.+- #hlzjt", letter)) {
            walk->is_long = walk->is_long || strchr("lzjt", letter);
        } else {
            uint32_t bytes = value_bytes(letter, walk->is_long);
            walk->offset = round_up(walk->offset + walk->bytes, bytes);
            walk->bytes = bytes;
            walk->is_string = letter == 's';
            walk->in_conversion = letter == '*';
            return true;
        }
    }
    return false;
}
