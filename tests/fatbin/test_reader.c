/* The reader with no context: choices, options, surveys of files, and mutations. */
#include "exercise.h"
#include "made_up.h"

#include "api/harness.h"
#include "fatbin/elf_file.h"
#include "fatbin/options.h"
#include "fatbin/units.h"

#include <cleave/fatbin.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SHARED_CUDART .imports = {"__cudaRegisterFatBinary"}, .has_wrappers = true

static void assert_chooses(made_bytes bytes, image_targets targets, const char *expected)
{
    image found;
    char name[16];
    assert_int_equal(image_read((byte_view){bytes.start, bytes.size}, targets, &found), CLEAVE_OK);
    snprintf(name, sizeof name, "%u%s", found.ptx.architecture, found.ptx.suffix);
    assert_string_equal(name, expected);
}

static void each_target_gets_the_ptx_that_it_can_compile(void **state)
{
    (void)state;
    made_bytes bytes = IMAGE({.ptx = "", .architecture = 100, .flags = ONE_FAMILY},
                             {.ptx = "", .architecture = 90, .flags = ONE_ARCHITECTURE},
                             {.ptx = "", .architecture = 90}, {.ptx = "", .architecture = 80},
                             {.ptx = "", .architecture = 86, .kind = KIND_MACHINE_CODE});
    assert_chooses(bytes, (image_targets){75, 90, false}, "0");
    assert_chooses(bytes, (image_targets){86, 90, false}, "80");
    assert_chooses(bytes, (image_targets){90, 90, false}, "90a");
    assert_chooses(bytes, (image_targets){90, 100, false}, "90");
    assert_chooses(bytes, (image_targets){100, 103, false}, "100f");
    assert_chooses(bytes, (image_targets){100, 120, false}, "90");
    assert_chooses(bytes, (image_targets){120, 120, false}, "90");
    assert_chooses(bytes, (image_targets){75, 75, true}, "80");
}

