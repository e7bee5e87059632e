// Hot stripes blur on a plate with cold surroundings. An ordinary program for one GPU:
//     nvcc -arch=sm_75 -cudart shared plain.cu -o plain && cleave run ./plain [SIDE]
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

__global__ void diffuse(const float *in, float *out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    int i = y * n + x;
    float west = x > 0 ? in[i - 1] : 0, east = x < n - 1 ? in[i + 1] : 0;
    float north = y > 0 ? in[i - n] : 0, south = y < n - 1 ? in[i + n] : 0;
    out[i] = (in[i] + west + east + north + south) / 5;
}

static void check(cudaError_t result)
{
    if (result != cudaSuccess) {
        std::fprintf(stderr, "plate: %s\n", cudaGetErrorString(result));
        std::exit(1);
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? std::atoi(argv[1]) : 200;
    if (n < 1 || n > 46000) {
        std::fprintf(stderr, "plate: the side must be from 1 to 46000\n");
        return 2;
    }
    std::vector<float> plate(n * n);
    for (int i = 0; i < n * n; i++)
        plate[i] = i % 97;

    float *in, *out;
    size_t bytes = plate.size() * sizeof(float);
    check(cudaMalloc(&in, bytes));
    check(cudaMalloc(&out, bytes));
    check(cudaMemcpy(in, plate.data(), bytes, cudaMemcpyHostToDevice));

    unsigned blocks = (n + 15) / 16;
    for (int step = 0; step < 20; step++) {
        diffuse<<<dim3(blocks, blocks), dim3(16, 16)>>>(in, out, n);
        check(cudaGetLastError());
        std::swap(in, out);
    }

    check(cudaMemcpy(plate.data(), in, bytes, cudaMemcpyDeviceToHost));
    check(cudaFree(in));
    check(cudaFree(out));
    std::printf("the heat left is %.6f\n", std::accumulate(plate.begin(), plate.end(), 0.0));
}
