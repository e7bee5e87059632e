/* Runs the conformance cases on a GPU and on the interpreter, and compares the results.
 *
 *   --digests FILE   if all agree, write the digests that the test without a GPU reads
 *   --save FILE      keep the GPU's results
 *   --replay FILE    take the GPU's results from such a file
 *   --ptx FILE       write the PTX of the generated forms, and stop */
#include "suite.h"
#include "support/testing.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LEAST_ARCHITECTURE = 9,
    NAME_BYTES = 128,
};

static struct {
    const char *digests, *save, *replay, *ptx;
} options;

/* What a file of results starts with, and what each case in it does. */
typedef struct record {
    char name[NAME_BYTES];
    uint64_t row_count;
} record;

static record device;

#define assert_cuda(call)                                          \
    do {                                                           \
        cudaError_t error_ = (call);                               \
        if (error_ != cudaSuccess)                                 \
            fail_msg("%s: %s", #call, cudaGetErrorString(error_)); \
    } while (0)

static void launch_on_gpu(cudaLibrary_t library, const suite_launch *launch, sample_row *memory,
                          sample_row *rows)
{
    cudaKernel_t kernel;
    sample_row *results = memory + SAMPLE_ROWS;
    void *parameters[] = {&memory, &results};
    size_t bytes = launch->row_count * sizeof(sample_row);
    assert_cuda(cudaLibraryGetKernel(&kernel, library, launch->kernel));
    assert_cuda(cudaMemset(results, 0, bytes));

    FILE *output = launch->prints ? tmpfile() : NULL;
    fflush(stdout);
    int standard_output = dup(STDOUT_FILENO);
    if (output)
        dup2(fileno(output), STDOUT_FILENO);
    cudaError_t error =
        cudaLaunchKernel(kernel, (dim3){launch->grid[0], launch->grid[1], launch->grid[2]},
                         (dim3){launch->block[0], launch->block[1], launch->block[2]}, parameters,
                         CASE_DYNAMIC_SHARED_BYTES, NULL);
    if (error == cudaSuccess)
        error = cudaDeviceSynchronize();
    fflush(stdout);
    dup2(standard_output, STDOUT_FILENO);
    close(standard_output);
    if (error != cudaSuccess)
        fail_msg("%s: %s", launch->kernel, cudaGetErrorString(error));

    assert_cuda(cudaMemcpy(rows[launch->first_row], results, bytes, cudaMemcpyDeviceToHost));
    if (output)
        suite_take_output(output, rows[launch->first_row]);
}

static void run_on_gpu(const suite *s, sample_row *rows)
{
    void *memory;
    /* Room for the recursive cases, as compiled with -G. */
    assert_cuda(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
    assert_cuda(cudaMalloc(&memory, (SAMPLE_ROWS + MOST_LAUNCH_ROWS) * sizeof(sample_row)));
    assert_cuda(
        cudaMemcpy(memory, s->samples, SAMPLE_ROWS * sizeof(sample_row), cudaMemcpyHostToDevice));
    for (const suite_module *m = s->modules.items; m < s->modules.items + s->modules.count; m++) {
        cudaLibrary_t library;
        assert_cuda(cudaLibraryLoadData(&library, m->ptx, NULL, NULL, 0, NULL, NULL, 0));
        for (size_t i = 0; i < m->launches.count; i++)
            launch_on_gpu(library, &m->launches.items[i], memory, rows);
        assert_cuda(cudaLibraryUnload(library));
    }
    assert_cuda(cudaFree(memory));
}

static void save_results(const suite *s, sample_row *rows)
{
    FILE *file = fopen(options.save, "wb");
    assert_non_null(file);
    fwrite(&device, sizeof device, 1, file);
    for (const suite_case *c = s->cases.items; c < s->cases.items + s->cases.count; c++) {
        record header = {.row_count = c->row_count};
        snprintf(header.name, sizeof header.name, "%s", c->name);
        fwrite(&header, sizeof header, 1, file);
        fwrite(rows[c->first_row], sizeof(sample_row), c->row_count, file);
    }
    assert_false(ferror(file));
    assert_int_equal(fclose(file), 0);
}

/* A case that the file lacks keeps its zeros, and so differs. */
static void replay_results(const suite *s, sample_row *rows)
{
    FILE *file = fopen(options.replay, "rb");
    assert_non_null(file);
    assert_int_equal(fread(&device, sizeof device, 1, file), 1);
    device.name[NAME_BYTES - 1] = '\0';
    for (record header; fread(&header, sizeof header, 1, file);) {
        const suite_case *c = s->cases.items, *end = c + s->cases.count;
        while (c < end && strncmp(c->name, header.name, NAME_BYTES) != 0)
            c++;
        if (c < end && c->row_count == header.row_count)
            assert_int_equal(fread(rows[c->first_row], sizeof(sample_row), c->row_count, file),
                             c->row_count);
        else
            assert_int_equal(fseek(file, (long)(header.row_count * sizeof(sample_row)), SEEK_CUR),
                             0);
    }
    fclose(file);
}

static void write_digests(const suite *s, sample_row *interpreted, sample_row *on_gpu)
{
    FILE *file = fopen(options.digests, "w");
    assert_non_null(file);
    fprintf(file,
            "# Written by test_interpreter_gpu --digests, on an %s.\n"
            "# = is the digest of the GPU's results. ~ is that of the interpreter's, which were\n"
            "# within the case's tolerance of the GPU's.\n"
            "nvcc %s\n",
            device.name, NVCC_VERSION);
    for (const suite_case *c = s->cases.items; c < s->cases.items + s->cases.count; c++) {
        bool is_exact = suite_case_is_exact(c);
        fprintf(file, "%08x %c %s\n", suite_digest(c, is_exact ? on_gpu : interpreted),
                is_exact ? '=' : '~', c->name);
    }
    assert_false(ferror(file));
    assert_int_equal(fclose(file), 0);
}

static void the_interpreter_agrees_with_the_gpu(void **state)
{
    (void)state;
    suite s;
    suite_create(&s);
    sample_row *on_gpu = calloc(s.row_count, sizeof *on_gpu);
    assert_non_null(on_gpu);
    (options.replay ? replay_results : run_on_gpu)(&s, on_gpu);
    if (options.save)
        save_results(&s, on_gpu);

    sample_row *interpreted = suite_interpret(&s, false);
    size_t exact = 0, differing = 0;
    for (const suite_case *c = s.cases.items; c < s.cases.items + s.cases.count; c++) {
        exact += suite_case_is_exact(c);
        differing += !suite_results_agree(c, interpreted, on_gpu);
    }
    printf("%s: %zu cases compared bit for bit and %zu within a tolerance; %zu differ\n",
           device.name, exact, s.cases.count - exact, differing);
    if (options.digests && !differing)
        write_digests(&s, interpreted, on_gpu);
    free(interpreted);
    free(on_gpu);
    suite_destroy(&s);
    assert_int_equal(differing, 0);
}

static bool read_options(char **words)
{
    for (; *words; words += 2) {
        const char **option = strcmp(*words, "--digests") == 0  ? &options.digests
                              : strcmp(*words, "--save") == 0   ? &options.save
                              : strcmp(*words, "--replay") == 0 ? &options.replay
                              : strcmp(*words, "--ptx") == 0    ? &options.ptx
                                                                : NULL;
        if (!option || !words[1])
            return false;
        *option = words[1];
    }
    return true;
}

static bool find_gpu(void)
{
    struct cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceProperties(&properties, 0);
    if (error != cudaSuccess) {
        printf("skipped: no usable GPU: %s\n", cudaGetErrorString(error));
        return false;
    }
    snprintf(device.name, sizeof device.name, "%.100s", properties.name);
    if (properties.major < LEAST_ARCHITECTURE)
        printf("skipped: the cases need sm_90, which the %s lacks\n", device.name);
    return properties.major >= LEAST_ARCHITECTURE;
}

int main(int argc, char **argv)
{
    if (argc < 1 || !read_options(argv + 1)) {
        fputs("options: --digests FILE, --save FILE, --replay FILE, --ptx FILE\n", stderr);
        return EXIT_FAILURE;
    }
    if (options.ptx) {
        suite s = {0};
        suite_add_forms(&s);
        test_write_text(options.ptx, s.modules.items->ptx);
        suite_destroy(&s);
        return EXIT_SUCCESS;
    }
    if (!options.replay && !find_gpu())
        return TEST_SKIPPED;
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_interpreter_agrees_with_the_gpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
