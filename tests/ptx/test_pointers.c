#include "modules.h"

#include "ptx/names.h"
#include "ptx/pointers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A mask has a 1 for each word in it. An outcome has a character for each word:
 *   .  a number          -  relocated, with no access     r, w, x  read, written, both
 *   a  atomic            *  any other mix                 H  an address outside the mask
 *   ?  may be one
 * and then the pairs, "leaks" and "follows". */
typedef struct expected {
    const char *kernel; /* or, for a hand-written one, its body */
    const char *mask;
    const char *outcome;
} expected;

static ptx_pointers *analyse(const ptx_module *module, const char *kernel, const char *words)
{
    uint64_t mask = 0;
    for (size_t i = 0; words[i]; i++)
        mask |= (uint64_t)(words[i] == '1') << i;
    ptx_pointers *pointers = NULL;
    assert_int_equal(ptx_pointers_analyse(module, function_named(module, kernel), &mask, &pointers),
                     CLEAVE_OK);
    return pointers;
}

static void check(const ptx_module *module, const char *kernel, const expected *wanted)
{
    ptx_pointers *pointers = analyse(module, kernel, wanted->mask);
    char outcome[128] = "";
    FILE *out = fmemopen(outcome, sizeof outcome, "w");
    assert_non_null(out);
    for (uint32_t i = 0; i < pointers->word_count; i++) {
        ptx_word_use use = pointers->words[i];
        int outside = use.is_address ? 'H' : use.may_be_address ? '?' : '.';
        fputc(use.relocate ? "-rwxa***"[use.access] : outside, out);
    }
    for (uint32_t i = 0; i < pointers->pair_count; i++) {
        ptx_word_pair pair = pointers->pairs[i];
        fprintf(out, " %u%c%u", pair.first, pair.equality_only ? '=' : '<', pair.second);
    }
    fputs(pointers->leaks_pointer ? " leaks" : "", out);
    fputs(pointers->follows_unknown_pointer ? " follows" : "", out);
    fclose(out);
    if (strcmp(outcome, wanted->outcome) != 0)
        fail_msg("%s, sm_%u%s: '%s' instead of '%s'", wanted->kernel, module->target,
                 module->is_debug ? " -G" : "", outcome, wanted->outcome);
    ptx_pointers_destroy(pointers);
}

static void check_compiled(const expected *cases, size_t count)
{
    static const char *const builds[] = {"pointers.oldest", "pointers.lineinfo", "pointers.debug"};
    for (size_t b = 0; b < COUNT_OF(builds); b++) {
        ptx_module *module = parse_compiled(builds[b]);
        for (size_t i = 0; i < count; i++)
            check(module, cases[i].kernel, &cases[i]);
        ptx_module_destroy(module);
    }
}

static void ordinary_kernels_come_out_exact(void **state)
{
    (void)state;
    static const expected cases[] = {
        {"plain", "11111", "rwxa."},
        {"seeded", "11", ".w"},
        {"pitched", "1001", "r..w"},
        {"pitched", "1011", "r..w"},
        {"gather", "111", "rrw"},
        {"optional", "11", "rw"},
        {"ping_pong", "110", "xx."},
        {"chosen", "1110", "rrw."},
        {"until_end", "11", "w- 0<1"},
        {"until_equal", "111", "r-w 0=1"},
        {"length", "11", "w- 0<1"},
        {"in_place", "11", "rw 0=1"},
        {"aligned", "11", "rw"},
        {"through_calls", "11", "rw"},
        {"recursive", "110", "rw."},
        {"captured", "110", "rw."},
        {"shared_or_global", "110", "rw."},
        {"printing", "110", "rr."},
        {"views", "1010", "r.w."},
        {"views", "1111", "r.w."},
        {"weights_in_struct", "1100000", "rw....."},
        {"counted_from_one", "1100000", "rw....."},
        {"strided", "100000", "w....."},
        {"pointers_in_struct", "1110", "www?"},
        {"builds_table", "11", "w."},
    };
    check_compiled(cases, COUNT_OF(cases));
}

static void addresses_outside_the_mask_are_reported(void **state)
{
    (void)state;
    static const expected cases[] = {
        {"plain", "00000", "HHHH."},
        {"optional", "01", "Hw"},
        {"chosen", "1010", "rHw."},
        {"views", "0010", "H.w."},
        {"pointers_in_struct", "0110", "?ww?"},
    };
    check_compiled(cases, COUNT_OF(cases));
}

static void leaks_are_found(void **state)
{
    (void)state;
    static const expected cases[] = {
        {"stores_pointer", "11", "ww leaks"},      {"stores_variable_address", "1", "w leaks"},
        {"hashes_pointer", "1", "w leaks"},        {"hashes_indexed_pointer", "0110", "?ww? leaks"},
        {"copies_struct", "11101", ".w..w leaks"}, {"ninth_bit", "1", "w leaks"},
        {"prints_pointer", "1", "w leaks"},        {"compares_with_loaded", "11", "rw leaks"},
        {"until_end", "10", "w. leaks"},           {"rebases", "111", "--w 0<1"},
    };
    check_compiled(cases, COUNT_OF(cases));
}

static void pointers_from_memory_are_found(void **state)
{
    (void)state;
    static const char *const builds[] = {"pointers.oldest", "pointers.lineinfo", "pointers.debug"};
    static const char *const cases[][2] = {
        {"follows_table", "10"},        {"follows_halves", "10"},  {"follows_either", "110"},
        {"follows_local_table", "110"}, {"shuffles_pointer", "1"},
    };
    for (size_t b = 0; b < COUNT_OF(builds); b++) {
        ptx_module *module = parse_compiled(builds[b]);
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            ptx_pointers *pointers = analyse(module, cases[i][0], cases[i][1]);
            assert_true(pointers->follows_unknown_pointer);
            assert_contains(pointers->reason, b ? "numbers (pointers.cu:" : "loaded from memory");
            ptx_pointers_destroy(pointers);
        }
        ptx_module_destroy(module);
    }
}

