/* Real mnemonics with random types and operands. The parser checks neither, so the interpreter
 * must refuse them, fault or run; under the sanitizers this also shows that the host is unharmed.
 */
#include "base/error.h"
#include "base/numbers.h"
#include "conformance/suite.h"
#include "snippet.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

enum {
    TRIALS = 30000
};

static const char declarations[] =
    ".shared .align 16 .b8 tile[64]; .extern .shared .b8 dynamic[]; .global .u32 total;"
    ".const .u64 table[2] = {1, 2}; .extern .func (.param .b32 n) vprintf(.param .b64 f, .param "
    ".b64 a);"
    ".func (.param .b8 out[3]) echo(.param .b64 in) { st.param.b8 [out], 1; }";

static const char prologue[] =
    ".local .align 16 .b8 mine[32]; .param .b8 argument[5]; .reg .b128 %wide;"
    "mov.u32 %r0, -1; mul.lo.u32 %r1, %thread, 0x9e3779b9; mov.u32 %r2, tile;"
    "cvta.local.u64 %d0, mine; cvta.shared.u64 %d1, tile; mov.u64 %d2, echo;"
    "setp.lt.s32 %p0, %r1, 0;";

static const char *const registers[] = {"%r0", "%r1", "%r2",  "%d0",     "%d1",
                                        "%d2", "%p0", "%own", "%thread", "%wide"};
static const char *const addresses[] = {
    "[%own]",    "[%buffer+4088]", "[%r2+48]",   "[%d0]",   "[%d1+8]", "[tile]", "[dynamic]",
    "[mine+24]", "[buffer]",       "[argument]", "[total]", "[table]", "[%r1]",  "[8]"};
static const char *const others[] = {"0",       "-1",         "16",          "0x8000000000000000",
                                     "1e300",   "_",          "!%p0",        "%p0|%p1",
                                     "{%r0}",   "{%r0, %r1}", "{%r0, _, 1}", "{%d0, %d1, %r1, %r2}",
                                     "%tid",    "%laneid",    "%ntid.w",     "tile",
                                     "mine",    "argument",   "buffer",      "echo",
                                     "vprintf", "idle",       "end"};

static void write_mnemonic(test_rng *rng, const char *real, FILE *out)
{
    char copy[256], *rest = copy;
    snprintf(copy, sizeof copy, "%s", real);
    fputs(strsep(&rest, "."), out);
    for (const char *word; (word = strsep(&rest, "."));) {
        if (ptx_type_named(word) && test_random(rng) % 4 == 0)
            word =
                ptx_type_name((ptx_type)test_random_between(rng, PTX_TYPE_PRED, PTX_TYPE_E5M2X2));
        if (test_random(rng) % 16)
            fprintf(out, ".%s", word);
    }
}

static void write_operand(test_rng *rng, const ptx_operand *real, FILE *out)
{
    bool is_list = real->kind == PTX_OPERAND_LIST;
    if (test_random(rng) % 6 == 0 || real->kind == PTX_OPERAND_FUNCTION ||
        real->kind == PTX_OPERAND_LABEL) {
        fputs(TEST_PICK(rng, others), out);
    } else if (is_list || real->kind == PTX_OPERAND_VECTOR) {
        fputs(is_list ? "(" : "{", out);
        for (uint32_t i = 0; i < real->count; i++) {
            fputs(i ? ", " : "", out);
            write_operand(rng, &real->items[i], out);
        }
        fputs(is_list ? ")" : "}", out);
    } else {
        fputs(real->kind == PTX_OPERAND_ADDRESS ? TEST_PICK(rng, addresses)
                                                : TEST_PICK(rng, registers),
              out);
    }
}

typedef ARENA_LIST(const ptx_instruction *) instruction_list;

/* The caller frees the text. */
static char *write_body(test_rng *rng, const instruction_list *of_one_opcode)
{
    const ptx_instruction *real = of_one_opcode->items[test_random(rng) % of_one_opcode->count];
    char *body = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&body, &length);
    assert_non_null(out);
    fprintf(out, "%s %s", prologue, test_random(rng) % 4 ? "" : "@%p0 ");
    write_mnemonic(rng, real->mnemonic, out);
    for (unsigned i = 0; i < real->operand_count; i++) {
        fputs(i ? ", " : " ", out);
        write_operand(rng, &real->operands[i], out);
    }
    fputs("; end:", out);
    fclose(out);
    return body;
}

static void nonsense_is_refused_faults_or_runs(void **state)
{
    (void)state;
    suite s = {0};
    suite_add_forms(&s);
    ptx_module *forms;
    const char *text = s.modules.items->ptx;
    assert_int_equal(ptx_parse(text, strlen(text), "forms", &forms), CLEAVE_OK);
    instruction_list by_opcode[PTX_OP_XOR + 1] = {0};
    for (const ptx_function *f = forms->functions; f < forms->functions + forms->function_count;
         f++)
        for (uint32_t i = 0; i < f->instruction_count; i++)
            ARENA_PUSH(&s.memory, &by_opcode[f->instructions[i].opcode], &f->instructions[i]);

    test_rng rng = {1};
    unsigned outcomes[CLEAVE_ERROR_CALLBACK + 1] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        const instruction_list *chosen = &TEST_PICK(&rng, by_opcode);
        if (!chosen->count)
            continue;
        char *body = write_body(&rng, chosen);
        sandbox box;
        cleave_status status = snippet_try_open(declarations, body, &box);
        if (status == CLEAVE_OK)
            status = sandbox_run(&box, "test", (interpreter_launch){.block = {40}});
        if (status != CLEAVE_OK && status != CLEAVE_ERROR_COMPILE &&
            status != CLEAVE_ERROR_UNSUPPORTED && status != CLEAVE_ERROR_KERNEL)
            fail_msg("%s: %s", body, error_message());
        outcomes[status]++;
        sandbox_close(&box);
        free(body);
    }
    ptx_module_destroy(forms);
    suite_destroy(&s);
    assert_in_range(outcomes[CLEAVE_OK], TRIALS / 10, TRIALS);
    assert_in_range(outcomes[CLEAVE_ERROR_UNSUPPORTED], TRIALS / 10, TRIALS);
    assert_in_range(outcomes[CLEAVE_ERROR_KERNEL], TRIALS / 100, TRIALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(nonsense_is_refused_faults_or_runs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
