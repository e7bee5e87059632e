// The kernels of all the programs as one module, which compiles far faster than each alone.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <vector>

namespace blur_program
{
#include "../../samples/programs/blur.cu"
#undef CHECK
} // namespace blur_program

namespace compact_program
{
#include "../../samples/programs/compact.cu"
#undef CHECK
} // namespace compact_program

namespace flat3d_program
{
#include "../../samples/programs/flat3d.cu"
#undef CHECK
} // namespace flat3d_program

namespace heat2d_program
{
#include "../../samples/programs/heat2d.cu"
#undef CHECK
} // namespace heat2d_program

namespace heat3d_program
{
#include "../../samples/programs/heat3d.cu"
#undef CHECK
} // namespace heat3d_program

namespace histogram_program
{
#include "../../samples/programs/histogram.cu"
#undef CHECK
} // namespace histogram_program

namespace life_program
{
#include "../../samples/programs/life.cu"
#undef CHECK
} // namespace life_program

namespace matmul_program
{
#include "../../samples/programs/matmul.cu"
#undef CHECK
} // namespace matmul_program

namespace poisson_program
{
#include "../../samples/programs/poisson.cu"
#undef CHECK
} // namespace poisson_program

namespace saxpy_program
{
#include "../../samples/programs/saxpy.cu"
#undef CHECK
} // namespace saxpy_program

namespace smooth1d_program
{
#include "../../samples/programs/smooth1d.cu"
#undef CHECK
} // namespace smooth1d_program

namespace spmv_program
{
#include "../../samples/programs/spmv.cu"
#undef CHECK
} // namespace spmv_program

namespace transpose_program
{
#include "../../samples/programs/transpose.cu"
#undef CHECK
} // namespace transpose_program

namespace wave3d_program
{
#include "../../samples/programs/wave3d.cu"
#undef CHECK
} // namespace wave3d_program
