#include "algorithms.h"

#include <cstdio>
#include <cstdlib>

static int failures;

void expect(const char *name, bool holds)
{
    if (!holds)
        std::printf("%s is wrong\n", name);
    failures += !holds;
}

/* Takes the count of numbers, and any further word to free all memory before the exit. */
int main(int argc, char **argv)
{
    std::vector<int> numbers(argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 20011);
    unsigned state = 1;
    for (int &number : numbers) {
        state = state * 1664525 + 1013904223;
        number = static_cast<int>((state >> 8) % 1000);
    }
    check_thrust(numbers);
    check_cub(numbers);
    if (argc > 2)
        free_thrusts_vector();
    if (!failures)
        std::puts("ok");
    return failures != 0;
}
