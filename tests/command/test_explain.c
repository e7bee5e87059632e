/* `cleave explain`, on CPU devices. */
#include "command/shell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROGRAMS "CLEAVE_DEVICES=cpu:2 cleave explain programs.cu "
#define OWN "cleave explain own.cu --devices cpu:2 "
#define HEAT PROGRAMS "diffuse --grid 4x4 --block 16x16 "
#define PLATES "'in=f32[64x64]' 'out=f32[64x64]' "

static const char OWN_KERNELS[] =
    "__constant__ int taps[4];\n"
    "__constant__ long long shift;\n"
    "#ifndef MORE\n#define MORE 0\n#endif\n"
    "struct inner { char flag; double scale; };\n"
    "struct job { short first; inner more; float *out; };\n"
    "struct point { float x, y, z, w; };\n"
    "#define I (int)(blockIdx.x * blockDim.x + threadIdx.x)\n"
    "__global__ void tap(const int *in, int *out) { out[I] = in[I + taps[1] + shift]; }\n"
    "__global__ void nested(job j) { if (j.more.flag) j.out[I + j.first] = j.more.scale; }\n"
    "__global__ void field(point *p) { p[I].y = 1; }\n"
    "__global__ void maybe(int *out, const int *in, bool on) { if (on) out[I] = in ? in[I] : 0; }\n"
    "extern \"C\" __global__ void bare(int *out, long long at) { out[I + at] = 1; }\n"
    "__global__ void scatter(int *out, const int *to) { out[to[I]] = I; }\n"
    "template <typename T, int N> __global__ void spread(T *out) { out[N * I + MORE] = 1; }\n";

/* The programs' kernels go into one file, without the host code that would need nvcc. */
static int write_sources(void **state)
{
    (void)state;
    char line[4096];
    snprintf(line, sizeof line,
             "{ ln -s '%s' samples; echo 'typedef unsigned char uint8_t; typedef unsigned short "
             "uint16_t;'; for name in heat2d life heat3d saxpy transpose histogram blur compact; "
             "do echo \"#line 1 \\\"$name.cu\\\"\"; sed 's/^#include.*//; /^static uint32_t seed/,"
             "$d' '%s'/$name.cu; done; } >programs.cu; true",
             test_source_path("samples"), test_source_path("samples/programs"));
    test_write_text(test_scratch_path("own.cu"), OWN_KERNELS);
    return shell(line);
}

static void assert_says_all(const char *line, const char *const *parts)
{
    if (shell(line) != 0)
        fail_msg("%s\nfailed:\n%s", line, shell_errors);
    for (; *parts; parts++)
        assert_contains(shell_output, *parts);
}

#define assert_says(line, ...) assert_says_all((line), (const char *const[]){__VA_ARGS__, NULL})

static void stencils_move_their_halos(void **state)
{
    (void)state;
    assert_says(PROGRAMS "diffuse --devices cpu:4 --grid 64x32 --block 16x16 'in=f32[1024x512]' "
                         "'out=f32[1024x512]' 1024 512 0.2",
                "Split along y into 4 pieces.\n", "Partition 1 runs blocks y 8-15 and",
                "rows 127-256\n  out  writes rows 128-255, columns 1-1022\n",
                "Repeated, each launch moves nothing.\n", "in   2 -> 1  row 256",
                "Repeated with `in` and `out` swapped, each launch moves 2");
    assert_says(PROGRAMS "generation --devices cpu:8 --grid 64x64 --block 16x16 "
                         "'world=u8[1024x1024]' 'next=u8[1024x1024]' 1024 1024",
                "world  reads rows 0-128 and 1023\n  next   writes rows 0-127\n",
                "world  7 -> 0  row 1023 (1 KiB)\n", "swapped, each launch moves 16 KiB");
    assert_says(PROGRAMS "heatStep --devices cpu:4 --grid 32x128x64 --block 16x4x4 "
                         "'next=f64[512x512x256]' 'cur=f64[512x512x256]' 512 512 256 0.1",
                "Split along z", "next  writes planes 64-127, rows 1-510, columns 1-510\n",
                "planes 63-128\n", "cur   0 -> 1  plane 63", "`cur` and `next` swapped");
    assert_says(PROGRAMS "boxBlur --devices cpu:2 --grid 20x60 --block 32x8 --shared 864 "
                         "'{src=u16[640x480], dst=u16[640x480], u64:1280, u64:1280, 640, 480, 2}'",
                "src  reads rows 0-241\n  dst  writes rows 0-239\n",
                "src  0 -> 1  rows 238-239 (2.5 KiB)\n");
}

