#include "compile/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *text_format(arena *memory, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : ARENA_NEW(memory, char, (size_t)length + 1);
    if (!text)
        return "";
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

const char *text_slice(arena *memory, const char *text, size_t length)
{
    const char *copy = arena_text(memory, text, length);
    return copy ? copy : "";
}

void text_push(arena *memory, text_list *list, const char *text)
{
    ARENA_PUSH(memory, list, text);
}

void text_push_all(arena *memory, text_list *list, const text_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        text_push(memory, list, more->items[i]);
}

void text_push_parts(arena *memory, text_list *list, const char *text, const char *separators)
{
    while (text && *text) {
        size_t length = strcspn(text, separators);
        if (length)
            text_push(memory, list, text_slice(memory, text, length));
        text += length + (text[length] != 0);
    }
}

bool text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}
