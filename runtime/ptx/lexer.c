#include "ptx/lexer.h"

#include "base/error.h"
#include "ptx/module.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* <ctype.h> would follow the program's locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$';
}

static unsigned digit_value(char c)
{
    if (is_digit(c))
        return (unsigned)(c - '0');
    int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : 16;
}

void lexer_fail(lexer *in, cleave_status status, uint32_t line, const char *format, ...)
{
    if (in->status == CLEAVE_OK) {
        char sentence[512];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(sentence, sizeof sentence, format, arguments);
        va_end(arguments);
        in->status = FAIL(status, "%s:%u: %s", in->label, line, sentence);
    }
    in->cursor = in->end;
    in->next = (token){.kind = TOKEN_END, .text = in->end, .line = line};
}

void lexer_fail_expecting(lexer *in, const char *what)
{
    token found = in->next;
    if (found.kind == TOKEN_END)
        lexer_fail(in, CLEAVE_ERROR_COMPILE, found.line, "the text is cut short: expected %s",
                   what);
    else
        lexer_fail(in, CLEAVE_ERROR_COMPILE, found.line, "expected %s, but found '%s%.*s'", what,
                   found.kind == TOKEN_DOTTED ? "." : "", TOKEN_TEXT(found));
}

static void skip_block_comment(lexer *in)
{
    uint32_t first_line = in->line;
    for (const char *c = in->cursor + 2; c < in->end; c++) {
        in->line += *c == '\n';
        if (c[0] == '*' && c[1] == '/') {
            in->cursor = c + 2;
            return;
        }
    }
    lexer_fail(in, CLEAVE_ERROR_COMPILE, first_line, "the text is cut short inside a comment");
}

static void skip_space(lexer *in)
{
    for (;;) {
        const char *c = in->cursor;
        if (*c == ' ' || (*c >= '\t' && *c <= '\r')) {
            in->line += *c == '\n';
            in->cursor++;
        } else if (c[0] == '/' && c[1] == '/') {
            in->cursor = strchrnul(c, '\n');
        } else if (c[0] == '/' && c[1] == '*') {
            skip_block_comment(in);
        } else {
            return;
        }
    }
}

/* Each scanner returns the end of its token, or NULL if it is malformed. */

static const char *scan_digits(const char *c, unsigned base, uint64_t *value)
{
    const char *first = c;
    for (; digit_value(*c) < base; c++)
        if (__builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit_value(*c), value))
            return NULL;
    return c == first ? NULL : c;
}

static const char *scan_decimal_float(const char *c, token *number)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    char *end = NULL;
    double value = strtod_l(c, &end, plain);
    freelocale(plain);
    number->kind = TOKEN_FLOAT64;
    memcpy(&number->value, &value, sizeof value);
    return end;
}

static const char *scan_number(const char *c, token *number)
{
    int prefix = c[0] == '0' ? c[1] | 0x20 : 0;
    if (prefix == 'f' || prefix == 'd') {
        number->kind = prefix == 'f' ? TOKEN_FLOAT32 : TOKEN_FLOAT64;
        const char *end = scan_digits(c + 2, 16, &number->value);
        return end && end - c == (prefix == 'f' ? 10 : 18) ? end : NULL;
    }
    char after_digits = c[strspn(c, "0123456789")];
    if (after_digits == '.' || (after_digits | 0x20) == 'e')
        return scan_decimal_float(c, number);

    number->kind = TOKEN_INTEGER;
    const char *end = prefix == 'x'   ? scan_digits(c + 2, 16, &number->value)
                      : prefix == 'b' ? scan_digits(c + 2, 2, &number->value)
                                      : scan_digits(c, c[0] == '0' ? 8 : 10, &number->value);
    return end && *end == 'U' ? end + 1 : end;
}

static const char *scan_name(const char *c, bool with_colons)
{
    for (;;) {
        if (is_name_character(*c))
            c++;
        else if (with_colons && c[0] == ':' && c[1] == ':')
            c += 2;
        else
            return c;
    }
}

