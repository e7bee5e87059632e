/* A kernel's printf. The host's formats each conversion, from a specification that is built here,
 * so that nothing of the kernel's reaches it unchecked. */
#include "base/error.h"
#include "base/numbers.h"
#include "interpreter/machine.h"

#include <stdlib.h>

enum {
    TEXT_BYTES = 16384, /* of a format, or of a string argument */
    WIDEST_FIELD = 4096,
};

typedef struct printer {
    warp *warp;
    const op *call;
    unsigned lane;
    uint64_t next_argument;
    int argument_count;
    FILE *line;
} printer;

typedef struct conversion {
    char flags[8];
    int width, precision;
    unsigned bits; /* of an integer */
    char letter;
} conversion;

static cleave_status take_argument(printer *p, uint32_t bytes, uint64_t *value)
{
    uint64_t address = (p->next_argument + bytes - 1) & ~(uint64_t)(bytes - 1);
    uint8_t *host;
    TRY(locate_access(p->warp, p->call, p->lane,
                      (memory_access){PTX_SPACE_GENERIC, address, bytes, INTERPRETER_READ}, NULL,
                      &host));
    *value = 0;
    memcpy(value, host, bytes);
    p->next_argument = address + bytes;
    p->argument_count++;
    return CLEAVE_OK;
}

static cleave_status take_number(printer *p, const char **format, int *number)
{
    int64_t value = 0;
    if (**format == '*') {
        uint64_t argument;
        TRY(take_argument(p, 4, &argument));
        value = (int32_t)argument;
        ++*format;
    } else {
        for (; **format >= '0' && **format <= '9'; ++*format)
            value = min_i64(10 * value + (**format - '0'), WIDEST_FIELD);
    }
    *number = (int)max_i64(-WIDEST_FIELD, min_i64(value, WIDEST_FIELD));
    return CLEAVE_OK;
}

/* Reads what follows a percent sign. */
static cleave_status take_conversion(printer *p, const char **format, conversion *c)
{
    *c = (conversion){.precision = -1, .bits = 32};
    for (size_t count = 0; **format && strchr("-+ #0", **format); ++*format)
        if (!strchr(c->flags, **format))
            c->flags[count++] = **format;
    TRY(take_number(p, format, &c->width));
    if (**format == '.') {
        ++*format;
        TRY(take_number(p, format, &c->precision));
    }
    for (; **format && strchr("hlzjt", **format); ++*format)
        c->bits = **format != 'h' ? 64 : c->bits == 16 ? 8 : 16;
    c->letter = **format;
    *format += c->letter != '\0';
    return CLEAVE_OK;
}

static cleave_status print_text(printer *p, const conversion *c, uint64_t value)
{
    char text[TEXT_BYTES] = "(null)";
    if (c->letter == 'c')
        snprintf(text, sizeof text, "%c", (char)value);
    else if (c->letter == 'p')
        snprintf(text, sizeof text, "%p", pointer_at(value));
    else if (value)
        TRY(library_read_text(p->warp, p->call, p->lane, value, text,
                              c->precision < 0 ? sizeof text : (size_t)c->precision + 1));
    fprintf(p->line, "%*s", strchr(c->flags, '-') ? -abs(c->width) : c->width, text);
    return CLEAVE_OK;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void print_number(const printer *p, const conversion *c, bool is_float, uint64_t value)
{
    char format[24];
    snprintf(format, sizeof format, "%%%s*.*%s%c", c->flags, is_float ? "" : "ll", c->letter);
    if (is_float)
        fprintf(p->line, format, c->width, c->precision, as_f64(value));
    else
        fprintf(p->line, format, c->width, c->precision,
                (unsigned long long)extend(value, c->bits, c->letter == 'd' || c->letter == 'i'));
}
#pragma GCC diagnostic pop

static cleave_status print_format(printer *p, const char *format)
{
    while (*format) {
        const char *start = format++;
        if (*start != '%') {
            fputc(*start, p->line);
            continue;
        }
        conversion c;
        TRY(take_conversion(p, &format, &c));
        if (!c.letter || !strchr("diouxXcspeEfFgGaA", c.letter)) {
            fwrite(start, 1, c.letter == '%' ? 1 : (size_t)(format - start), p->line);
            continue;
        }
        bool is_float = strchr("eEfFgGaA", c.letter);
        bool is_long = is_float || strchr("sp", c.letter) || (c.bits == 64 && c.letter != 'c');
        uint64_t value;
        TRY(take_argument(p, is_long ? 8 : 4, &value));
        if (strchr("csp", c.letter))
            TRY(print_text(p, &c, value));
        else
            print_number(p, &c, is_float, value);
    }
    return CLEAVE_OK;
}

/* Unlike the host's, it returns the number of arguments. */
cleave_status library_printf(warp *w, const op *o, unsigned lane, const uint64_t *arguments,
                             uint64_t *result)
{
    *result = UINT32_MAX;
    if (!arguments[0])
        return CLEAVE_OK;
    char format[TEXT_BYTES];
    TRY(library_read_text(w, o, lane, arguments[0], format, sizeof format));

    /* Written in one piece, so that launches on other host threads don't cut into it. */
    char *line = NULL;
    size_t length = 0;
    printer p = {w, o, lane, arguments[1], .line = open_memstream(&line, &length)};
    if (!p.line)
        return FAIL_NO_HOST_MEMORY();
    cleave_status status = print_format(&p, format);
    if (fclose(p.line) != 0 && status == CLEAVE_OK)
        status = FAIL_NO_HOST_MEMORY();
    FILE *output = w->machine->launch->output;
    if (status == CLEAVE_OK)
        fwrite(line, 1, length, output ? output : stdout);
    free(line);
    *result = (uint64_t)p.argument_count;
    return status;
}
