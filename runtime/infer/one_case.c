#include "infer/one_case.h"

#include <string.h>

enum {
    PRODUCT_DEPTH = 4,
    /* A case that has been begun may be finished, though the work is spent. */
    MOST_OVERDRAFT = 8000,
};

static interval range_in_piece(const case_work *job, const symbol *name, int depth);

static interval sum_in_piece(const case_work *job, const sum *value, int depth)
{
    interval range = {value->constant, value->constant};
    for (uint32_t i = 0; i < value->count; i++)
        interval_add(&range, value->terms[i].factor,
                     range_in_piece(job, value->terms[i].symbol, depth));
    return range;
}

static interval range_in_piece(const case_work *job, const symbol *name, int depth)
{
    interval range = name->range;
    if (name->id < INDEX_SYMBOLS)
        return job->indices[name->id];
    if (depth && name->kind == SYMBOL_QUOTIENT)
        range = interval_floor(sum_in_piece(job, name->left, depth - 1), name->divisor);
    if (depth && name->kind == SYMBOL_PRODUCT)
        interval_multiply(sum_in_piece(job, name->left, depth - 1),
                          sum_in_piece(job, name->right, depth - 1), &range);
    return range;
}

static uint32_t find_column(const one_case *now, const symbol *name)
{
    for (uint32_t column = 0; column < now->system.column_count; column++)
        if (now->names[column] == name)
            return column;
    return NO_COLUMN;
}

static const sum *picked_value(const one_case *now, const symbol *name)
{
    for (const pick *each = now->picks; each && name->kind == SYMBOL_CHOICE; each = each->next)
        if (each->choice == name)
            return each->value;
    return NULL;
}

static uint32_t add_column(case_work *job, one_case *now, const symbol *name)
{
    uint32_t column = find_column(now, NULL);
    if (column == NO_COLUMN && now->system.column_count == MOST_COLUMNS)
        return NO_COLUMN;
    if (column == NO_COLUMN)
        column = now->system.column_count++;
    now->names[column] = name;
    now->system.columns[column] = range_in_piece(job, name, PRODUCT_DEPTH);
    row remainder;
    row_begin(&remainder, (interval){0, name->divisor - 1});
    row_set(&remainder, column, -name->divisor);
    if (name->kind == SYMBOL_QUOTIENT && case_add_sum(job, now, &remainder, 1, name->left))
        system_add_row(&now->system, &remainder);
    return column;
}

bool case_add_sum(case_work *job, one_case *now, row *total, wide factor, const sum *value)
{
    wide product = 0;
    for (uint32_t i = 0; i < value->count; i++) {
        const symbol *name = value->terms[i].symbol;
        const sum *picked = picked_value(now, name);
        if (!wide_multiply(factor, value->terms[i].factor, &product) ||
            (picked && --job->left < -MOST_OVERDRAFT) ||
            (picked && !case_add_sum(job, now, total, product, picked)))
            return false;
        if (picked)
            continue;
        uint32_t column = find_column(now, name);
        if (column == NO_COLUMN && (column = add_column(job, now, name)) == NO_COLUMN)
            return false;
        row_set(total, column, row_factor(total, column) + product);
        if (!wide_is_usable(total->factors[column]))
            return false;
    }
    if (!wide_multiply(factor, value->constant, &product))
        return false;
    total->constant += product;
    return wide_is_usable(total->constant);
}

/* An atom as the system sees it, without adding to the system. */
typedef struct sighting {
    row known;
    interval rest;
    bool has_other_data;
    int symbols_left;
} sighting;

static bool is_other_data(const one_case *now, const symbol *name, int depth)
{
    if (!name->from.is_data || find_column(now, name) != NO_COLUMN || picked_value(now, name))
        return false;
    for (uint32_t i = 0; depth && name->kind == SYMBOL_QUOTIENT && i < name->left->count; i++)
        if (is_other_data(now, name->left->terms[i].symbol, depth - 1))
            return true;
    return name->kind != SYMBOL_QUOTIENT;
}

