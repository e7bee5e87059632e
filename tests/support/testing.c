#include "support/testing.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void test_assert_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" does not contain \"%s\"\n", text ? text : "(null)", part);
    _fail(file, line);
}

void test_assert_near(double value, double wanted, double tolerance, const char *file, int line)
{
    if (value >= wanted - tolerance && value <= wanted + tolerance)
        return;
    print_error("%.9g is not within %g of %.9g\n", value, tolerance, wanted);
    _fail(file, line);
}

/* SplitMix64: every seed is a good one. */
uint64_t test_random(test_rng *rng)
{
    uint64_t value = rng->state += 0x9e3779b97f4a7c15U;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

int64_t test_random_between(test_rng *rng, int64_t low, int64_t high)
{
    return low + (int64_t)(test_random(rng) % (uint64_t)(high - low + 1));
}

void test_random_bytes(test_rng *rng, void *bytes, size_t count)
{
    for (size_t done = 0; done < count; done += sizeof(uint64_t)) {
        uint64_t value = test_random(rng);
        memcpy((char *)bytes + done, &value,
               count - done < sizeof value ? count - done : sizeof value);
    }
}

static const char *join(const char *folder, const char *relative)
{
    static _Thread_local char paths[8][PATH_MAX];
    static _Thread_local unsigned next;
    char *path = paths[next++ % 8];
    assert_in_range(snprintf(path, PATH_MAX, "%s/%s", folder, relative), 0, PATH_MAX - 1);
    return path;
}

static const char *variable_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value ? value : fallback;
}

const char *test_source_path(const char *relative)
{
    return join(variable_or("TEST_SOURCE_DIR", SOURCE_DIR), relative);
}

const char *test_build_path(const char *relative)
{
    return join(variable_or("TEST_BUILD_DIR", BUILD_DIR), relative);
}

const char *test_shared_path(const char *relative)
{
    const char *path = join(variable_or("TEST_SHARED_DIR", SOURCE_DIR "/../shared"), relative);
    return access(path, R_OK) == 0 ? path : NULL;
}

static char scratch[PATH_MAX];
static pid_t scratch_owner;

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *test_scratch_path(const char *relative)
{
    if (!scratch[0]) {
        snprintf(scratch, sizeof scratch, "%s/cleave-test-XXXXXX", variable_or("TMPDIR", "/tmp"));
        assert_non_null(mkdtemp(scratch));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return join(scratch, relative);
}

int enter_scratch_folder(void **state)
{
    (void)state;
    return chdir(test_scratch_path("."));
}

int enter_fresh_folder(void **state)
{
    char name[] = "XXXXXX";
    return enter_scratch_folder(state) != 0 || !mkdtemp(name) || chdir(name) != 0;
}

const char *formatted(const char *format, ...)
{
    static char texts[4][8192];
    static size_t turn;
    char *text = texts[turn++ % 4];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof *texts, format, arguments);
    va_end(arguments);
    assert_in_range(length, 0, sizeof *texts - 1);
    return text;
}

void test_write_file(const char *path, const void *bytes, size_t count)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
}

void test_write_text(const char *path, const char *text)
{
    test_write_file(path, text, strlen(text));
}

char *test_read_file(const char *path, size_t *count)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_msg("cannot open %s", path);
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    size_t size = (size_t)ftell(file);
    rewind(file);
    char *bytes = calloc(size + 1, 1);
    assert_non_null(bytes);
    assert_int_equal(fread(bytes, 1, size, file), size);
    fclose(file);
    if (count)
        *count = size;
    return bytes;
}
