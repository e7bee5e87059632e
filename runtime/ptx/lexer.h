/* The tokens of PTX, with one of lookahead.
 *
 * The first failure is kept, and from then on every token is TOKEN_END. So the parser's loops end
 * by themselves, and it checks the status once. */
#ifndef PTX_LEXER_H
#define PTX_LEXER_H

#include <cleave/status.h>

typedef enum token_kind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_DOTTED, /* ".reg"; its text leaves out the dot */
    TOKEN_INTEGER,
    TOKEN_FLOAT32,
    TOKEN_FLOAT64,
    TOKEN_STRING, /* its text leaves out the quotes */
    TOKEN_MARK,   /* one character of punctuation */
} token_kind;

typedef struct token {
    token_kind kind;
    uint32_t length;
    const char *text;
    uint64_t value; /* a number's bits */
    uint32_t line;
} token;

typedef struct lexer {
    const char *label;
    const char *start, *cursor, *end; /* *end is a zero */
    const char *previous_end;         /* of the token before `next` */
    uint32_t line;
    token next;
    cleave_status status;
} lexer;

/* A short token's text, ended by a zero; empty if it is too long to be a keyword. */
typedef struct keyword {
    char text[48];
} keyword;

/* For printf's "%.*s", cut to a length that suits a message. */
#define TOKEN_TEXT(item) (int)((item).length < 80 ? (item).length : 80), (item).text

void lexer_start(lexer *in, const char *text, size_t length, const char *label);
token lexer_take(lexer *in);

void lexer_fail(lexer *in, cleave_status status, uint32_t line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Fails with "expected WHAT, but found ...". */
void lexer_fail_expecting(lexer *in, const char *what);

/* Each takes the next token only if it matches. */
bool lexer_accept(lexer *in, char mark);
bool lexer_accept_dotted(lexer *in, const char *word);

/* Each fails if the next token is something else. */
void lexer_expect(lexer *in, char mark);
token lexer_expect_kind(lexer *in, token_kind kind, const char *what);
uint32_t lexer_expect_u32(lexer *in, const char *what);

/* Skips from an opening mark past the closing one that matches it. */
void lexer_skip_group(lexer *in, char open, char close);

bool token_is(token item, token_kind kind, const char *text);
keyword token_keyword(token item);

static inline bool lexer_at(const lexer *in, char mark)
{
    return in->next.kind == TOKEN_MARK && in->next.text[0] == mark;
}

static inline uint32_t lexer_offset(const lexer *in, const char *place)
{
    return (uint32_t)(place - in->start);
}

#endif
