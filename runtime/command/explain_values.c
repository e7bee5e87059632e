/* value = [NAME "="] (array | NAME ["+" COUNT] | "null" | [TYPE ":"] (NUMBER | list))
 * array = TYPE ["x" COUNT] "[" extent "]" ["+" COUNT]
 * list  = "{" value {"," value} "}" */
#include "explain_values.h"

#include "explain_numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_LIST = 16
};

typedef enum value_kind {
    VALUE_NUMBER,
    VALUE_POINTER,
    VALUE_LIST,
} value_kind;

typedef struct value {
    value_kind kind;
    unsigned char *bytes; /* whoever asked for the value frees them */
    size_t size, alignment;
    number_type type;
    cleave_array *array; /* NULL for a null pointer */
    uint64_t byte_offset;
} value;

typedef struct reader {
    named_arrays *arrays;
    const char *at;
    int depth;
    outcome failure; /* a misuse, unless cleave says otherwise */
} reader;

static const number_type PLAIN_FIELD = {NUMBER_AS_WRITTEN, 4};

const char *read_extent(const char *text, uint64_t extent[3])
{
    for (int axis = 0; axis < 3; axis++) {
        text = flag_digits(text + (axis > 0), &extent[axis]);
        if (!text || !extent[axis])
            return NULL;
        if (*text != 'x' && *text != ',')
            return text;
    }
    return NULL;
}

cleave_array *named_array(const named_arrays *arrays, const char *name, size_t length)
{
    cleave_array_info info;
    for (size_t i = 0; i < arrays->count; i++)
        if (cleave_array_describe(arrays->items[i], &info) == CLEAVE_OK &&
            strlen(info.label) == length && strncmp(info.label, name, length) == 0)
            return arrays->items[i];
    return NULL;
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncmp(text, word, length) == 0;
}

static bool take(reader *in, char mark)
{
    in->at += strspn(in->at, " \t\n");
    if (*in->at != mark)
        return false;
    in->at++;
    in->at += strspn(in->at, " \t\n");
    return true;
}

