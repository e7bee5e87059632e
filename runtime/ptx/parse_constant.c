/* Constant expressions: C's arithmetic and bitwise operators on 64-bit integers. */
#include "ptx/parser.h"

typedef struct constant {
    ptx_operand_kind kind;
    uint64_t bits;
    bool is_unsigned;
} constant;

static constant parse_binary(parser *p, int least_precedence, uint32_t depth);

static constant integers_only(parser *p, constant value)
{
    if (value.kind != PTX_OPERAND_INTEGER)
        PARSE_ERROR(p, p->in.next.line, "expected an integer, but found a floating-point number");
    return value;
}

static constant negate(constant value)
{
    if (value.kind == PTX_OPERAND_INTEGER)
        value.bits = 0 - value.bits;
    else
        value.bits ^= (uint64_t)1 << (value.kind == PTX_OPERAND_FLOAT32 ? 31 : 63);
    return value;
}

static constant parse_literal(parser *p)
{
    token next = p->in.next;
    constant value = {.kind = PTX_OPERAND_INTEGER, .bits = next.value};
    if (next.kind == TOKEN_INTEGER)
        value.is_unsigned = next.value > INT64_MAX || next.text[next.length - 1] == 'U';
    else if (next.kind == TOKEN_FLOAT32)
        value.kind = PTX_OPERAND_FLOAT32;
    else if (next.kind == TOKEN_FLOAT64)
        value.kind = PTX_OPERAND_FLOAT64;
    else if (token_is(next, TOKEN_NAME, "WARP_SZ"))
        value.bits = 32;
    else
        lexer_fail_expecting(&p->in, "a value");
    lexer_take(&p->in);
    return value;
}

static constant parse_unary(parser *p, uint32_t depth)
{
    lexer *in = &p->in;
    if (!parser_may_nest(p, depth))
        return (constant){.kind = PTX_OPERAND_INTEGER};
    if (lexer_accept(in, '+'))
        return parse_unary(p, depth + 1);
    if (lexer_accept(in, '-'))
        return negate(parse_unary(p, depth + 1));
    if (lexer_accept(in, '~'))
        return (constant){PTX_OPERAND_INTEGER, ~integers_only(p, parse_unary(p, depth + 1)).bits,
                          true};
    if (lexer_accept(in, '!'))
        return (constant){PTX_OPERAND_INTEGER, !integers_only(p, parse_unary(p, depth + 1)).bits,
                          false};
    if (!lexer_accept(in, '('))
        return parse_literal(p);

    bool to_unsigned = lexer_accept_dotted(in, "u64");
    if (to_unsigned || lexer_accept_dotted(in, "s64")) {
        lexer_expect(in, ')');
        return (constant){PTX_OPERAND_INTEGER, integers_only(p, parse_unary(p, depth + 1)).bits,
                          to_unsigned};
    }
    constant value = parse_binary(p, 1, depth + 1);
    lexer_expect(in, ')');
    return value;
}

/* 0 if the token is no operator. */
static int precedence_of(token next)
{
    switch (next.kind == TOKEN_MARK ? next.text[0] : 0) {
    case '|':
        return 1;
    case '^':
        return 2;
    case '&':
        return 3;
    case '<':
    case '>':
        return next.text[1] == next.text[0] ? 4 : 0;
    case '+':
    case '-':
        return 5;
    case '*':
    case '/':
    case '%':
        return 6;
    default:
        return 0;
    }
}

static uint64_t apply(char mark, uint64_t a, uint64_t b, bool is_unsigned)
{
    switch (mark) {
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case '&':
        return a & b;
    case '<':
        return a << (b & 63);
    case '>':
        return is_unsigned ? a >> (b & 63) : (uint64_t)((int64_t)a >> (b & 63));
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '%':
        return b ? a % b : 0;
    default:
        if (is_unsigned || b == 0)
            return b ? a / b : 0;
        return b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
    }
}

static constant parse_binary(parser *p, int least_precedence, uint32_t depth)
{
    constant left = parse_unary(p, depth);
    for (;;) {
        int precedence = precedence_of(p->in.next);
        if (precedence < least_precedence)
            return left;
        token sign = lexer_take(&p->in);
        char mark = sign.text[0];
        bool is_shift = mark == '<' || mark == '>';
        if (is_shift)
            lexer_take(&p->in);
        constant right = integers_only(p, parse_binary(p, precedence + 1, depth));
        if ((mark == '/' || mark == '%') && right.bits == 0)
            PARSE_ERROR(p, sign.line, "a constant is divided by zero");
        left.is_unsigned |= right.is_unsigned && !is_shift;
        left.bits = apply(mark, integers_only(p, left).bits, right.bits, left.is_unsigned);
    }
}

ptx_operand parse_constant(parser *p)
{
    constant value = parse_binary(p, 1, 0);
    return (ptx_operand){.kind = value.kind, .value = value.bits};
}

uint64_t parse_integer(parser *p)
{
    return integers_only(p, parse_binary(p, 1, 0)).bits;
}

uint64_t parse_displacement(parser *p)
{
    return lexer_at(&p->in, '+') || lexer_at(&p->in, '-') ? parse_integer(p) : 0;
}
