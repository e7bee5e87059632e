#include "modules.h"

#include <stdlib.h>
#include <string.h>

static int parse_syntax(void **state)
{
    char *text = test_read_file(test_source_path("tests/ptx/kernels/syntax.ptx"), NULL);
    *state = parse_text(text);
    free(text);
    return 0;
}

static int destroy_syntax(void **state)
{
    ptx_module_destroy(*state);
    return 0;
}

static const ptx_instruction *find_instruction(const ptx_function *function, const char *mnemonic)
{
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (strcmp(function->instructions[i].mnemonic, mnemonic) == 0)
            return &function->instructions[i];
    fail_msg("%s has no %s", function->name, mnemonic);
    return function->instructions;
}

static void variables_have_sizes_and_initial_values(void **state)
{
    const ptx_module *module = *state;
    const ptx_variable *v = module->variables;
    assert_int_equal(module->version, 80);
    assert_int_equal(module->target, 90);
    assert_int_equal(module->variable_count, 7);

    assert_int_equal(v[0].initial_size, 24);
    assert_memory_equal(v[0].initial, ((uint32_t[]){1, 0, 0, 4, 5, 6}), 24);
    assert_int_equal(v[1].size, 12);
    assert_memory_equal(v[1].initial, ((float[]){0.5F, 1.5F, -2.5F}), 12);
    ptx_relocation whole = v[2].relocations[0];
    assert_true(whole.generic && whole.target == 0 && whole.addend == 4 && whole.size == 8);
    ptx_relocation byte = v[3].relocations[0];
    assert_true(byte.target == 1 && byte.size == 1 && byte.shift == 8);
    assert_memory_equal(v[3].initial, "\0\7", 2);
    assert_true(v[4].is_managed && v[4].alignment == 4);
    assert_memory_equal(v[4].initial, "\1\0\3\2", 4);
    assert_true(v[5].space == PTX_SPACE_CONST && v[5].size == 64 && v[5].initial_size == 0);
    assert_true(v[6].is_extern && v[6].size == 0 && v[6].alignment == 16);
}

static void functions_have_parameters_and_directives(void **state)
{
    const ptx_module *module = *state;
    const ptx_function *add_row = function_named(module, "add_row");
    assert_true(add_row->is_defined && !add_row->is_entry && add_row->signature_count == 2);
    assert_string_equal(add_row->params[0].name, "a");
    assert_int_equal(find_instruction(add_row, "add.u32")->operands[0].index,
                     add_row->results[0].register_index);
    assert_ptr_equal(&module->functions[function_named(module, "add_row_too")->alias_of], add_row);

    const ptx_function *forms = function_named(module, "forms");
    assert_true(forms->params[0].alignment == 8 && forms->params[0].space == PTX_SPACE_PARAM);
    assert_true(forms->params[1].offset == 8 && forms->param_bytes == 9);
    assert_memory_equal(forms->max_threads, ((uint32_t[]){64, 2, 1}), 12);
    assert_int_equal(forms->register_count, 24);
    assert_int_equal(forms->register_types[12], PTX_TYPE_U16);
    assert_int_equal(forms->instructions[0].source.line, 7);
    assert_string_equal(ptx_file_name(module, forms->instructions[0].source.file),
                        "/somewhere/main.cu");
}

static void inner_scopes_hide_outer_names(void **state)
{
    const ptx_function *forms = function_named(*state, "forms");
    const ptx_instruction *compare = find_instruction(forms, "setp.lt.u32");
    uint64_t at = (uint64_t)(compare - forms->instructions);
    assert_int_equal(compare[1].operands[0].index, 23);
    assert_int_equal(compare[2].operands[0].index, at + 2);
    assert_true(compare[2].guard_negated);
    assert_int_equal(compare[2].guard, compare->operands[0].items[0].index);
    assert_int_equal(compare[3].operands[0].index, 2);
    assert_int_equal(compare[4].operands[0].index, at + 6);
}

static void operands_of_every_kind_are_resolved(void **state)
{
    const ptx_module *module = *state;
    const ptx_function *forms = function_named(module, "forms");
    const ptx_operand *block = &forms->instructions[0].operands[1];
    assert_true(block->kind == PTX_OPERAND_VECTOR && block->count == 4);
    assert_true(block->items[2].index == PTX_SPECIAL_CTAID && block->items[2].component == 2);
    assert_int_equal(forms->instructions[2].operands[2].index,
                     forms->instructions[1].operands[0].items[1].index);
    assert_int_equal(find_instruction(forms, "setp.lt.u32")->operands[2].value, 32);
    assert_int_equal(find_instruction(forms, "call")[1].operand_count, 3);

    const ptx_function *tables = function_named(module, "tables");
    const ptx_operand *address = &tables->instructions[0].operands[1];
    assert_true(address->base == PTX_OPERAND_VARIABLE && address->value == 8);
    assert_string_equal(ptx_operand_variable(module, tables, address)->name, "tile");
    assert_string_equal(tables->instructions[1].operands[1].name, "b1");
    const ptx_operand *targets = &find_instruction(tables, "brx.idx")->operands[1];
    assert_true(targets->count == 2 && targets->items[0].index == 4 &&
                targets->items[1].index == 5);
}

