// It includes a header of cleave's, which the installation must find.
#include <cleave/view.cuh>

__global__ void life(cleave::view<const char> in, cleave::view<char> out)
{
    auto [x, y, z] = cleave::thread_cell();
    if (!out.contains(x, y))
        return;
    int alive = 0;
    for (int i = 0; i < 9; i++)
        alive += in(x + i % 3 - 1, y + i / 3 - 1);
    out(x, y) = alive == 3 || (alive == 4 && in(x, y));
}
