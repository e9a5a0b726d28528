/* The part of the CUDA driver API that the test programs call and the simulated driver implements. */
#ifndef GPULAP_TESTS_CUDA_API_H
#define GPULAP_TESTS_CUDA_API_H

#include <stddef.h>
#include <stdint.h>

typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphExec_st *CUgraphExec;

#pragma GCC visibility push(default)
int cuInit(unsigned flags);
int cuDriverGetVersion(int *version);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceGetName(char *name, int size_bytes, int device);
int cuDeviceGetUuid_v2(void *uuid, int device);
int cuDeviceGetAttribute(int *value, int attribute, int device);
int cuCtxCreate_v2(CUcontext *context, unsigned flags, int device);
int cuCtxDestroy_v2(CUcontext context);
int cuCtxGetCurrent(CUcontext *context);
int cuCtxSetCurrent(CUcontext context);
int cuCtxPushCurrent_v2(CUcontext context);
int cuCtxPopCurrent_v2(CUcontext *context);
int cuCtxGetDevice(int *device);
int cuCtxSynchronize(void);
int cuModuleLoadData(CUmodule *module, const void *image);
int cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name);
int cuMemAlloc_v2(uint64_t *address, size_t size_bytes);
int cuMemsetD8_v2(uint64_t address, unsigned char value, size_t size_bytes);
int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t size_bytes);
int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size_bytes);
int cuMemcpyDtoD_v2(uint64_t to, uint64_t from, size_t size_bytes);
int cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void **arguments,
                   void **extra);
int cuStreamCreate(CUstream *stream, unsigned flags);
int cuStreamDestroy_v2(CUstream stream);
int cuStreamSynchronize(CUstream stream);
int cuStreamIsCapturing(CUstream stream, int *status);
int cuStreamBeginCapture_v2(CUstream stream, int mode);
int cuStreamEndCapture(CUstream stream, CUgraph *graph);
int cuThreadExchangeStreamCaptureMode(int *mode);
int cuGraphGetNodes(CUgraph graph, void *nodes, size_t *count);
int cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph, unsigned long long flags);
int cuGraphLaunch(CUgraphExec executable, CUstream stream);
int cuEventCreate(CUevent *event, unsigned flags);
int cuEventDestroy_v2(CUevent event);
int cuEventRecord(CUevent event, CUstream stream);
int cuEventQuery(CUevent event);
int cuEventElapsedTime(float *elapsed_ms, CUevent from, CUevent to);
#pragma GCC visibility pop

#endif
