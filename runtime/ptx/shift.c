/* A function that needs the shift works out the block's index and the grid's size once, into two
 * vector registers that then stand wherever %ctaid and %nctaid stood. The assembler reads a
 * kernel's parameters as constants, so this costs one addition for each axis that the kernel uses.
 */
#include "ptx/shift.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ptx/calls.h"
#include "ptx/instructions.h"
#include "ptx/thread_indices.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first block and the whole grid, which called functions get too. */
enum {
    PLACE_PARAMS = 6
};

/* What a function does, itself or in what it calls. */
enum {
    READS_INDICES = 1,
    USES_CLUSTERS = 2,
    READS_INDICES_INDIRECTLY = 4,
};

typedef struct node {
    unsigned marks;
    bool takes_shift;
    ARENA_LIST(uint32_t) callers;
} node;

typedef struct edit {
    uint32_t offset, removed;
    uint32_t order;
    const char *text;
} edit;

typedef struct shifter {
    const ptx_module *module;
    arena scratch;
    node *nodes; /* one for each function, and a last one that stands for any indirect call */
    ARENA_LIST(edit) edits;
    char stem[32]; /* of the added names */
} shifter;

/* A bit for each added parameter that the operand needs. */
static unsigned indices_in(const ptx_operand *operand)
{
    if (operand->kind == PTX_OPERAND_SPECIAL && operand->index == PTX_SPECIAL_CTAID)
        return 1U << operand->component;
    if (operand->kind == PTX_OPERAND_SPECIAL && operand->index == PTX_SPECIAL_NCTAID)
        return 8U << operand->component;
    unsigned found = 0;
    for (uint32_t i = 0; i < operand->count && !ptx_is_branch_table(operand); i++)
        found |= indices_in(&operand->items[i]);
    return found;
}

static void scan_function(shifter *s, uint32_t index)
{
    const ptx_module *module = s->module;
    const ptx_function *function = &module->functions[index];
    node *self = &s->nodes[index];
    if (function->has_cluster_directive)
        self->marks |= USES_CLUSTERS;
    if (ptx_is_indirect_target(function))
        ARENA_PUSH(&s->scratch, &self->callers, module->function_count);
    if (function->alias_of != PTX_NONE)
        ARENA_PUSH(&s->scratch, &s->nodes[function->alias_of].callers, index);

    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const ptx_instruction *instruction = &function->instructions[i];
        if (ptx_uses_clusters(instruction))
            self->marks |= USES_CLUSTERS;
        for (uint32_t k = 0; k < instruction->operand_count; k++)
            if (indices_in(&instruction->operands[k]))
                self->marks |= READS_INDICES;
        if (instruction->opcode == PTX_OP_CALL) {
            uint32_t callee = ptx_callee(module, instruction);
            node *target = &s->nodes[callee == PTX_NONE ? module->function_count : callee];
            ARENA_PUSH(&s->scratch, &target->callers, index);
        }
    }
}

static void spread_to_callers(shifter *s, unsigned mark)
{
    uint32_t count = s->module->function_count + 1;
    uint32_t *waiting = ARENA_NEW(&s->scratch, uint32_t, count);
    if (!waiting)
        return;
    size_t top = 0;
    for (uint32_t i = 0; i < count; i++)
        if (s->nodes[i].marks & mark)
            waiting[top++] = i;
    while (top) {
        const node *callee = &s->nodes[waiting[--top]];
        for (size_t i = 0; i < callee->callers.count; i++) {
            uint32_t caller = callee->callers.items[i];
            if (!(s->nodes[caller].marks & mark))
                waiting[top++] = caller;
            s->nodes[caller].marks |= mark;
        }
    }
}

static const char *why_not_shifted(const shifter *s, uint32_t index)
{
    enum {
        OLD_PARAM_BYTES = 4096,
        PARAM_BYTES = 32764 /* from PTX 8.1 on sm_70 */
    };
    const ptx_module *module = s->module;
    const ptx_function *kernel = &module->functions[index];
    uint32_t room = module->version >= 81 && module->target >= 70 ? PARAM_BYTES : OLD_PARAM_BYTES;
    if (!kernel->is_entry || !kernel->is_defined)
        return "it is not a kernel of this module";
    if (s->nodes[index].marks & USES_CLUSTERS)
        return "it uses clusters";
    if (s->nodes[index].marks & READS_INDICES_INDIRECTLY)
        return "it may read blockIdx or gridDim in a function that is called through a pointer";
    if (kernel->is_address_taken)
        return "it may be launched from the device";
    if (ptx_shift_offset(kernel) + PTX_SHIFT_PARAMS * sizeof(uint32_t) > room)
        return "its parameters leave no room for the place of a piece";
    return NULL;
}

