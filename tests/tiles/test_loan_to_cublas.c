/* A cuBLAS call that isn't ported, between calls that are. */
#include "tiles/fixture.h"

#include <cublas_v2.h>

static void axpy_works_on_lent_arrays(void **state)
{
    (void)state;
    const fixture *on = fixture_of(4, CLEAVE_ROUTE_AUTO);
    const point shape = {{301, 200}};
    model x = model_of_ints(on->context, shape, NULL);
    model y = model_of_ints(on->context, shape, &(cleave_tile_desc){.halo = {1, 1}});
    const int count = (int)box_cells(x.all);
    float *xs = x.truth.data;
    float *ys = y.truth.data;
    for (int i = 0; i < count; i++)
        ys[i] = (float)(i % 777);
    OK(cleave_array_upload(y.array, ys));

    cudaStream_t stream = NULL;
    cublasHandle_t handle = NULL;
    assert_int_equal(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    assert_int_equal(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
    assert_int_equal(cublasSetStream(handle, stream), CUBLAS_STATUS_SUCCESS);
    for (int step = 0; step < 3; step++) {
        void *from = NULL;
        void *to = NULL;
        for (int i = 0; i < count; i++) {
            xs[i] = (float)((i + step) % 1000);
            ys[i] += 2 * xs[i];
        }
        OK(cleave_array_upload(x.array, xs));
        OK(cleave_array_lend(x.array, CLEAVE_ACCESS_READ, stream, &from));
        OK(cleave_array_lend(y.array, CLEAVE_ACCESS_UPDATE, stream, &to));
        delay_stream(stream);
        assert_int_equal(cublasSaxpy(handle, count, &(float){2}, from, 1, to, 1),
                         CUBLAS_STATUS_SUCCESS);
        OK(cleave_array_return(x.array));
        OK(cleave_array_return(y.array));
    }
    assert_model_holds(&y);
    model_destroy(&x);
    model_destroy(&y);
    assert_int_equal(cublasDestroy(handle), CUBLAS_STATUS_SUCCESS);
    assert_int_equal(cudaStreamDestroy(stream), cudaSuccess);
}

int main(void)
{
    test_use_devices("gpu");
    const struct CMUnitTest tests[] = {cmocka_unit_test(axpy_works_on_lent_arrays)};
    return cmocka_run_group_tests(tests, NULL, fixtures_destroy);
}
