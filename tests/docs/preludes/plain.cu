// The manual's program for one GPU, which is run by `cleave run`.
#include "plate.cuh"

int main()
{
    std::vector<float> plate(n * n);
    size_t bytes = plate.size() * sizeof(float);
    float *in, *out;
#include "porting/1-cleave-run.inc"
    return cudaGetLastError() != cudaSuccess || !has_taken_20_steps(plate);
}