static bool sight(const case_work *job, const one_case *now, sighting *seen, wide factor,
                  const sum *value)
{
    for (uint32_t i = 0; i < value->count; i++) {
        const symbol *name = value->terms[i].symbol;
        const sum *picked = picked_value(now, name);
        uint32_t column = picked ? NO_COLUMN : find_column(now, name);
        wide product = 0;
        if (--seen->symbols_left < 0 || !wide_multiply(factor, value->terms[i].factor, &product))
            return false;
        if (column != NO_COLUMN)
            row_set(&seen->known, column, row_factor(&seen->known, column) + product);
        else if (picked ? !sight(job, now, seen, product, picked)
                        : !interval_add(&seen->rest, product, range_in_piece(job, name, 1)))
            return false;
        seen->has_other_data = seen->has_other_data || is_other_data(now, name, 2);
    }
    return interval_add(&seen->rest, factor, (interval){value->constant, value->constant});
}

/* This and add_atom stay apart, so that the recursions over formulas have small frames. */
__attribute__((noinline)) static answer judge_atom(const case_work *job, const one_case *now,
                                                   const sum *atom)
{
    sighting seen;
    row_begin(&seen.known, (interval){0, 0});
    seen.rest = seen.known.bounds;
    seen.has_other_data = false;
    seen.symbols_left = 48;
    interval range;
    if (!sight(job, now, &seen, 1, atom) || !system_range(&now->system, &seen.known, &range))
        return IS_UP_TO_DATA;
    if (range.low + seen.rest.low >= 0 || range.high + seen.rest.high < 0)
        return range.low + seen.rest.low >= 0 ? IS_TRUE : IS_FALSE;
    return seen.has_other_data ? IS_UP_TO_DATA : IS_OPEN;
}

answer case_judge(const case_work *job, const one_case *now, const formula *test)
{
    if (test->kind == FORMULA_AND || test->kind == FORMULA_OR) {
        bool is_and = test->kind == FORMULA_AND;
        answer left = case_judge(job, now, test->left);
        answer right =
            left == (is_and ? IS_FALSE : IS_TRUE) ? left : case_judge(job, now, test->right);
        return (left < right) == is_and ? left : right;
    }
    if (!test->atom)
        return test == &ALWAYS ? IS_TRUE : test == &NEVER ? IS_FALSE : IS_UP_TO_DATA;
    return judge_atom(job, now, test->atom);
}

void case_leave_open(case_work *job, one_case *now, const formula *test)
{
    const open_test *longer =
        arena_copy(job->memory, &(open_test){test, now->open}, 1, sizeof *longer);
    now->open = longer ? longer : now->open;
}

__attribute__((noinline)) static bool add_atom(case_work *job, one_case *now, const sum *atom)
{
    if (now->system.row_count > MOST_ROWS - 8 && !system_tighten(&now->system))
        return false;
    row bound;
    row_begin(&bound, (interval){0, WIDE_LIMIT});
    if (case_add_sum(job, now, &bound, 1, atom))
        system_add_row(&now->system, &bound);
    return true;
}

/* Returns false if the case is impossible. Sets *added if the system gained a row. */
static bool assume(case_work *job, one_case *now, const formula *test, bool *added)
{
    if (test->kind == FORMULA_AND)
        return assume(job, now, test->left, added) && assume(job, now, test->right, added);
    job->left -= test->size / 8;
    answer left = case_judge(job, now, test->kind == FORMULA_OR ? test->left : test);
    answer right =
        test->kind == FORMULA_OR && left != IS_TRUE ? case_judge(job, now, test->right) : left;
    if (left == IS_TRUE || right == IS_TRUE || (left == IS_FALSE && right == IS_FALSE))
        return left == IS_TRUE || right == IS_TRUE;
    if (left == IS_FALSE || right == IS_FALSE)
        return assume(job, now, left == IS_FALSE ? test->right : test->left, added);
    if (test->kind == FORMULA_OR || left == IS_UP_TO_DATA) {
        case_leave_open(job, now, test);
        return true;
    }
    *added = true;
    return add_atom(job, now, test->atom);
}

bool case_settle(case_work *job, one_case *now)
{
    for (bool added = true; added;) {
        added = false;
        if (!system_tighten(&now->system))
            return false;
        const open_test *each = now->open;
        for (now->open = NULL; each; each = each->next)
            if (!assume(job, now, each->test, &added))
                return false;
    }
    return true;
}

void case_copy(one_case *to, const one_case *from)
{
    memcpy(to, from, offsetof(one_case, system));
    system_copy(&to->system, &from->system);
    to->depth++;
}
