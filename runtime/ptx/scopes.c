/* Names in nested scopes. A table holds the innermost symbol of each name. */
#include "ptx/parser.h"

#include <string.h>

void scope_open(parser *p)
{
    if (!parser_may_nest(p, p->depth + 1))
        return;
    p->depth++;
    p->scopes[p->depth].first_symbol = p->open_symbols.count;
    p->scopes[p->depth].first_label_use = p->label_uses.count;
}

/* A label may come after its uses, so they wait for the end of its scope. */
static void resolve_labels(parser *p)
{
    size_t waiting = p->scopes[p->depth].first_label_use;
    for (size_t i = waiting; i < p->label_uses.count; i++) {
        ptx_operand *use = p->label_uses.items[i];
        const symbol *label = ptx_table_find(&p->names[NAMES_LABELS], use->name, strlen(use->name));
        if (label && label->depth == p->depth) {
            if (use->base == PTX_OPERAND_LABEL && label->meaning.kind != PTX_OPERAND_LABEL)
                PARSE_ERROR(p, (uint32_t)use->value, "'%.80s' is no place to branch to", use->name);
            *use = label->meaning;
        } else if (p->depth == 1) {
            PARSE_ERROR(p, (uint32_t)use->value, "'%.80s' is not declared", use->name);
            return;
        } else {
            p->label_uses.items[waiting++] = use;
        }
    }
    p->label_uses.count = waiting;
}

void scope_close(parser *p)
{
    if (!parser_ok(p))
        return;
    resolve_labels(p);
    while (p->open_symbols.count > p->scopes[p->depth].first_symbol) {
        symbol *closed = p->open_symbols.items[--p->open_symbols.count];
        closed->entry->value = closed->hidden;
    }
    p->depth--;
}

symbol *scope_declare(parser *p, name_class class, token name, ptx_operand meaning)
{
    ptx_table_entry *entry = ptx_table_enter(&p->names[class], &p->scratch, name.text, name.length);
    symbol *fresh = ARENA_NEW(&p->scratch, symbol, 1);
    if (!parser_ok(p) || !entry || !fresh)
        return NULL;
    symbol *hidden = entry->value;
    if (hidden && hidden->depth == p->depth) {
        PARSE_ERROR(p, name.line, "'%.*s' is declared twice", TOKEN_TEXT(name));
        return NULL;
    }
    *fresh = (symbol){
        .meaning = meaning, .width = 1, .depth = p->depth, .entry = entry, .hidden = hidden};
    entry->value = fresh;
    ARENA_PUSH(&p->scratch, &p->open_symbols, fresh);
    return fresh;
}

static const symbol *find_numbered(const parser *p, token name, uint32_t *number)
{
    enum {
        MOST_DIGITS = 9
    };
    uint32_t scale = 1;
    *number = 0;
    /* The stem may end in a digit itself, so each split is tried. */
    for (uint32_t digits = 1; digits < name.length && digits <= MOST_DIGITS; digits++) {
        char digit = name.text[name.length - digits];
        if (digit < '0' || digit > '9')
            break;
        *number += scale * (uint32_t)(digit - '0');
        scale *= 10;
        const symbol *range =
            ptx_table_find(&p->names[NAMES_NUMBERED], name.text, name.length - digits);
        for (; range; range = range->hidden)
            if (*number < range->count)
                return range;
    }
    return NULL;
}

bool scope_find(const parser *p, token name, ptx_operand *meaning, uint32_t *width)
{
    uint32_t number = 0;
    const symbol *found = find_numbered(p, name, &number);
    const symbol *plain = ptx_table_find(&p->names[NAMES_PLAIN], name.text, name.length);
    if (plain && (!found || plain->depth >= found->depth)) {
        found = plain;
        number = 0;
    }
    if (!found)
        return false;
    *meaning = found->meaning;
    meaning->index += number * found->width;
    *width = found->width;
    return true;
}
