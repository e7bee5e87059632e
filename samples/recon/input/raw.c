#include "recon/input/raw.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool take(const char **at, const char *word)
{
    if (strncasecmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    return true;
}

static bool take_count(const char **at, uint64_t *count)
{
    if (!isdigit((unsigned char)**at))
        return false;
    char *end;
    *count = strtoull(*at, &end, 10);
    *at = end;
    return true;
}

static bool take_type(const char **at, number_format *number)
{
    static const struct {
        const char *name;
        char kind;
        uint8_t bytes;
    } types[] = {
        {"uint8", 'u', 1},   {"uint16", 'u', 2}, {"uint32", 'u', 4},  {"int8", 'i', 1},
        {"int16", 'i', 2},   {"int32", 'i', 4},  {"float16", 'f', 2}, {"float32", 'f', 4},
        {"float64", 'f', 8}, {"float", 'f', 4},  {"double", 'f', 8},
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (take(at, types[i].name)) {
            *number = (number_format){types[i].kind, types[i].bytes, false};
            return true;
        }
    return false;
}

static bool take_order(const char **at, number_format *number)
{
    const char *next = *at;
    take(&next, ":");
    const bool is_big = take(&next, "big") || take(&next, "be");
    if (!is_big && !take(&next, "little") && !take(&next, "le"))
        return false;
    take(&next, "-endian");
    number->is_big_endian = is_big;
    *at = next;
    return true;
}

/* Each at most once, in either order. */
static bool take_options(const char **at, page *first)
{
    const bool has_order = take_order(at, &first->stored.number);
    if ((take(at, ":header=") || take(at, ":")) && !take_count(at, &first->offset))
        return false;
    if (!has_order)
        take_order(at, &first->stored.number);
    return !**at;
}

bool raw_layout_parse(const char *text, raw_layout *layout)
{
    *layout = (raw_layout){.first.stored.channels = 1};
    const char *at = text;
    uint64_t columns = 0, rows = 0;
    bool is_sound = take_count(&at, &columns) && take(&at, "x") && take_count(&at, &rows) &&
                    (!take(&at, "x") || (take_count(&at, &layout->images) && layout->images)) &&
                    take(&at, ":") && take_type(&at, &layout->first.stored.number) &&
                    take_options(&at, &layout->first);
    if (!is_sound)
        return FAILURE("the raw layout '%s' must be COLUMNSxROWS:TYPE[:big][:HEADER_BYTES], such "
                       "as 2048x2048:uint16; the types are uint8 to uint32, int8 to int32 and "
                       "float16 to float64",
                       text);
    if (!check_image_size(columns, rows))
        return FAILURE("cannot use the raw layout '%s': %s", text, failure_message());
    layout->first.columns = (uint32_t)columns;
    layout->first.rows = (uint32_t)rows;
    return true;
}

bool raw_add_pages(open_file file, const raw_layout *layout, page_list *list)
{
    const page first = layout->first;
    const uint64_t image_bytes = encoding_pixel_bytes(first.stored) * first.columns * first.rows;
    if (!check_file_holds(file, first.offset, image_bytes))
        return false;
    const uint64_t count = (file.bytes - first.offset) / image_bytes;
    const uint64_t rest = (file.bytes - first.offset) % image_bytes;
    if (rest || (layout->images && count != layout->images))
        return FAILURE(
            "it is cut short, or the layout is wrong: after a header of %" PRIu64
            " bytes it holds %" PRIu64 " images of %u x %u %s, and %" PRIu64 " bytes more",
            first.offset, count, first.columns, first.rows, encoding_name(first.stored).text, rest);
    return plain_add_pages(file, first, count, list);
}
