/* The job's memory limit, from invented copies of /proc and /sys. */
#include "common/memory_limit.h"
#include "support/testing.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define MEMINFO "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable:    8000 kB\n"

static void put(const char *relative, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", test_scratch_path(relative));
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0777);
    }
    test_write_text(path, text);
}

static uint64_t limit_of(const char *machine)
{
    return memory_limit_under(test_scratch_path(machine));
}

static void version_2_takes_the_least_up_the_hierarchy(void **state)
{
    (void)state;
    put("two/proc/meminfo", MEMINFO);
    assert_int_equal(limit_of("two"), 8000 << 10);
    put("two/proc/self/cgroup", "0::/slurm/job:7/step\n");
    put("two/proc/self/mountinfo", "1 0 8:1 / / rw - ext4 /dev/a rw\n"
                                   "2 1 0:9 / /c\\040g rw shared:4 - cgroup2 cgroup2 rw\n");
    put("two/c g/slurm/job:7/step/memory.max", "max\n");
    put("two/c g/slurm/other/memory.max", "1\n");
    put("two/memory.max", "2\n");
    assert_int_equal(limit_of("two"), 8000 << 10);
    put("two/c g/slurm/job:7/memory.max", "5000\n");
    put("two/c g/slurm/memory.max", "6000\n");
    assert_int_equal(limit_of("two"), 5000);
    put("two/c g/memory.high", "4000\n");
    assert_int_equal(limit_of("two"), 4000);
}

static void version_1_is_found_inside_a_container(void **state)
{
    (void)state;
    put("one/proc/meminfo", MEMINFO);
    put("one/proc/self/cgroup", "5:cpu:/docker/abc/cpu\n4:blkio,memory:/docker/abc/job\n0::/\n");
    put("one/proc/self/mountinfo", "2 1 0:9 /docker/abc /m rw - cgroup cgroup rw,memory\n"
                                   "3 1 0:9 /docker/ab /other rw - cgroup cgroup rw,memory\n");
    put("one/other/memory.limit_in_bytes", "1\n");
    put("one/m/cpu/memory.limit_in_bytes", "2\n");
    put("one/m/job/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(limit_of("one"), 8000 << 10);
    put("one/m/memory.limit_in_bytes", "7000\n");
    assert_int_equal(limit_of("one"), 7000);
    put("one/m/memory.stat", "cache 3\nhierarchical_memory_limit 6000\n");
    assert_int_equal(limit_of("one"), 6000);
}

static void the_peak_outlasts_the_memory(void **state)
{
    (void)state;
    const uint64_t bytes = 32 << 20, slack = 8 << 20, before = memory_resident();
    void *block = mmap(NULL, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    assert_true(memory_resident() > before + bytes - slack);
    assert_int_equal(munmap(block, bytes), 0);
    assert_true(memory_peak_resident() > memory_resident() + bytes - slack);
    assert_in_range(memory_limit(), bytes, limit_of("nothing"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_least_up_the_hierarchy),
        cmocka_unit_test(version_1_is_found_inside_a_container),
        cmocka_unit_test(the_peak_outlasts_the_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