static void mnemonics_are_taken_apart(void **state)
{
    (void)state;
    ptx_module *module = parse_text(
        "\xef\xbb\xbf.version 8.7\r\n.target sm_120a, debug\r\n.entry k()\r\n{\r\n.reg .f32 a, "
        "b;\r\n"
        "ld.global.nc.L1::evict_last.v2.f32 {a, _}, [16];\r\nteleport.far.s32 a, 0f3F800000;\r\n}");
    const ptx_instruction *load = module->functions[0].instructions;
    assert_true(module->target == 120 && module->is_debug);
    assert_true(load->opcode == PTX_OP_LD && load->space == PTX_SPACE_GLOBAL && load->line == 6);
    assert_true(load->vector_width == 2 && load->types[0] == PTX_TYPE_F32);
    assert_true(load->modifier_count == 2 && ptx_has_modifier(load, "L1::evict_last"));
    assert_int_equal(load->operands[0].items[1].kind, PTX_OPERAND_SINK);
    assert_int_equal(load[1].opcode, PTX_OP_UNKNOWN);
    assert_string_equal(load[1].mnemonic, "teleport.far.s32");
    assert_int_equal(load[1].operands[1].value, 0x3f800000);
    ptx_module_destroy(module);
}

static void assert_refused(const char *text, cleave_status status, const char *message)
{
    ptx_module *module = NULL;
    assert_int_equal(ptx_parse(text, strlen(text), "bad.ptx", &module), status);
    assert_null(module);
    assert_contains(error_message(), message);
}

static void faults_are_named_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "bad.ptx:1: the text is cut short"},
        {"__global__ void k() {}", "expected the .version with which PTX starts"},
        {HEADER ".entry k() {\nret;", "bad.ptx:5: the text is cut short"},
        {HEADER ".entry k()", "cut short: expected a function's body"},
        {HEADER "/* open\n\n", "bad.ptx:4: the text is cut short inside a comment"},
        {HEADER ".entry k() {\nmov.u32 %r1, 0;\n}", "bad.ptx:5: '%r1' is not declared"},
        {HEADER ".entry k() {\n.reg .u32 %r<2>; not.b32 %r2, 0;}", "'%r2' is not declared"},
        {HEADER ".entry k() { { inner: ret; } bra inner; }", "'inner' is not declared"},
        {HEADER ".entry k() { t: .branchtargets t; }", "'t' is no place to branch to"},
        {HEADER ".entry k() {}\n.entry k() {}", "bad.ptx:5: 'k' is defined twice"},
        {HEADER ".func f();\n.func f(.reg .u32 a) {}", "differs from its declaration at line 4"},
        {HEADER ".global .u32 a; .global .u32 a;", "'a' is declared twice"},
        {HEADER ".global .u32 a[1] = {1, 2};", "more initial values than elements"},
        {HEADER ".global .u32 a = 1 / 0;", "divided by zero"},
        {HEADER ".global .u64 a = 18446744073709551616;", "does not fit in 64 bits"},
        {HEADER ".global .align 3 .u32 a;", "not a power of two"},
        {HEADER "\x7f", "the byte 0x7f has no place in PTX"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], CLEAVE_ERROR_COMPILE, cases[i][1]);
    assert_refused(".version 8.0 .target sm_75 .address_size 32", CLEAVE_ERROR_UNSUPPORTED,
                   "32 bits");
}

static void limits_are_stated(void **state)
{
    (void)state;
    static const struct {
        const char *before, *repeated;
        int count;
        const char *message;
    } cases[] = {
        {HEADER ".entry k()", "{", 100000, "nested more deeply than the limit of 64"},
        {HEADER ".global .u32 a =", "(", 100000, "nested more deeply"},
        {HEADER ".global .u32 a =", "-", 100000, "nested more deeply"},
        {HEADER ".global .u32 a", "[1]", 100, "more dimensions than the limit"},
        {HEADER ".global .u32 ", "a", 100000, "limit of 65536 bytes"},
        {HEADER ".entry k() { add", ".a", 100, "limit of 24 modifiers"},
        {HEADER ".entry k() { add 0", ", 0", 100, "limit of 16"},
        {HEADER ".entry k() { .reg .u32 %r<4000000000>; }", "", 0, "limit of 4194304"},
        {HEADER ".global .u64 a[4294967296][4294967296];", "", 0, "limit of 1 TiB"},
        {HEADER ".global .u8 a[2][1000000000] = {{1}, {1}};", "", 0, "limit of 128 MiB"},
        {HEADER ".entry k(.param .b8 p[2000000]) {}", "", 0, "limit of 1 MiB"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = repeat_text(cases[i].before, cases[i].repeated, cases[i].count, "");
        assert_refused(text, CLEAVE_ERROR_LIMIT, cases[i].message);
        free(text);
    }

    ptx_module *module = NULL;
    char *large = calloc(PTX_MAX_TEXT_BYTES + 1, 1);
    assert_int_equal(ptx_parse(large, PTX_MAX_TEXT_BYTES + 1, "big", &module), CLEAVE_ERROR_LIMIT);
    assert_contains(error_message(), "limit of 128 MiB");
    free(large);
}

static void many_names_are_all_resolved(void **state)
{
    (void)state;
    enum {
        COUNT = 100000
    };
    char *text = repeat_text(HEADER ".entry k() {", ".reg .pred p#; L#: { @p# bra L?; }\n", COUNT,
                             "L100000: }");
    ptx_module *module = parse_text(text);
    for (uint32_t i = 0; i < COUNT; i++) {
        const ptx_instruction *branch = &module->functions[0].instructions[i];
        assert_true(branch->guard == i && branch->operands[0].index == i + 1);
    }
    ptx_module_destroy(module);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_have_sizes_and_initial_values),
        cmocka_unit_test(functions_have_parameters_and_directives),
        cmocka_unit_test(inner_scopes_hide_outer_names),
        cmocka_unit_test(operands_of_every_kind_are_resolved),
        cmocka_unit_test(mnemonics_are_taken_apart),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(limits_are_stated),
        cmocka_unit_test(many_names_are_all_resolved),
    };
    return cmocka_run_group_tests(tests, parse_syntax, destroy_syntax);
}