static void variables_get_their_accesses(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        unsigned access;
    } cases[] = {
        {"coefficients", PTX_READS}, {"calls", PTX_ATOMIC}, {"last", PTX_WRITES}, {"untouched", 0}};
    static const char *const builds[] = {"pointers.oldest", "pointers.debug"};
    for (size_t b = 0; b < COUNT_OF(builds); b++) {
        ptx_module *module = parse_compiled(builds[b]);
        ptx_pointers *pointers = analyse(module, "variables", "1");
        assert_string_equal(pointers->reason, "");
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            const ptx_variable *variable = NULL;
            assert_int_equal(ptx_find_variable(module, cases[i].name, &variable), CLEAVE_OK);
            assert_int_equal(pointers->variable_access[variable - module->variables],
                             cases[i].access);
        }
        ptx_pointers_destroy(pointers);
        ptx_module_destroy(module);
    }
}

static void hand_written_forms_are_followed(void **state)
{
    (void)state;
    static const expected cases[] = {
        {"call (c), same, (b); st.u32 [c], 0;", "11", ".w"},
        {"cp.async.cg.shared.global [r], [b], 16;", "11", ".r"},
        {"prefetch.global.L2 [a];", "11", "-."},
        {"wmma.store.d.sync.aligned.row.m8n8k32.s32 [a], {r, r};", "11", "w."},
        {"min.u64 c, a, b; ld.u32 r, [c];", "11", "rr 0<1"},
        {"not.b64 c, a; add.s64 d, c, b; st.u64 [a], d;", "11", "w- 0<1"},
        {"st.local.v2.u64 [l], {a, b}; ld.local.u64 c, [l + 8]; st.u32 [c], 0;", "11", ".w"},
        {"st.local.u64 [l], a; ld.local.u32 r, [l + 4]; st.u32 [a], r;", "11", "w. leaks"},
        {"ld.param.u8 r, [p]; st.u32 [a], r;", "11", "w."},
        {"ld.param.u32 r, [p]; st.u32 [a], r;", "11", "w. leaks"},
        {"mov.b64 {r, s}, a; mov.b64 c, {r, s}; st.u32 [c], 0;", "11", ".. follows"},
        {"cvt.u32.u64 r, a; cvt.u32.u64 s, b; setp.lt.u32 t, r, s; @t st.u32 [a], 0;", "11",
         "w. leaks"},
        {"ld.u64 c, [b]; sub.s64 d, a, c; setp.gt.s64 t, d, 0; @t st.u32 [a], 0;", "11",
         "wr leaks"},
        {"and.b64 c, a, -512; st.u32 [c], 0;", "11", ".. follows"},
        {"st.u32 [0x7f0000000000], 0;", "11", ".. follows"},
        {"st.shared.u64 [r], a; st.u32 [a], 0;", "11", "w. leaks"},
        {"atom.exch.b64 c, [a], a;", "11", "a. leaks"},
        {"teleport.u32 r, [b];", "11", ".* follows"},
        {"mov.u64 c, same; call (d), c, (a), any; st.u32 [d], 0;", "11", "w."},
        {"call (c), b, (a), any;", "10", ".. follows"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = repeat_text(
            HEADER ".func (.reg .u64 y) same(.reg .u64 x) { mov.u64 y, x; }"
                   ".entry k(.param .u64 p, .param .u64 q) { .reg .u64 a, b, c, d; .reg .u32 r, s;"
                   ".reg .pred t; .local .align 16 .b8 l[16]; any: .callprototype _ ();"
                   "ld.param.u64 a, [p]; ld.param.u64 b, [q];",
            cases[i].kernel, 1, "}");
        ptx_module *module = parse_text(text);
        check(module, "k", &cases[i]);
        ptx_module_destroy(module);
        free(text);
    }
}

static void a_vast_tree_of_calls_is_still_followed(void **state)
{
    (void)state;
    char *text = repeat_text(HEADER ".func f0(.reg .u64 x) { st.u32 [x], 0; }",
                             ".func f?(.reg .u64 x) { call f#, (x); call f#, (x); }", 40,
                             ".entry k(.param .u64 p) { .reg .u64 a; ld.param.u64 a, [p];"
                             "st.u32 [a], 0; call f40, (0); }");
    ptx_module *module = parse_text(text);
    check(module, "k", &(expected){"tree", "1", "w"});
    ptx_module_destroy(module);
    free(text);
}

static void a_spent_budget_gives_the_safe_answer(void **state)
{
    (void)state;
    /* The pointer moves one register on for each pass over the kernel. */
    char *text =
        repeat_text(HEADER ".entry k(.param .u64 p, .param .u64 q) { .reg .u64 r<20001>;",
                    "mov.u64 r#, r?;", 20000, "ld.param.u64 r20000, [p]; st.u8 [r0], 0; }");
    ptx_module *module = parse_text(text);
    check(module, "k", &(expected){"chain", "10", "*? leaks follows"});
    ptx_module_destroy(module);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_kernels_come_out_exact),
        cmocka_unit_test(addresses_outside_the_mask_are_reported),
        cmocka_unit_test(leaks_are_found),
        cmocka_unit_test(pointers_from_memory_are_found),
        cmocka_unit_test(variables_get_their_accesses),
        cmocka_unit_test(hand_written_forms_are_followed),
        cmocka_unit_test(a_vast_tree_of_calls_is_still_followed),
        cmocka_unit_test(a_spent_budget_gives_the_safe_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