static void decide(shifter *s, const char **why_not)
{
    const ptx_module *module = s->module;
    for (uint32_t i = 0; i < module->function_count; i++)
        scan_function(s, i);
    spread_to_callers(s, READS_INDICES);
    spread_to_callers(s, USES_CLUSTERS);
    /* A function whose address is taken must keep its signature. */
    for (uint32_t i = 0; i < module->function_count; i++)
        if (ptx_is_indirect_target(&module->functions[i]) && (s->nodes[i].marks & READS_INDICES))
            s->nodes[i].marks |= READS_INDICES_INDIRECTLY;
    spread_to_callers(s, READS_INDICES_INDIRECTLY);

    for (uint32_t i = 0; i < module->function_count; i++) {
        const ptx_function *function = &module->functions[i];
        unsigned marks = s->nodes[i].marks;
        why_not[i] = why_not_shifted(s, i);
        s->nodes[i].takes_shift =
            function->is_entry ? !why_not[i]
                               : (marks & READS_INDICES) && !(marks & READS_INDICES_INDIRECTLY);
    }
}

/* The added names must not meet any of the module's own. */
static void choose_stem(shifter *s)
{
    uint64_t hash = 0;
    strcpy(s->stem, "cleave_shift");
    while (strstr(s->module->text, s->stem)) {
        hash = hash_bytes(hash, s->module->text, s->module->length);
        snprintf(s->stem, sizeof s->stem, "cleave_%08x", (unsigned)hash);
    }
}

/* Edits at one offset come out in the order they were made. */
__attribute__((format(printf, 4, 5))) static void replace(shifter *s, uint32_t offset,
                                                          size_t removed, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    edit change = {offset, (uint32_t)removed, (uint32_t)s->edits.count,
                   arena_text(&s->scratch, text, strlen(text))};
    ARENA_PUSH(&s->scratch, &s->edits, change);
}

static void add_parameters(shifter *s, const ptx_function *function, ptx_signature signature)
{
    for (int i = 0; i < (function->is_entry ? PTX_SHIFT_PARAMS : PLACE_PARAMS); i++) {
        const char *before = i || function->param_count  ? ", "
                             : signature.has_parentheses ? ""
                                                         : "(";
        replace(s, signature.end, 0, "%s.param .u32 %s_param%d", before, s->stem, i);
    }
    if (!signature.has_parentheses)
        replace(s, signature.end, 0, ")");
}

static bool passes_shift(const shifter *s, const ptx_instruction *instruction)
{
    if (instruction->opcode != PTX_OP_CALL)
        return false;
    uint32_t callee = ptx_callee(s->module, instruction);
    return callee != PTX_NONE && s->nodes[callee].takes_shift;
}

static void add_arguments(shifter *s, const ptx_operand *arguments)
{
    bool has_parentheses = arguments->value != 0;
    uint32_t end = has_parentheses ? (uint32_t)arguments->value : arguments->text_offset;
    for (int i = 0; i < PLACE_PARAMS; i++) {
        const char *before = i || arguments->count ? ", " : has_parentheses ? "" : ", (";
        replace(s, end, 0, "%s%%%s_%d", before, s->stem, i);
    }
    if (!has_parentheses)
        replace(s, end, 0, ")");
}

static void rename_indices(shifter *s, const ptx_operand *operand, unsigned bits)
{
    if (!indices_in(operand))
        return;
    /* A whole %ctaid has one name in the text, where its items all point. */
    bool is_whole = operand->count && operand->items[0].text_offset == operand->text_offset &&
                    operand->kind == PTX_OPERAND_VECTOR;
    if (operand->kind == PTX_OPERAND_SPECIAL || is_whole) {
        const char *name = is_whole ? operand->items[0].name : operand->name;
        replace(s, operand->text_offset, strlen(name), "%%%s_%s%u", s->stem, name + 1, bits);
        return;
    }
    for (uint32_t i = 0; i < operand->count; i++)
        rename_indices(s, &operand->items[i], bits);
}