static size_t aligned(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* Adds bytes where C would put a field. */
static bool append(value *whole, const void *bytes, size_t size, size_t alignment)
{
    size_t offset = aligned(whole->size, alignment);
    unsigned char *grown = realloc(whole->bytes, offset + size + 1);
    if (!grown)
        return FAILURE("out of host memory");
    memset(grown + whole->size, 0, offset - whole->size);
    memcpy(grown + offset, bytes, size);
    whole->bytes = grown;
    whole->size = offset + size;
    whole->alignment = alignment > whole->alignment ? alignment : whole->alignment;
    return true;
}

static bool create_array(reader *in, const cleave_array_desc *desc, cleave_array **array)
{
    named_arrays *arrays = in->arrays;
    if (desc->label && named_array(arrays, desc->label, strlen(desc->label)))
        return FAILURE("there is an array '%s' already: to pass it again, give its name alone",
                       desc->label);
    cleave_array **items = realloc(arrays->items, (arrays->count + 1) * sizeof(cleave_array *));
    if (!items)
        return FAILURE("out of host memory");
    arrays->items = items;
    outcome result = outcome_of(cleave_explain_array(arrays->context, desc, array));
    if (result == OUTCOME_DONE)
        items[arrays->count++] = *array;
    else
        in->failure = result;
    return result == OUTCOME_DONE;
}

static bool read_new_array(reader *in, const char *name, size_t length, cleave_array **array)
{
    char label[64];
    if (length >= sizeof label)
        return FAILURE("an array's name may have at most %zu characters", sizeof label - 1);
    snprintf(label, sizeof label, "%.*s", (int)length, name);
    number_type type;
    uint64_t lanes = 1;
    const char *at = in->at;
    if (take_number_type(&at, &type) && *at == 'x')
        at = flag_digits(at + 1, &lanes);
    if (!at || at == in->at || *at != '[' || !lanes || lanes > UINT32_MAX)
        return FAILURE("'%.*s' is no type, such as u8, i32, f64 or f32x4", (int)name_length(in->at),
                       in->at);
    cleave_array_desc desc = {.label = length ? label : NULL, .element_size = type.size * lanes};
    at = read_extent(at + 1, desc.shape);
    if (!at || *at != ']')
        return FAILURE("a shape is one to three sizes of 1 or more, such as [640x480]");
    in->at = at + 1;
    return create_array(in, &desc, array);
}

/* Takes an offset, if there is one, after the value's array. */
static bool read_pointer(reader *in, value *result)
{
    cleave_array_info info;
    if (!SUCCEEDS(cleave_array_describe(result->array, &info)))
        return false;
    if (take(in, '-'))
        return FAILURE("it may not point before its array");
    if (take(in, '+')) {
        uint64_t count = 0;
        const char *end = flag_digits(in->at, &count);
        if (!end)
            return FAILURE("an offset is a whole number of elements, as in %s+16", info.label);
        if (count > info.bytes / info.element_size)
            return FAILURE("the offset is more than the %llu elements of '%s'",
                           (unsigned long long)(info.bytes / info.element_size), info.label);
        in->at = end;
        result->byte_offset = count * info.element_size;
    }
    uint64_t address = (uintptr_t)info.address + result->byte_offset;
    result->kind = VALUE_POINTER;
    return append(result, &address, sizeof address, sizeof address);
}

static bool read_value(reader *in, number_type plain, number_type in_lists, value *result);

static bool read_list(reader *in, number_type plain, value *result)
{
    if (++in->depth > DEEPEST_LIST)
        return FAILURE("braces may be nested at most %d deep", DEEPEST_LIST);
    result->kind = VALUE_LIST;
    do {
        value item = {0};
        bool added = read_value(in, plain, plain, &item) &&
                     append(result, item.bytes, item.size, item.alignment);
        free(item.bytes);
        if (!added)
            return false;
    } while (take(in, ','));
    in->depth--;
    if (!take(in, '}'))
        return FAILURE("',' or '}' is missing %s%s", *in->at ? "before " : "at its end", in->at);
    return append(result, "", 0, result->alignment);
}

static bool read_plain_number(reader *in, number_type type, value *result)
{
    size_t length = strcspn(in->at, ",{} \t\n");
    uint64_t bits = 0;
    if (!length)
        return FAILURE("a value is missing %s%s", *in->at ? "before " : "at its end", in->at);
    if (!read_number(in->at, length, type, &bits))
        return false;
    in->at += length;
    result->kind = VALUE_NUMBER;
    result->type = type;
    return append(result, &bits, type.size, type.size);
}

/* A number that names no type has the type `plain`, or inside braces `in_lists`. */
static bool read_value(reader *in, number_type plain, number_type in_lists, value *result)
{
    const char *name = in->at;
    size_t named = name_length(name);
    in->at += named;
    if (!named || !take(in, '=')) {
        in->at = name;
        named = 0;
    }
    const char *word = in->at;
    size_t length = name_length(word);
    if (length && word[length] == '[')
        return read_new_array(in, name, named, &result->array) && read_pointer(in, result);
    if (length && word[length] == ':') {
        if (!take_number_type(&in->at, &plain) || !take(in, ':'))
            return FAILURE("'%.*s' is no type, such as u8, i32 or f64", (int)length, word);
        in_lists = plain;
    } else if (is_word(word, length, "null")) {
        in->at += length;
        result->kind = VALUE_POINTER;
        return append(result, &(uint64_t){0}, sizeof(uint64_t), sizeof(uint64_t));
    } else if (length && !is_word(word, length, "true") && !is_word(word, length, "false")) {
        in->at += length;
        result->array = named_array(in->arrays, word, length);
        if (!result->array)
            return FAILURE("no earlier array is named '%.*s': write a new one as %.*s=f32[640x480]",
                           (int)length, word, (int)length, word);
        return read_pointer(in, result);
    }
    return take(in, '{') ? read_list(in, in_lists, result) : read_plain_number(in, plain, result);
}

static bool read_all(reader *in, number_type plain, value *result)
{
    in->at += strspn(in->at, " \t\n");
    if (!read_value(in, plain, PLAIN_FIELD, result))
        return false;
    return !in->at[strspn(in->at, " \t\n")] || FAILURE("'%s' is left over", in->at);
}

/* The type of a bare number that is to fill so many bytes. */
static number_type filling(size_t size, number_kind kind)
{
    bool is_scalar = size == 1 || size == 2 || size == 4 || size == 8;
    return is_scalar ? (number_type){kind, (uint32_t)size} : PLAIN_FIELD;
}

static bool check_argument(const value *given, const cleave_parameter_info *parameter)
{
    bool takes_number = parameter->kind == CLEAVE_ARG_FLOAT ||
                        (parameter->kind == CLEAVE_ARG_INTEGER && parameter->type[0]);
    if (parameter->kind == CLEAVE_ARG_ARRAY && given->kind != VALUE_POINTER)
        return FAILURE("it must be an array, such as a=f32[640x480], or null");
    if (takes_number && given->kind != VALUE_NUMBER)
        return FAILURE("it must be a number");
    if (takes_number && (given->type.kind >= NUMBER_FLOAT) != (parameter->kind == CLEAVE_ARG_FLOAT))
        return FAILURE("it must be %s",
                       given->type.kind >= NUMBER_FLOAT ? "an integer" : "a float");
    if (given->array && parameter->size == sizeof(cleave_view))
        return !given->byte_offset || FAILURE("a view cannot have an offset");
    size_t size = aligned(given->size, given->kind == VALUE_LIST ? parameter->alignment : 1);
    if (size == parameter->size)
        return true;
    if (given->kind == VALUE_LIST)
        return FAILURE("its fields take %zu bytes, not %u: give each one that is not an int or a "
                       "float its type, as in u64:4096",
                       size, parameter->size);
    return FAILURE("it has %zu bytes, not %u%s", size, parameter->size,
                   parameter->kind == CLEAVE_ARG_BYTES ? ": write a struct as '{FIELD,FIELD}'"
                                                       : "");
}

outcome read_argument(named_arrays *arrays, const char *word,
                      const cleave_parameter_info *parameter, void *bytes, cleave_arg *arg)
{
    number_kind kind = parameter->kind == CLEAVE_ARG_FLOAT     ? NUMBER_FLOAT
                       : parameter->kind == CLEAVE_ARG_INTEGER ? NUMBER_INTEGER
                                                               : NUMBER_AS_WRITTEN;
    reader in = {.arrays = arrays, .at = word, .failure = OUTCOME_MISUSED};
    value given = {0};
    bool good =
        read_all(&in, filling(parameter->size, kind), &given) && check_argument(&given, parameter);
    if (good && given.array) {
        *arg = CLEAVE_ARRAY(given.array, .byte_offset = given.byte_offset);
    } else if (good) {
        memcpy(bytes, given.bytes, given.size);
        *arg = cleave_arg_value(CLEAVE_ARG_BYTES, bytes, parameter->size);
    }
    free(given.bytes);
    return good ? OUTCOME_DONE : in.failure;
}

outcome read_variable(named_arrays *arrays, const char *text, void *bytes, size_t size)
{
    reader in = {.arrays = arrays, .at = text, .failure = OUTCOME_MISUSED};
    value given = {0};
    bool good = read_all(&in, filling(size, NUMBER_AS_WRITTEN), &given) &&
                (given.size == size || (given.size < size && given.kind == VALUE_LIST) ||
                 FAILURE("the value has %zu bytes, but the variable has %zu", given.size, size));
    if (good)
        memcpy(bytes, given.bytes, given.size);
    free(given.bytes);
    return good ? OUTCOME_DONE : in.failure;
}
