#pragma once

#define GLOBAL_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_Y (blockIdx.y * blockDim.y + threadIdx.y)
#define GLOBAL_Z (blockIdx.z * blockDim.z + threadIdx.z)
#define WITHIN(value, low, high) ((value) >= (low) && (value) <= (high))

constexpr int TILE = 16;
constexpr int THREADS = 128;
