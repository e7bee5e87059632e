/* Strings and lists of strings in an arena. Once the arena has failed, the strings are empty. */
#ifndef COMPILE_TEXT_H
#define COMPILE_TEXT_H

#include "base/arena.h"

typedef ARENA_LIST(const char *) text_list;

const char *text_format(arena *memory, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
const char *text_slice(arena *memory, const char *text, size_t length);

void text_push(arena *memory, text_list *list, const char *text);
void text_push_all(arena *memory, text_list *list, const text_list *more);
/* Appends the parts of a list such as PATH, but for the empty ones. `text` may be NULL. */
void text_push_parts(arena *memory, text_list *list, const char *text, const char *separators);

bool text_starts_with(const char *text, const char *start);

#endif
