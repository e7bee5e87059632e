#include "ptx/demangle.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_STATIC_SUPCXX

/* What __cxa_demangle is built on. A short symbol can stand for gigabytes of text, and this form
 * can be stopped; it allocates nothing, so jumping out of it is safe. */
int __gcclibcxx_demangle_callback(const char *symbol,
                                  void (*take)(const char *text, size_t length, void *user),
                                  void *user);

typedef struct collector {
    demangled *name;
    jmp_buf too_long;
} collector;

static void collect(const char *text, size_t length, void *user)
{
    collector *out = user;
    demangled *name = out->name;
    if (length >= sizeof name->text - name->length)
        longjmp(out->too_long, 1);
    memcpy(name->text + name->length, text, length);
    name->length += length;
    name->text[name->length] = '\0';
}

static bool expand(const char *symbol, demangled *name)
{
    collector out = {.name = name};
    if (setjmp(out.too_long))
        return false;
    return __gcclibcxx_demangle_callback(symbol, collect, &out) == 0;
}

#else

char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

static bool expand(const char *symbol, demangled *name)
{
    char *text = __cxa_demangle(symbol, NULL, NULL, NULL);
    bool fits = text && snprintf(name->text, sizeof name->text, "%s", text) < DEMANGLED_BYTES;
    free(text);
    return fits;
}

#endif

const char *skip_static_prefix(const char *symbol)
{
    static const char prefix[] = "__nv_static_";
    if (strncmp(symbol, prefix, strlen(prefix)) != 0)
        return symbol;
    char *rest = NULL;
    unsigned long length = strtoul(symbol + strlen(prefix), &rest, 10);
    return strlen(rest) > 2 && length < strlen(rest) - 2 ? rest + length + 2 : symbol;
}

static void remove_namespaces(char *text, const char *start)
{
    for (char *found = strstr(text, start); found; found = strstr(found, start)) {
        const char *end = strstr(found, "::");
        if (!end)
            return;
        memmove(found, end + 2, strlen(end + 2) + 1);
    }
}

void demangle(const char *symbol, demangled *name)
{
    symbol = skip_static_prefix(symbol);
    name->length = 0;
    name->text[0] = '\0';
    bool is_mangled = strncmp(symbol, "_Z", 2) == 0 && strlen(symbol) < DEMANGLED_BYTES;
    if (!is_mangled || !expand(symbol, name))
        snprintf(name->text, sizeof name->text, "%s", symbol);
    remove_namespaces(name->text, "(anonymous namespace)");
    remove_namespaces(name->text, "_INTERNAL_");
    name->length = strlen(name->text);
}
