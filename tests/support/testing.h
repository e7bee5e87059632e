/* What every test program includes: cmocka, seeded random numbers and the places of files. */
#ifndef TESTS_SUPPORT_TESTING_H
#define TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The exit status of a program that cannot run on this machine. */
enum {
    TEST_SKIPPED = 77
};

#define assert_contains(text, part) test_assert_contains((text), (part), __FILE__, __LINE__)
void test_assert_contains(const char *text, const char *part, const char *file, int line);

/* Unlike cmocka's own, it fails for NaN. */
#define assert_near(value, wanted, tolerance) \
    test_assert_near((value), (wanted), (tolerance), __FILE__, __LINE__)
void test_assert_near(double value, double wanted, double tolerance, const char *file, int line);

typedef struct test_rng {
    uint64_t state;
} test_rng;

uint64_t test_random(test_rng *rng);
/* From low to high, both included. */
int64_t test_random_between(test_rng *rng, int64_t low, int64_t high);
void test_random_bytes(test_rng *rng, void *bytes, size_t count);
#define TEST_PICK(rng, array) ((array)[test_random(rng) % (sizeof(array) / sizeof *(array))])

/* Paths stay valid for the thread's next seven calls. TEST_SOURCE_DIR, TEST_BUILD_DIR and
 * TEST_SHARED_DIR override the places, for tests that run away from where they were built. */
const char *test_source_path(const char *relative);
const char *test_build_path(const char *relative);
/* A file of the optional data set beside the checkout, or NULL where it is absent. */
const char *test_shared_path(const char *relative);
/* A path in a private folder that is removed when the program exits. */
const char *test_scratch_path(const char *relative);

/* Set-ups for cmocka: into that folder, or into a new one inside it. */
int enter_scratch_folder(void **state);
int enter_fresh_folder(void **state);

/* As printf. It stays valid for the next three calls. */
const char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

void test_write_file(const char *path, const void *bytes, size_t count);
void test_write_text(const char *path, const char *text);
/* The file's bytes and a terminating zero; the caller frees them. `count` may be NULL. */
char *test_read_file(const char *path, size_t *count);

#endif
