// Kernels in the many styles that CUDA is written in. Only their accesses matter.
#include "common.cuh"

#include "abstractions.cuh"
#include "algorithms.cuh"
#include "awkward.cuh"
#include "edges.cuh"
#include "layouts.cuh"
#include "schedules.cuh"
#include "tiles.cuh"