static void other_patterns_are_told_in_their_own_terms(void **state)
{
    (void)state;
    assert_says(PROGRAMS "saxpy --devices cpu:3 --grid 24 --block 256 1000000 2 'x=f32[1000000]' "
                         "'y=f32[1000000]'",
                "x  reads elements 0-2047 of every 6144\n",
                "y  reads and writes elements 2048-4095 of every 6144\n",
                "Repeated, each launch moves nothing.\n");
    assert_says(PROGRAMS "transposeAdd --devices cpu:2 --grid 8x8 --block 32x8 'in=i32[256x256]' "
                         "'out=i32[256x256]' 256 256 1",
                "rows 128-255\n", "columns 128-255\n", "rows 0-127, columns 128-255 (64 KiB)\n",
                /* The cut changes axis with each launch, and so follows the data. */
                "swapped, each launch moves nothing.\n");
    assert_says(PROGRAMS "countBytes --devices cpu:2 --grid 32 --block 128 'data=u8[65536]' 65536 "
                         "'bins=u32[256]'",
                "data  reads bytes 32768-65535\n", "bins  updates all, by atomic add\n",
                "Repeated, each launch moves 1 KiB", "bins  1 -> 0  all (1 KiB), to be combined\n");
    assert_says(PROGRAMS "keepIndivisible --devices cpu:2 --grid 64 --block 256 'in=i32[16384]' "
                         "16384 3 'out=i32[16384]' 'kept=i32[1]'",
                "Not split: it uses the result of an atomic", "(compact.cu:21)",
                "in    1 -> 0  elements 8192-16383 (32 KiB)\n");
    assert_says(OWN "scatter --grid 2 --block 50 'out=i32[100]' 'to=i32[100]'",
                "Not split: ", "`out`", "own.cu:15");
}

static void every_form_of_argument_reaches_the_kernel(void **state)
{
    (void)state;
    assert_says(OWN "tap --grid 2 --block 50 'a=i32[999]+100' a+800 --set 'taps={9,-30}' "
                    "--set shift=-2",
                "reads elements 68-117\n", "writes elements 800-849\n");
    assert_says(OWN "nested --grid 2 --block 50 '{first=i16:7, {i8:1, f64:.5}, f32[200]}'",
                "array 1  writes elements 57-106\n");
    assert_says(OWN "field --grid 2 --block 50 'p=f32x4[100]'",
                "p  writes bytes 4-7 of every 16 from 4 to 791\n");
    assert_says(OWN "maybe --grid 2 --block 50 'out=i32[100]' null true", "writes elements 50-99");
    assert_says(OWN "maybe --grid 2 --block 50 'out=i32[100]' out false", "touches no array");
    assert_says(OWN "bare --grid=2 --block=50 'out=i32[200]+20' -0x10", "writes elements 4-53\n");
    assert_says(OWN "'spread<short, 3>' -D MORE=1 --grid 2 --block 50 'out=i16[300]' -- -std=c++17",
                "Kernel spread<short, 3>: ", "writes every third element from 151 to 298\n");
    assert_says(HEAT "--devices cpu:1 " PLATES "64 64 0.2f", "Not split: there is only one",
                "add --devices cpu:4");
    assert_says(HEAT "--devices cpu:2 " PLATES "64 64 1 --swap out,in --all",
                "`out` and `in` swapped");
}

static void it_says_what_there_is_to_give(void **state)
{
    (void)state;
    assert_says("cleave explain --help", "--grid SIZE", "--set NAME=VALUE", "in=f32[640x480]");
    assert_says(PROGRAMS, "programs.cu has 9 kernels:\n",
                "  saxpy(int, float, float const*, float*)\n");
    assert_fails(PROGRAMS "saxpy 5", 2,
                 "saxpy takes 4 arguments, but was given 1:\n"
                 "   1  int: an integer of 4 bytes\n"
                 "   2  float: a float of 4 bytes\n"
                 "   3  float const*: an array\n");
    assert_fails(PROGRAMS "boxBlur 1 2", 2, "BlurJob: a struct of 48 bytes\nQuote a struct's");
    assert_fails(PROGRAMS "difuse", 2, "has no kernel 'difuse'. It has: diffuse(");
}

