// Loops of launches that are too small to split, whose arguments change each time. It is an
// ordinary program: time it alone and under `cleave run`.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <numeric>
#include <vector>

#define CHECK(call) check((call), #call)

namespace
{

constexpr int TILE = 16;
constexpr int PRIME = 251;
constexpr int ROUNDS = 5;

using table = std::vector<int>;

void check(cudaError_t status, const char *call)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "small_loops: %s: %s\n", call, cudaGetErrorString(status));
    exit(1);
}

table random_table(size_t count)
{
    table values(count);
    unsigned seed = 1;
    for (int &value : values) {
        seed = seed * 1664525U + 1013904223U;
        value = 1 + int(seed >> 16) % (PRIME - 1);
    }
    return values;
}

class on_device
{
  public:
    explicit on_device(const table &values) : count(values.size())
    {
        CHECK(cudaMalloc(&cells, count * sizeof(int)));
        CHECK(cudaMemcpy(cells, values.data(), count * sizeof(int), cudaMemcpyHostToDevice));
    }
    on_device(const on_device &) = delete;
    ~on_device()
    {
        cudaFree(cells);
    }
    void expect(const table &right) const
    {
        table found(count);
        CHECK(cudaMemcpy(found.data(), cells, count * sizeof(int), cudaMemcpyDeviceToHost));
        if (found == right)
            return;
        fputs("small_loops: a result differs from the host's\n", stderr);
        exit(1);
    }

    int *cells = nullptr;

  private:
    size_t count;
};

template <class Launch> double time_launches(int count, Launch launch)
{
    CHECK(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; i++)
        launch(i);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The first round loads the kernel, and is left out.
template <class Round> void report(const char *name, int size, int launches, Round round)
{
    round();
    double seconds[ROUNDS];
    std::generate(seconds, seconds + ROUNDS, round);
    std::sort(seconds, seconds + ROUNDS);
    printf("%-12s %5d %5d launches: %8.2f ms (%.2f-%.2f)\n", name, size, launches,
           1e3 * seconds[ROUNDS / 2], 1e3 * seconds[0], 1e3 * seconds[ROUNDS - 1]);
}

__host__ __device__ void extend_path(int *score, const int *cost, int n, int x, int y)
{
    const int i = y * n + x;
    score[i] = cost[i] + (score[i - 1] < score[i - n] ? score[i - 1] : score[i - n]);
}

__global__ void sweep_diagonal(int *score, const int *cost, int n, int diagonal, int first_tile)
{
    const int tile = first_tile + blockIdx.x;
    for (int turn = 0; turn < 2 * TILE - 1; turn++) {
        const int row = turn - int(threadIdx.x);
        if (row >= 0 && row < TILE)
            extend_path(score, cost, n, 1 + tile * TILE + threadIdx.x,
                        1 + (diagonal - tile) * TILE + row);
        __syncthreads();
    }
}

void wavefront(int tiles)
{
    const int n = tiles * TILE + 1;
    const table cost = random_table(size_t(n) * n);
    table right = cost;
    for (int y = 1; y < n; y++)
        for (int x = 1; x < n; x++)
            extend_path(right.data(), cost.data(), n, x, y);
    report("wavefront", n, 2 * tiles - 1, [&] {
        const on_device score(cost), costs(cost);
        const double seconds = time_launches(2 * tiles - 1, [&](int diagonal) {
            const int first = std::max(0, diagonal - tiles + 1);
            const int count = std::min(diagonal, tiles - 1) - first + 1;
            sweep_diagonal<<<count, TILE>>>(score.cells, costs.cells, n, diagonal, first);
        });
        score.expect(right);
        return seconds;
    });
}

struct shortest_paths {
    __host__ __device__ static void update(int *distance, int n, int k, int x, int y)
    {
        const int through = distance[y * n + k] + distance[k * n + x];
        if (through < distance[y * n + x])
            distance[y * n + x] = through;
    }
};

// Modulo a prime, so that the host gets the same numbers. A zero pivot counts as one.
struct elimination {
    __host__ __device__ static void update(int *a, int n, int k, int x, int y)
    {
        if (x <= k || y <= k)
            return;
        const int lead = a[k * n + k] ? a[k * n + k] : 1;
        a[y * n + x] = (a[y * n + x] * lead + (PRIME - a[y * n + k]) * a[k * n + x]) % PRIME;
    }
};

template <class Rule> __global__ void pivot(int *matrix, int n, int k)
{
    Rule::update(matrix, n, k, blockIdx.x * TILE + threadIdx.x, blockIdx.y * TILE + threadIdx.y);
}

template <class Rule> void pivots(const char *name, int tiles, bool waits)
{
    const int n = tiles * TILE;
    const table start = random_table(size_t(n) * n);
    table right = start;
    for (int k = 0; k < n; k++)
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++)
                Rule::update(right.data(), n, k, x, y);
    report(name, n, n, [&] {
        const on_device matrix(start);
        const double seconds = time_launches(n, [&](int k) {
            pivot<Rule><<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(matrix.cells, n, k);
            if (waits)
                CHECK(cudaDeviceSynchronize());
        });
        matrix.expect(right);
        return seconds;
    });
}

__global__ void add_through(int *const *targets, int which, int *total)
{
    *total += *targets[which];
}

void pointers(int count)
{
    const table values = random_table(count);
    std::deque<on_device> owners;
    std::vector<int *> addresses;
    for (int value : values)
        addresses.push_back(owners.emplace_back(table{value}).cells);
    int **targets = nullptr;
    CHECK(cudaMalloc(&targets, count * sizeof(int *)));
    CHECK(cudaMemcpy(targets, addresses.data(), count * sizeof(int *), cudaMemcpyHostToDevice));
    report("pointers", count, count, [&] {
        const on_device total(table{0});
        const double seconds =
            time_launches(count, [&](int i) { add_through<<<1, 1>>>(targets, i, total.cells); });
        total.expect({std::accumulate(values.begin(), values.end(), 0)});
        return seconds;
    });
    CHECK(cudaFree(targets));
}

} // namespace

int main(int argc, char **argv)
{
    const bool is_tiny = argc == 2 && strcmp(argv[1], "tiny") == 0;
    if (argc > 1 && !is_tiny) {
        fputs("Usage: small_loops [tiny]\n", stderr);
        return 2;
    }
    const int scale = is_tiny ? 1 : 16;
    wavefront(4 * scale);
    wavefront(16 * scale);
    pivots<shortest_paths>("paths", 3 * scale, false);
    pivots<elimination>("elimination", 2 * scale, true);
    pointers(is_tiny ? 20 : 4000);
}