static const char *scan_string(const char *c)
{
    for (; *c != '"'; c++) {
        c += *c == '\\';
        if (*c == '\n' || *c == '\0')
            return NULL;
    }
    return c;
}

static void advance(lexer *in)
{
    in->previous_end = in->cursor;
    skip_space(in);
    const char *c = in->cursor;
    const char *end = c;
    token next = {.text = c, .line = in->line};
    const char *fault = NULL;

    if (c == in->end) {
        next.kind = TOKEN_END;
    } else if (is_digit(*c)) {
        end = scan_number(c, &next);
        if (!end || is_name_character(*end))
            fault = "a number is malformed or does not fit in 64 bits";
    } else if (is_name_character(*c) || (*c == '%' && is_name_character(c[1]))) {
        next.kind = TOKEN_NAME;
        end = scan_name(c + 1, false);
    } else if (*c == '.' && is_name_character(c[1])) {
        next.kind = TOKEN_DOTTED;
        end = scan_name(++next.text, true);
    } else if (*c == '"') {
        next.kind = TOKEN_STRING;
        end = scan_string(++next.text);
        fault = end ? NULL : "a string is cut short";
    } else if (*c && strchr(",;:{}[]()<>+-*/%!~&|^@=", *c)) {
        next.kind = TOKEN_MARK;
        end = c + 1;
    } else {
        lexer_fail(in, CLEAVE_ERROR_COMPILE, in->line, "the byte 0x%02x has no place in PTX",
                   (unsigned char)*c);
        return;
    }

    if (fault) {
        lexer_fail(in, CLEAVE_ERROR_COMPILE, in->line, "%s", fault);
    } else if (end - next.text > PTX_MAX_NAME_BYTES) {
        lexer_fail(in, CLEAVE_ERROR_LIMIT, in->line, "a word is longer than the limit of %d bytes",
                   PTX_MAX_NAME_BYTES);
    } else {
        next.length = (uint32_t)(end - next.text);
        in->cursor = end + (next.kind == TOKEN_STRING);
        in->next = next;
    }
}

void lexer_start(lexer *in, const char *text, size_t length, const char *label)
{
    *in = (lexer){.label = label, .start = text, .cursor = text, .end = text + length, .line = 1};
    advance(in);
}

token lexer_take(lexer *in)
{
    token taken = in->next;
    advance(in);
    return taken;
}

bool token_is(token item, token_kind kind, const char *text)
{
    return item.kind == kind && item.length == strlen(text) &&
           memcmp(item.text, text, item.length) == 0;
}

keyword token_keyword(token item)
{
    keyword word = {{0}};
    if (item.length < sizeof word.text)
        memcpy(word.text, item.text, item.length);
    return word;
}

bool lexer_accept(lexer *in, char mark)
{
    bool found = lexer_at(in, mark);
    if (found)
        advance(in);
    return found;
}

bool lexer_accept_dotted(lexer *in, const char *word)
{
    bool found = token_is(in->next, TOKEN_DOTTED, word);
    if (found)
        advance(in);
    return found;
}

void lexer_expect(lexer *in, char mark)
{
    if (!lexer_accept(in, mark))
        lexer_fail_expecting(in, (char[]){'\'', mark, '\'', '\0'});
}

token lexer_expect_kind(lexer *in, token_kind kind, const char *what)
{
    if (in->next.kind != kind)
        lexer_fail_expecting(in, what);
    return lexer_take(in);
}

uint32_t lexer_expect_u32(lexer *in, const char *what)
{
    if (in->next.value > UINT32_MAX)
        lexer_fail_expecting(in, what);
    return (uint32_t)lexer_expect_kind(in, TOKEN_INTEGER, what).value;
}

void lexer_skip_group(lexer *in, char open, char close)
{
    lexer_expect(in, open);
    size_t depth = 1;
    while (in->next.kind != TOKEN_END && !(depth == 1 && lexer_at(in, close))) {
        depth += lexer_at(in, open);
        depth -= lexer_at(in, close);
        advance(in);
    }
    lexer_expect(in, close);
}
