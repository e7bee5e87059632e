#include "ptx/parser.h"

#include "base/error.h"

bool parser_ok(parser *p)
{
    if (p->in.status == CLEAVE_OK && (p->memory->failed || p->scratch.failed))
        PARSE_LIMIT(p, "the parsed module needs more memory than the host has, or the limit of %s",
                    bytes_in_words(PTX_MAX_PARSED_BYTES).text);
    return p->in.status == CLEAVE_OK;
}

bool parser_may_nest(parser *p, uint32_t depth)
{
    if (depth > PTX_MAX_NESTING)
        PARSE_LIMIT(p, "the text is nested more deeply than the limit of %d", PTX_MAX_NESTING);
    return depth <= PTX_MAX_NESTING;
}