static void options_are_read_as_nvcc_records_them(void **state)
{
    (void)state;
    const struct {
        const char *text;
        recorded_options wanted;
    } cases[] = {
        {"", {0}},
        {"-O3 --fmad=true --generate-line-info --maxrregcount", {0}},
        {"-O1 -v --compile-only  --fmad false -maxrregcount=32 ",
         {32, CLEAVE_OPTIMIZATION_LITTLE, CLEAVE_LOAD_CACHE_DEFAULT, true}},
        {"-dlcm=cg --maxrregcount 40 --opt-level=2",
         {40, CLEAVE_OPTIMIZATION_SOME, CLEAVE_LOAD_CACHE_L2_ONLY, false}},
        {" -g --dont-merge-basicblocks --return-at-end -O3 --def-load-cache ca -maxrregcount=999",
         {255, CLEAVE_OPTIMIZATION_NONE, CLEAVE_LOAD_CACHE_ALL, false}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        recorded_options found =
            options_read((byte_view){(const unsigned char *)cases[i].text, strlen(cases[i].text)});
        assert_int_equal(found.max_registers, cases[i].wanted.max_registers);
        assert_int_equal(found.optimization, cases[i].wanted.optimization);
        assert_int_equal(found.load_cache, cases[i].wanted.load_cache);
        assert_int_equal(found.forbids_contraction, cases[i].wanted.forbids_contraction);
    }
    char *rounded = NULL;
    assert_int_equal(forbid_contraction("add.f32 a; mul.ftz.f64 b; sub.f16x2 c; add.s32 d; "
                                        "mul.rz.f32 e; atom.add.f32 f; fma.rn.f32 g; call add;",
                                        &rounded),
                     CLEAVE_OK);
    assert_string_equal(rounded, "add.rn.f32 a; mul.rn.ftz.f64 b; sub.rn.f16x2 c; add.s32 d; "
                                 "mul.rz.f32 e; atom.add.f32 f; fma.rn.f32 g; call add;");
    free(rounded);
}

static void debugging_information_goes_with_what_it_names(void **state)
{
    (void)state;
    char text[] = ".version 8.0\n.target sm_80, debug\n.global .u32 kept, debug\n;\n"
                  ".extern .global .u32 lost;\n"
                  ".section .debug_info { .b64 lost }\n.section .debug_str { .b8 0 }\n";
    made_bytes bytes = IMAGE({.code = {(unsigned char *)text, sizeof text}});
    unit_set set = {.targets = {80, 80, false}, .is_relocatable = true};
    image entries;
    OK(image_read((byte_view){bytes.start, bytes.size}, set.targets, &entries));
    OK(units_add(&set, &entries));
    OK(units_separate(&set));
    const char *left = set.units.items[0].ptx;
    assert_contains(left, "sm_80       \n.global .u32 kept, debug\n");
    assert_contains(left, ".debug_str");
    assert_null(strstr(left, "lost"));
    units_release(&set);
}

static cleave_binary *opened;

static cleave_status open_bytes(made_bytes bytes, uint32_t architecture)
{
    cleave_binary_close(opened);
    opened = NULL;
    test_write_file(test_scratch_path("program"), bytes.start, bytes.size);
    return cleave_binary_open(test_scratch_path("program"), architecture, &opened);
}

/* Valid until the next call. */
static cleave_binary_info survey_for(uint32_t architecture, made_program program)
{
    cleave_binary_info info;
    OK(open_bytes(made_executable(&program), architecture));
    OK(cleave_binary_describe(opened, &info));
    return info;
}

#define SURVEY(...) survey_for(80, (made_program){__VA_ARGS__})

static made_bytes machine_code_alone(const char *kernel)
{
    made_bytes code = made_machine_code(kernel);
    return IMAGE({.kind = KIND_MACHINE_CODE, .code = code, .flags = WITH_ZSTD});
}

static void a_program_is_judged_by_its_kernels(void **state)
{
    (void)state;
    made_bytes good = IMAGE({.ptx = KERNEL_OF("a", 1) KERNEL_OF("b", 2), .flags = WITH_ZSTD});
    cleave_binary_info info =
        SURVEY(.imports = {"__cudaRegisterFatBinary", "cudaMalloc"},
               .libraries = {"libcudart.so.13"}, .images = {machine_code_alone(NULL), good},
               .has_wrappers = true);
    assert_string_equal(info.imports[1], "cudaMalloc");
    assert_string_equal(info.libraries[0], "libcudart.so.13");
    assert_true(!info.imports[2] && !info.libraries[1]);
    assert_true(!info.why_no_ptx && !info.unusual_memory && !info.has_static_cudart);
    assert_int_equal(info.kernel_count, 2);

    info = SURVEY(SHARED_CUDART, .images = {good, machine_code_alone("_Z4stepPi")});
    assert_string_equal(info.why_no_ptx, "the kernel step has no PTX");
    assert_int_equal(info.kernel_count, 3);

    made_program newer = {
        .images = {
            IMAGE({.ptx = KERNEL_OF("k", 1), .architecture = 90, .flags = ONE_ARCHITECTURE})}};
    assert_contains(survey_for(100, newer).why_no_ptx, "the kernel k has PTX for sm_90a, but");
    assert_null(survey_for(90, newer).why_no_ptx);
    assert_null(survey_for(0, newer).why_no_ptx);

    assert_contains(SURVEY(.images = {IMAGE({.kind = KIND_LTO, .ptx = ""})}).why_no_ptx,
                    "link-time optimisation");
    good.start[AT_HEADER_SIZE] = 0;
    assert_contains(SURVEY(.images = {good}).why_no_ptx, "damaged");
}

static void linked_units_are_judged_together(void **state)
{
    (void)state;
    made_bytes unit = IMAGE({.ptx = KERNEL_OF("a", 1) STORING(".weak", "instance", "")});
    made_bytes other = IMAGE({.ptx = STORING(".weak", "instance", "")});
    cleave_binary_info info =
        SURVEY(.images = {machine_code_alone("a")}, .unlinked_images = {unit, other});
    assert_null(info.why_no_ptx);
    assert_int_equal(info.kernel_count, 2);
    info = SURVEY(.images = {machine_code_alone("b")},
                  .unlinked_images = {unit, IMAGE({.kind = KIND_LTO, .ptx = ""})});
    assert_contains(info.why_no_ptx, "the kernel b has code for link-time optimisation");
    info = SURVEY(.unlinked_images = {IMAGE({.ptx = first_linked_unit}),
                                      IMAGE({.ptx = second_linked_unit})});
    assert_string_equal(info.why_no_ptx,
                        "the kernel caller needs helper from another translation unit");
}

static void unusual_memory_is_named(void **state)
{
    (void)state;
    made_bytes managed = IMAGE({.ptx = ".global .attribute(.managed) .align 4 .u32 total;"});
    made_bytes texture =
        IMAGE({.ptx = STORING("", "blur", "tex.1d.v4.s32.s32 {%r,%r,%r,%r}, [%p, {%r}];")});
    made_bytes neither =
        IMAGE({.ptx = ".global .u32 tex;" STORING("", "managed", "ld.u32 %r, [tex];")});
    assert_string_equal(SURVEY(.images = {managed}).unusual_memory,
                        "the __managed__ variable total");
    assert_contains(SURVEY(.unlinked_images = {texture}).unusual_memory, "a surface in blur");
    assert_null(SURVEY(.images = {neither}).unusual_memory);
}

/* An entry that would fail if it were unpacked shows that it was not. */
static void large_code_is_unpacked_only_if_it_matters(void **state)
{
    (void)state;
    made_bytes small = IMAGE({.ptx = KERNEL_OF("a", 1)});
    made_bytes large = IMAGE({.ptx = KERNEL_OF("b", 1), .flags = WITH_ZSTD});
    memcpy(large.start + AT_UNPACKED_SIZE, &(uint64_t){100 << 20}, sizeof(uint64_t));
    assert_null(SURVEY(SHARED_CUDART, .images = {small, large}).why_no_ptx);
    assert_contains(
        SURVEY(SHARED_CUDART, .images = {small, large, machine_code_alone("c")}).why_no_ptx,
        "c has no PTX");
    assert_contains(
        SURVEY(.imports = {"__cudaRegisterManagedVar"}, .images = {small, large}).why_no_ptx,
        "does not match");
}

/* Its section of fat binaries is stretched over what follows it, which reads as damage. */
static const char *verdict_on_stretched(made_program program, uint64_t size)
{
    made_bytes small = made_executable(&program);
    made_bytes large = {calloc(small.size + size, 1), small.size + size};
    assert_non_null(large.start);
    memcpy(large.start, small.start, small.size);
    elf_file file;
    OK(elf_read((byte_view){small.start, small.size}, &file));
    Elf64_Shdr section = elf_section_named(&file, ".nv_fatbin").header;
    Elf64_Shdr *header = memmem(large.start, small.size, &section, sizeof section);
    assert_non_null(header);
    header->sh_size = size;
    cleave_binary_info info;
    OK(open_bytes(large, 80));
    free(large.start);
    OK(cleave_binary_describe(opened, &info));
    return info.why_no_ptx;
}

static void a_large_library_with_its_own_cudart_is_not_looked_into(void **state)
{
    (void)state;
    assert_null(verdict_on_stretched((made_program){.has_wrappers = true}, 5 << 20));
    assert_non_null(verdict_on_stretched((made_program){.has_wrappers = true}, 1 << 20));
    assert_non_null(verdict_on_stretched((made_program){SHARED_CUDART}, 5 << 20));
}

static void a_static_cudart_is_seen_with_no_symbols(void **state)
{
    (void)state;
    const char *mark = "... /cudart.shm.%x";
    assert_true(SURVEY(.imports = {"puts"}, .has_wrappers = true).has_static_cudart);
    assert_true(SURVEY(.imports = {"dlopen"}, .constants = mark).has_static_cudart);
    assert_false(SURVEY(.imports = {"dlopen"}, .constants = "libcuda.so.1").has_static_cudart);
    assert_false(SURVEY(.imports = {"dlopen"}, .constants = mark, .own_name = "libcudart.so.13")
                     .has_static_cudart);
}

static void other_files_are_refused(void **state)
{
    (void)state;
    unsigned char script[] = "#!/bin/sh\n";
    FAILS(CLEAVE_ERROR_UNSUPPORTED, "program is no ELF object",
          open_bytes((made_bytes){script, sizeof script}, 0));
    FAILS(CLEAVE_ERROR_UNSUPPORTED, "no ELF object", open_bytes((made_bytes){script, 0}, 0));
    FAILS(CLEAVE_ERROR_UNSUPPORTED, "no ELF object", open_bytes(made_machine_code("k"), 0));
    made_bytes whole = made_executable(&(made_program){0});
    FAILS(CLEAVE_ERROR_ARGUMENT, "program is damaged: its table of sections",
          open_bytes((made_bytes){whole.start, whole.size - 1}, 0));
    memset(whole.start + whole.size - sizeof(Elf64_Shdr) + offsetof(Elf64_Shdr, sh_size), 0xff, 8);
    FAILS(CLEAVE_ERROR_ARGUMENT, "a section lies outside", open_bytes(whole, 0));
    assert_int_equal(mkfifo(test_scratch_path("pipe"), 0600), 0);
    FAILS(CLEAVE_ERROR_UNSUPPORTED, "no ELF object",
          cleave_binary_open(test_scratch_path("pipe"), 0, &opened));
    FAILS(CLEAVE_ERROR_NOT_FOUND, "absent", cleave_binary_open("absent", 0, &opened));
    FAILS(CLEAVE_ERROR_ARGUMENT, "path is NULL", cleave_binary_open(NULL, 0, &opened));
}

static void mutate(test_rng *rng, unsigned char *bytes, size_t size)
{
    static const uint64_t edges[] = {0, 1, 64, 1 << 27, INT32_MAX, UINT32_MAX, UINT64_MAX - 15};
    size_t place = test_random(rng) % (size - 8);
    size_t other = test_random(rng) % (size - 8);
    switch (test_random(rng) % 4) {
    case 0:
        bytes[place] ^= (unsigned char)(1U << other % 8);
        break;
    case 1:
        bytes[place] = (unsigned char)"{}();.\"/ "[other % 9];
        break;
    case 2:
        memcpy(bytes + place / 4 * 4, &edges[other % COUNT(edges)], test_random(rng) % 2 ? 4 : 8);
        break;
    default:
        memmove(bytes + place, bytes + other, 8);
    }
}

static void mutations_are_refused_or_read(void **state)
{
    (void)state;
    made_up_reset();
    made_bytes code = made_machine_code("k");
    made_bytes first = IMAGE({.ptx = first_linked_unit, .options = "--fmad false -O1"});
    made_bytes second = IMAGE({.ptx = second_linked_unit});
    made_bytes packed = IMAGE({.kind = KIND_MACHINE_CODE, .code = code, .flags = WITH_ZSTD},
                              {.ptx = KERNEL_OF("k", 1), .flags = WITH_LZ4},
                              {.ptx = KERNEL_OF("k", 2), .flags = WITH_ZSTD, .architecture = 80});
    made_bytes bare = IMAGE({.kind = KIND_MACHINE_CODE, .code = code});
    const made_bytes seeds[] = {
        {first.start, first.size + second.size},
        packed,
        made_executable(
            &(made_program){SHARED_CUDART, .libraries = {"libc.so.6"}, .images = {bare, packed}}),
        made_executable(&(made_program){.images = {bare}, .unlinked_images = {first, second}}),
    };
    enum {
        ROUNDS = 4000
    };
    test_rng rng = {6};
    int with_kernels = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        made_bytes seed = seeds[round % COUNT(seeds)];
        size_t size = round % 13 ? seed.size : 9 + test_random(&rng) % (seed.size - 9);
        /* Of just that size, so that a sanitizer sees a read past it. */
        unsigned char *bytes = malloc(size);
        assert_non_null(bytes);
        memcpy(bytes, seed.start, size);
        for (int64_t left = test_random_between(&rng, 1, 4); left > 0; left--)
            mutate(&rng, bytes, size);
        bool has_kernels = false;
        const char *broken = exercise((byte_view){bytes, size}, &has_kernels);
        free(bytes);
        if (broken)
            fail_msg("round %zu: %s", round, broken);
        with_kernels += has_kernels;
    }
    assert_in_range(with_kernels, ROUNDS / 10, ROUNDS * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_target_gets_the_ptx_that_it_can_compile),
        cmocka_unit_test(options_are_read_as_nvcc_records_them),
        cmocka_unit_test(debugging_information_goes_with_what_it_names),
        cmocka_unit_test(a_program_is_judged_by_its_kernels),
        cmocka_unit_test(linked_units_are_judged_together),
        cmocka_unit_test(unusual_memory_is_named),
        cmocka_unit_test(large_code_is_unpacked_only_if_it_matters),
        cmocka_unit_test(a_large_library_with_its_own_cudart_is_not_looked_into),
        cmocka_unit_test(a_static_cudart_is_seen_with_no_symbols),
        cmocka_unit_test(other_files_are_refused),
        cmocka_unit_test(mutations_are_refused_or_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