static void bad_input_is_refused(void **state)
{
    (void)state;
    static const char *const misuses[][2] = {
        {"cleave explain", "name a .cu or .ptx file"},
        {"cp own.cu own.c; cleave explain own.c", "is not a .cu or .ptx file"},
        {"cleave explain own.ptx -DN=1", "is compiled already"},
        {OWN "-I", "-I needs a value"},
        {OWN "--grid 4x0", "--grid is '4x0', but must be one to three sizes"},
        {OWN "--block 1x2x3x4", "--block is"},
        {OWN "--grid 4294967296", "--grid is"},
        {OWN "--gird 4", "unknown flag '--gird'"},
        {OWN "--devices cpu:0", "cpu:0"},
        {PROGRAMS "diffuse " PLATES "64 64 1", "give the launch's shape"},
        {HEAT PLATES "64 64 1 --block 64x64", "its block has 4096 threads"},
        {HEAT PLATES "64 6.5 1", "argument 4 (int: an integer of 4 bytes) is '6.5'"},
        {HEAT PLATES "64 4294967296 1", "does not fit in an integer of 32 bits"},
        {HEAT PLATES "64 64 1e39", "does not fit in a float of 32 bits"},
        {HEAT PLATES "64 64 f16:65520", "does not fit in a float of 16 bits"},
        {HEAT PLATES "64 64 f64:1", "it has 8 bytes, not 4"},
        {HEAT PLATES "64 64 i32:1", "it must be a float"},
        {HEAT PLATES "in 64 1", "it must be a number"},
        {HEAT PLATES "64 '' 1", "a value is missing"},
        {HEAT PLATES "64 64 1 --swap in,up", "no array has that name"},
        {HEAT PLATES "64 64 1 --swap in", "no other array"},
        {HEAT "64 64 64 64 1", "it must be an array"},
        {HEAT "in out 64 64 1", "no earlier array is named 'in'"},
        {HEAT "'a=float[9]' a 64 64 1", "'float' is no type"},
        {HEAT "'a=f32[0]' a 64 64 1", "a shape is one to three sizes"},
        {HEAT "'a=f32[9]x' a 64 64 1", "'x' is left over"},
        {HEAT "'a=f32[9]' a+10 64 64 1", "more than the 9 elements"},
        {HEAT "'a=f32[9]' a-1 64 64 1", "may not point before"},
        {HEAT "'a=f32[9]' 'a=f32[9]' 64 64 1", "there is an array 'a' already"},
        {OWN "nested '{7, 1, null}'", "its fields take 16 bytes, not 32"},
        {OWN "nested '{7, {1}'", "',' or '}' is missing at its end"},
        {OWN "nested '{{{{{{{{{{{{{{{{{{{{'", "nested at most 16 deep"},
        {OWN "bare --grid 1 --block 1 null 0 --set taps", "must be NAME=VALUE"},
        {OWN "bare --grid 1 --block 1 null 0 --set tap=1", "has no variable 'tap'"},
        {OWN "bare --grid 1 --block 1 null 0 --set 'taps={1,2,3,4,5}'", "the variable has 16"},
    };
    for (size_t i = 0; i < sizeof misuses / sizeof *misuses; i++)
        assert_fails(misuses[i][0], 2, misuses[i][1]);
    assert_fails("cleave explain absent.cu", 1, "absent.cu");
    assert_fails("echo junk >junk.ptx; cleave explain junk.ptx", 1, "junk.ptx:1");
    assert_fails(HEAT "'a=f32[99999999x99999999]' a 64 64 1", 1, "an array may have at most");
}

static void the_manuals_example_is_what_it_prints(void **state)
{
    (void)state;
    static const char opening[] = "```console\n$ ";
    char *page = test_read_file(test_source_path("docs/explain.md"), NULL);
    assert_contains(page, opening);
    char *line = strstr(page, opening) + strlen(opening);
    assert_contains(line, "\nKernel ");
    char *output = strstr(line, "\nKernel ");
    *output++ = '\0';
    output[strstr(output, "```") - output] = '\0';
    assert_prints(line, output);
    free(page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stencils_move_their_halos),
        cmocka_unit_test(other_patterns_are_told_in_their_own_terms),
        cmocka_unit_test(every_form_of_argument_reaches_the_kernel),
        cmocka_unit_test(it_says_what_there_is_to_give),
        cmocka_unit_test(bad_input_is_refused),
        cmocka_unit_test(the_manuals_example_is_what_it_prints),
    };
    return cmocka_run_group_tests(tests, write_sources, NULL);
}
