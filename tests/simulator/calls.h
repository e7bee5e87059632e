/* The calls that are simulated. Each has CUDA's own signature, and "sim_" before its name. */
#ifndef TESTS_SIMULATOR_CALLS_H
#define TESTS_SIMULATOR_CALLS_H

#include "driver/cuda_table.h"

#define SIMULATED(name) __typeof__(name) sim_##name

SIMULATED(cuCtxFromGreenCtx);
SIMULATED(cuCtxGetCurrent);
SIMULATED(cuCtxGetDevice);
SIMULATED(cuCtxPopCurrent);
SIMULATED(cuCtxPushCurrent);
SIMULATED(cuDevResourceGenerateDesc);
SIMULATED(cuDevSmResourceSplitByCount);
SIMULATED(cuDeviceGetAttribute);
SIMULATED(cuDeviceGetDevResource);
SIMULATED(cuDeviceGetUuid_v2);
SIMULATED(cuDevicePrimaryCtxRelease);
SIMULATED(cuDevicePrimaryCtxRetain);
SIMULATED(cuEventElapsedTime);
SIMULATED(cuEventQuery);
SIMULATED(cuEventRecord);
SIMULATED(cuGraphAddKernelNode);
SIMULATED(cuGraphCreate);
SIMULATED(cuGraphDestroy);
SIMULATED(cuGraphExecDestroy);
SIMULATED(cuGraphExecKernelNodeSetParams);
SIMULATED(cuGraphInstantiateWithFlags);
SIMULATED(cuGraphKernelNodeSetAttribute);
SIMULATED(cuGraphLaunch);
SIMULATED(cuGreenCtxCreate);
SIMULATED(cuGreenCtxDestroy);
SIMULATED(cuGreenCtxStreamCreate);
SIMULATED(cuMemAddressFree);
SIMULATED(cuMemAddressReserve);
SIMULATED(cuMemCreate);
SIMULATED(cuMemGetAllocationGranularity);
SIMULATED(cuMemMap);
SIMULATED(cuMemRelease);
SIMULATED(cuMemSetAccess);
SIMULATED(cuMemUnmap);
SIMULATED(cuPointerGetAttributes);
SIMULATED(cuStreamGetCtx);
SIMULATED(cuStreamWaitEvent);
SIMULATED(cudaDeviceCanAccessPeer);
SIMULATED(cudaDeviceDisablePeerAccess);
SIMULATED(cudaDeviceEnablePeerAccess);
SIMULATED(cudaDeviceGetAttribute);
SIMULATED(cudaDeviceGetLimit);
SIMULATED(cudaDeviceGetStreamPriorityRange);
SIMULATED(cudaDeviceSetLimit);
SIMULATED(cudaDeviceSynchronize);
SIMULATED(cudaDriverGetVersion);
SIMULATED(cudaEventCreateWithFlags);
SIMULATED(cudaEventDestroy);
SIMULATED(cudaEventRecord);
SIMULATED(cudaFree);
SIMULATED(cudaFreeHost);
SIMULATED(cudaFuncGetAttributes);
SIMULATED(cudaGetDeviceCount);
SIMULATED(cudaGetDeviceProperties);
SIMULATED(cudaGetErrorName);
SIMULATED(cudaGetErrorString);
SIMULATED(cudaGetLastError);
SIMULATED(cudaHostAlloc);
SIMULATED(cudaHostRegister);
SIMULATED(cudaHostUnregister);
SIMULATED(cudaKernelSetAttributeForDevice);
SIMULATED(cudaLaunchCooperativeKernel);
SIMULATED(cudaLaunchKernel);
SIMULATED(cudaLaunchKernelExC);
SIMULATED(cudaLibraryGetGlobal);
SIMULATED(cudaLibraryGetKernel);
SIMULATED(cudaLibraryLoadData);
SIMULATED(cudaLibraryUnload);
SIMULATED(cudaMalloc);
SIMULATED(cudaMemGetInfo);
SIMULATED(cudaMemcpy2DAsync);
SIMULATED(cudaMemcpyAsync);
SIMULATED(cudaOccupancyMaxActiveBlocksPerMultiprocessor);
SIMULATED(cudaPointerGetAttributes);
SIMULATED(cudaSetDevice);
SIMULATED(cudaStreamCreateWithPriority);
SIMULATED(cudaStreamDestroy);
SIMULATED(cudaStreamSynchronize);
SIMULATED(cudaStreamWaitEvent);
SIMULATED(nvmlDeviceGetDisplayActive);
SIMULATED(nvmlDeviceGetHandleByPciBusId_v2);
SIMULATED(nvmlDeviceGetHandleByUUID);
SIMULATED(nvmlDeviceGetIndex);
SIMULATED(nvmlDeviceGetMemoryInfo);
SIMULATED(nvmlInit_v2);
SIMULATED(nvmlShutdown);

#endif
