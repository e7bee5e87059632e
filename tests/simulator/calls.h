/* The calls that are simulated. Each has CUDA's own signature, and "sim_" before its name. */
#ifndef TESTS_SIMULATOR_CALLS_H
#define TESTS_SIMULATOR_CALLS_H

#include "simulator/more_calls.h"

#define SIMULATED(name) __typeof__(name) sim_##name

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
SIMULATED(cudaDeviceGetStreamPriorityRange);
SIMULATED(cudaDeviceSynchronize);
SIMULATED(cudaDriverGetVersion);
SIMULATED(cudaEventCreateWithFlags);
SIMULATED(cudaEventDestroy);
SIMULATED(cudaEventElapsedTime);
SIMULATED(cudaEventQuery);
SIMULATED(cudaEventRecord);
SIMULATED(cudaEventSynchronize);
SIMULATED(cudaFree);
SIMULATED(cudaFreeHost);
SIMULATED(cudaFuncGetAttributes);
SIMULATED(cudaGetDevice);
SIMULATED(cudaGetDeviceCount);
SIMULATED(cudaGetDeviceProperties);
SIMULATED(cudaGetErrorString);
SIMULATED(cudaGetLastError);
SIMULATED(cudaGraphDestroy);
SIMULATED(cudaGraphExecDestroy);
SIMULATED(cudaGraphInstantiate);
SIMULATED(cudaGraphLaunch);
SIMULATED(cudaHostAlloc);
SIMULATED(cudaHostRegister);
SIMULATED(cudaHostUnregister);
SIMULATED(cudaKernelSetAttributeForDevice);
SIMULATED(cudaLaunchCooperativeKernel);
SIMULATED(cudaLaunchKernel);
SIMULATED(cudaLibraryGetGlobal);
SIMULATED(cudaLibraryGetKernel);
SIMULATED(cudaLibraryLoadData);
SIMULATED(cudaLibraryUnload);
SIMULATED(cudaMalloc);
SIMULATED(cudaMemGetInfo);
SIMULATED(cudaMemcpy2DAsync);
SIMULATED(cudaMemcpyAsync);
SIMULATED(cudaMemcpyPeerAsync);
SIMULATED(cudaOccupancyMaxActiveBlocksPerMultiprocessor);
SIMULATED(cudaPointerGetAttributes);
SIMULATED(cudaSetDevice);
SIMULATED(cudaStreamBeginCapture);
SIMULATED(cudaStreamCreateWithFlags);
SIMULATED(cudaStreamCreateWithPriority);
SIMULATED(cudaStreamDestroy);
SIMULATED(cudaStreamEndCapture);
SIMULATED(cudaStreamIsCapturing);
SIMULATED(cudaStreamQuery);
SIMULATED(cudaStreamSynchronize);
SIMULATED(cudaStreamWaitEvent);
SIMULATED(cudaThreadExchangeStreamCaptureMode);
SIMULATED(nvmlDeviceGetDisplayActive);
SIMULATED(nvmlDeviceGetHandleByPciBusId_v2);
SIMULATED(nvmlDeviceGetHandleByUUID);
SIMULATED(nvmlDeviceGetIndex);
SIMULATED(nvmlDeviceGetMemoryInfo);
SIMULATED(nvmlInit_v2);
SIMULATED(nvmlShutdown);

#endif
