// What the manual's example of compiling at run time loads.
template <typename T, int Count> __global__ void scale(T *x)
{
    static_assert(Count == N, "N comes from the options");
    x[threadIdx.x] *= Count;
}
