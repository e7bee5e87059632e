/* A library that calls.cu loads and unloads. */
__device__ int total = 40;

__global__ void add_to_total(int amount)
{
    total += amount;
}

extern "C" int plugin_add(int amount)
{
    int found = 0;
    add_to_total<<<1, 1>>>(amount);
    cudaMemcpyFromSymbol(&found, total, sizeof found);
    return found;
}
