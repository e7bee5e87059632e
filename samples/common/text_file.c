#include "common/text_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UTF8_BOM "\xEF\xBB\xBF"

static bool decode(char *bytes, size_t count, char *text, size_t room)
{
    char *end = text;
    if (count >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0)) {
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        if ((intptr_t)converter == -1)
            return FAILURE("this system cannot read UTF-16: save it as UTF-8");
        iconv(converter, &bytes, &count, &end, &room);
        iconv_close(converter);
        if (count)
            return FAILURE("its UTF-16 text is damaged");
    } else {
        size_t mark = count >= 3 && memcmp(bytes, UTF8_BOM, 3) == 0 ? 3 : 0;
        end = mempcpy(text, bytes + mark, count - mark);
    }
    *end = 0;
    return strchr(text, 0) == end || FAILURE("it is not text in UTF-8, or in UTF-16 with a BOM");
}

static bool make_text(char *bytes, size_t count, char **text)
{
    const size_t room = count + count / 2; /* two bytes of UTF-16 become up to three */
    char *made = malloc(room + 1);
    if (!made)
        return FAILURE("out of memory");
    if (!decode(bytes, count, made, room)) {
        free(made);
        return false;
    }
    *text = made;
    return true;
}

bool text_file_read(const char *path, unsigned most_mebibytes, char **text)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return FAILURE("%s", strerror(errno));
    const size_t most = (size_t)most_mebibytes << 20;
    char *bytes = malloc(most + 1);
    size_t count = bytes ? fread(bytes, 1, most + 1, stream) : 0;
    bool done = ((bytes && !ferror(stream)) || FAILURE("%s", strerror(errno))) &&
                (count <= most ||
                 FAILURE("it is larger than %u MiB, the limit for such a file", most_mebibytes)) &&
                make_text(bytes, count, text);
    free(bytes);
    fclose(stream);
    return done;
}

char *text_take_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    if (!*line)
        return NULL;
    *rest = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    *end = 0;
    return line;
}
