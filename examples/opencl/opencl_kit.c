#include "opencl_kit.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_PLATFORMS = 16
};

void clkit_check(cl_int error, const char *what)
{
    if (error != CL_SUCCESS) {
        fprintf(stderr, "%s failed with OpenCL error %d\n", what, error);
        exit(EXIT_FAILURE);
    }
}

static void find_device(clkit *kit, cl_device_type type)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS && !kit->platform; i++) {
        if (clGetDeviceIDs(platforms[i], type, 1, &kit->device, NULL) == CL_SUCCESS) {
            kit->platform = platforms[i];
        }
    }
}

clkit clkit_open(void)
{
    clkit kit = {0};
    find_device(&kit, CL_DEVICE_TYPE_GPU);
    find_device(&kit, CL_DEVICE_TYPE_ALL);
    if (!kit.platform) {
        fputs("There is no OpenCL device. Debian's pocl-opencl-icd has one that runs on the CPU.\n", stderr);
        exit(EXIT_FAILURE);
    }
    cl_int error = CL_SUCCESS;
    kit.context = clCreateContext(NULL, 1, &kit.device, NULL, NULL, &error);
    clkit_check(error, "clCreateContext");
    return kit;
}

void clkit_close(const clkit *kit)
{
    CLKIT_CHECK(clReleaseContext(kit->context));
}

cl_command_queue clkit_queue(const clkit *kit, cl_command_queue_properties flags)
{
    cl_int error = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(kit->context, kit->device, flags, &error);
    clkit_check(error, "clCreateCommandQueue");
    return queue;
}

cl_mem clkit_buffer(const clkit *kit, size_t size_bytes)
{
    cl_int error = CL_SUCCESS;
    void *zeros = calloc(size_bytes, 1);
    cl_mem buffer = clCreateBuffer(kit->context, CL_MEM_COPY_HOST_PTR, size_bytes, zeros, &error);
    free(zeros);
    clkit_check(error, "clCreateBuffer");
    return buffer;
}

cl_kernel clkit_kernel(const clkit *kit, const char *source, const char *options, const char *name,
                       const cl_mem *buffers, cl_uint buffer_count)
{
    cl_int error = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(kit->context, 1, &source, NULL, &error);
    clkit_check(error, "clCreateProgramWithSource");
    error = clBuildProgram(program, 1, &kit->device, options, NULL, NULL);
    if (error != CL_SUCCESS) {
        char log[8192] = "";
        clGetProgramBuildInfo(program, kit->device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
        fputs(log, stderr);
    }
    clkit_check(error, "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, name, &error);
    clkit_check(error, "clCreateKernel");
    CLKIT_CHECK(clReleaseProgram(program));
    for (cl_uint i = 0; i < buffer_count; i++) {
        CLKIT_CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    }
    return kernel;
}
