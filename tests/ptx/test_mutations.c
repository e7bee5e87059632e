/* Damaged text is refused with its place, or goes through every stage. */
#include "exercise.h"
#include "modules.h"

#include <stdlib.h>
#include <string.h>

static char *read_sample(size_t index)
{
    static const char *const compiled[] = {"shift.oldest", "pointers.oldest", "traits.debug"};
    if (index < COUNT_OF(compiled))
        return read_compiled(compiled[index]);
    return test_read_file(test_source_path("tests/ptx/kernels/syntax.ptx"), NULL);
}

enum {
    SAMPLES = 4,
    BYTES_PER_SAMPLE = 12 << 20, /* so that a short sample is tried more often */
};

static bool parses(const char *text, size_t length, size_t round)
{
    bool parsed = false;
    const char *broken = exercise(text, length, &parsed);
    if (broken)
        fail_msg("round %zu: %s", round, broken);
    return parsed;
}

static void text_cut_inside_a_function_is_refused(void **state)
{
    (void)state;
    char *text = read_sample(SAMPLES - 1);
    size_t kernel_start = (size_t)(strstr(text, ".visible .entry tables") - text);
    size_t kernel_end = (size_t)(strrchr(text, '}') - text);
    for (size_t length = 0; length <= kernel_end; length++) {
        bool parsed = parses(text, length, length);
        assert_false(parsed && length > kernel_start);
    }
    assert_true(parses(text, kernel_end + 1, 0));
    free(text);
}

static size_t random_place(test_rng *rng, size_t length)
{
    return (size_t)test_random_between(rng, 0, (int64_t)length - 1);
}

/* Overwrites one word with another, padded with spaces, which often leaves text that parses. */
static void swap_word(test_rng *rng, char *text, size_t length)
{
    static const char separators[] = " \t\n,;[]{}()";
    char *to = text + random_place(rng, length);
    const char *from = text + random_place(rng, length);
    to += strcspn(to, separators);
    to += strspn(to, separators);
    from += strcspn(from, separators);
    from += strspn(from, separators);
    size_t room = strcspn(to, separators);
    size_t size = strcspn(from, separators);
    if (size <= room && to != from) {
        memmove(to, from, size);
        memset(to + size, ' ', room - size);
    }
}

static void mutate(test_rng *rng, char *text, size_t length)
{
    size_t place = random_place(rng, length);
    switch (test_random(rng) % 4) {
    case 0:
        text[place] = (char)test_random(rng);
        break;
    case 1:
        text[place] = text[random_place(rng, length)];
        break;
    default:
        swap_word(rng, text, length);
        break;
    }
}

static void mutated_text_keeps_every_promise(void **state)
{
    (void)state;
    test_rng rng = {2};
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        char *original = read_sample(sample);
        size_t length = strlen(original);
        size_t rounds = BYTES_PER_SAMPLE / length;
        size_t accepted = 0;
        for (size_t round = 0; round < rounds; round++) {
            char *text = strdup(original);
            for (int64_t left = test_random_between(&rng, 1, 4); left > 0; left--)
                mutate(&rng, text, length);
            accepted += parses(text, round % 8 ? length : random_place(&rng, length), round);
            free(text);
        }
        assert_in_range(accepted, rounds / 10, rounds - rounds / 10);
        free(original);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_cut_inside_a_function_is_refused),
        cmocka_unit_test(mutated_text_keeps_every_promise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