/* Old code reads the indices with a 16-bit mov, which does not take an ordinary 32-bit register. */
static bool is_narrow_move(const ptx_instruction *instruction)
{
    return instruction->opcode == PTX_OP_MOV && ptx_type_bytes(instruction->types[0]) == 2;
}

typedef struct needs {
    unsigned wide, narrow; /* as from indices_in */
    bool passes_on;
} needs;

static needs rewrite_body(shifter *s, const ptx_function *function, bool takes_shift)
{
    needs found = {0};
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const ptx_instruction *instruction = &function->instructions[i];
        bool is_narrow = is_narrow_move(instruction);
        for (uint32_t k = 0; takes_shift && k < instruction->operand_count; k++) {
            *(is_narrow ? &found.narrow : &found.wide) |= indices_in(&instruction->operands[k]);
            rename_indices(s, &instruction->operands[k], is_narrow ? 16 : 32);
        }
        if (passes_shift(s, instruction)) {
            add_arguments(s, &instruction->operands[CALL_ARGUMENTS]);
            found.passes_on = true;
        }
    }
    return found;
}

static void add_index_registers(shifter *s, uint32_t at, const char *name, unsigned first,
                                needs used)
{
    const char *stem = s->stem;
    unsigned narrow = used.narrow >> first & 7;
    unsigned wide = (used.wide >> first & 7) | narrow;
    if (wide)
        replace(s, at, 0, " .reg .v4 .u32 %%%s_%s32;", stem, name);
    if (narrow)
        replace(s, at, 0, " .reg .v4 .u16 %%%s_%s16;", stem, name);
    /* Only a read of the whole vector sees the fourth element. */
    if (wide == 7)
        replace(s, at, 0, " mov.u32 %%%s_%s32.w, 0;", stem, name);
    if (narrow == 7)
        replace(s, at, 0, " mov.u16 %%%s_%s16.w, 0;", stem, name);

    for (unsigned axis = 0; axis < 3; axis++) {
        char value[64];
        char letter = "xyz"[axis];
        snprintf(value, sizeof value, "%%%s_%s32.%c", stem, name, letter);
        if (!(wide >> axis & 1))
            continue;
        if (first == 0)
            replace(s, at, 0, " mov.u32 %s, %%ctaid.%c; add.u32 %s, %s, %%%s_%u;", value, letter,
                    value, value, stem, axis);
        else
            replace(s, at, 0, " mov.u32 %s, %%%s_%u;", value, stem, first + axis);
        if (narrow >> axis & 1)
            replace(s, at, 0, " cvt.u16.u32 %%%s_%s16.%c, %s;", stem, name, letter, value);
    }
}

/* A function that is not shifted itself passes on a shift of nothing. */
static void add_prologue(shifter *s, const ptx_function *function, bool takes_shift, needs used)
{
    uint32_t at = function->body_offset;
    unsigned loaded = used.passes_on ? ~0U : used.wide | used.narrow;
    if (loaded)
        replace(s, at, 0, " .reg .u32 %%%s_<%d>;", s->stem, PLACE_PARAMS);
    for (unsigned i = 0; i < PLACE_PARAMS; i++) {
        if (!(loaded >> i & 1))
            continue;
        if (takes_shift)
            replace(s, at, 0, " ld.param.u32 %%%s_%u, [%s_param%u];", s->stem, i, s->stem, i);
        else if (i < 3)
            replace(s, at, 0, " mov.u32 %%%s_%u, 0;", s->stem, i);
        else
            replace(s, at, 0, " mov.u32 %%%s_%u, %%nctaid.%c;", s->stem, i, "xyz"[i - 3]);
    }
    add_index_registers(s, at, "ctaid", 0, used);
    add_index_registers(s, at, "nctaid", 3, used);
}

/* 0 if a space or a comment comes next, since a vector's component may still follow. */
static int name_length(const shifter *s, const ptx_operand *operand)
{
    const char *name = s->module->text + operand->text_offset;
    size_t length = strcspn(name, ",;/ \t\r\n\f\v");
    return name[length] == ',' || name[length] == ';' ? (int)length : 0;
}

/* blockIdx * blockDim + offset keeps the piece's own blockIdx, and adds the threads before it to
 * the offset. Otherwise blockDim takes a load of its own, which a short kernel feels. */
static void shift_thread_indices(shifter *s, const ptx_function *kernel)
{
    const int longest_name = 64;
    const char *stem = s->stem;
    ptx_thread_indices found = ptx_find_thread_indices(&s->scratch, kernel);
    if (found.count)
        replace(s, kernel->body_offset, 0, " .reg .b32 %%%s_own, %%%s_offset;", stem, stem);
    for (size_t i = 0; i < found.count; i++) {
        const ptx_thread_index *each = &found.items[i];
        int length = name_length(s, each->offset);
        int index_length = name_length(s, each->block_index);
        if (!length || !index_length || length > longest_name)
            continue;
        uint32_t at = each->instruction->text_offset;
        replace(s, at, 0, "mov.u32 %%%s_own, %%ctaid.%c; ld.param.u32 %%%s_offset, [%s_param%u]; ",
                stem, "xyz"[each->axis], stem, stem, PLACE_PARAMS + each->axis);
        replace(s, at, 0, "add.u32 %%%s_offset, %%%s_offset, %.*s; ", stem, stem, length,
                s->module->text + each->offset->text_offset);
        replace(s, each->block_index->text_offset, (size_t)index_length, "%%%s_own", stem);
        replace(s, each->offset->text_offset, (size_t)length, "%%%s_offset", stem);
    }
}

/* An insertion goes before a replacement at the same place. */
static int compare_edits(const void *left, const void *right)
{
    const edit *a = left;
    const edit *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->removed != b->removed)
        return a->removed < b->removed ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void splice(shifter *s, ptx_shifted *shifted)
{
    const ptx_module *module = s->module;
    if (s->edits.count)
        qsort(s->edits.items, s->edits.count, sizeof(edit), compare_edits);
    size_t length = module->length;
    for (size_t i = 0; i < s->edits.count; i++)
        length = length + strlen(s->edits.items[i].text) - s->edits.items[i].removed;
    char *text = arena_allocate(&shifted->memory, length + 1, 1);
    if (!text)
        return;
    shifted->text = text;
    shifted->length = length;
    size_t done = 0;
    for (size_t i = 0; i < s->edits.count; i++) {
        const edit *change = &s->edits.items[i];
        text = stpcpy(mempcpy(text, module->text + done, change->offset - done), change->text);
        done = change->offset + change->removed;
    }
    memcpy(text, module->text + done, module->length - done);
}

static void shift_module(shifter *s, ptx_shifted *shifted)
{
    const ptx_module *module = s->module;
    const char **why_not = ARENA_NEW(&shifted->memory, const char *, module->function_count);
    s->nodes = ARENA_NEW(&s->scratch, node, module->function_count + 1);
    if (!why_not || !s->nodes)
        return;
    shifted->why_not = why_not;
    decide(s, why_not);
    choose_stem(s);
    for (uint32_t i = 0; i < module->function_count && !s->scratch.failed; i++) {
        const ptx_function *function = &module->functions[i];
        bool takes_shift = s->nodes[i].takes_shift;
        for (uint32_t k = 0; takes_shift && k < function->signature_count; k++)
            add_parameters(s, function, function->signatures[k]);
        add_prologue(s, function, takes_shift, rewrite_body(s, function, takes_shift));
        if (takes_shift && function->is_entry)
            shift_thread_indices(s, function);
    }
    if (!s->scratch.failed)
        splice(s, shifted);
}

cleave_status ptx_shift(const ptx_module *module, ptx_shifted **shifted)
{
    ptx_shifted *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_NO_HOST_MEMORY();
    shifter s = {.module = module, .scratch.limit = PTX_MAX_PARSED_BYTES};
    shift_module(&s, fresh);
    arena_release(&s.scratch);
    if (!fresh->text) {
        ptx_shifted_destroy(fresh);
        return FAIL(CLEAVE_ERROR_MEMORY, "%s: out of host memory while shifting its kernels",
                    module->label);
    }
    *shifted = fresh;
    return CLEAVE_OK;
}

void ptx_shifted_destroy(ptx_shifted *shifted)
{
    if (!shifted)
        return;
    arena_release(&shifted->memory);
    free(shifted);
}

void ptx_shift_values(const uint32_t first_block[3], const uint32_t whole_grid[3],
                      const uint32_t block[3], unsigned char *added)
{
    uint32_t values[PTX_SHIFT_PARAMS];
    for (int axis = 0; axis < 3; axis++) {
        values[axis] = first_block[axis];
        values[3 + axis] = whole_grid[axis];
        values[PLACE_PARAMS + axis] = first_block[axis] * block[axis];
    }
    memcpy(added, values, sizeof values);
}
