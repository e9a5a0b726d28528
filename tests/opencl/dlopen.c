/* Opens each loader that it is given, as a Python package does, launches three kernels through it, and closes it. */
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(name) (__extension__(__typeof__(&(name))) dlsym(loader, #name))

static void launch_through(void *loader)
{
    const char *source = "kernel void count(void) {}";
    const size_t one = 1;
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_uint platform_count = 0;
    cl_int error = CALL(clGetPlatformIDs)(1, &platform, &platform_count);
    error |= CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CALL(clCreateCommandQueue)(context, device, 0, NULL);
    cl_program program = CALL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    error |= CALL(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = CALL(clCreateKernel)(program, "count", NULL);
    for (int i = 0; i < 3; i++) {
        error |= CALL(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    }
    error |= CALL(clFinish)(queue);
    printf("%u platforms, error %d\n", platform_count, error);
}

int main(int argument_count, char **arguments)
{
    void *loaders[8] = {0};
    for (int i = 1; i < argument_count && i < 8; i++) {
        loaders[i] = dlopen(arguments[i], RTLD_NOW | RTLD_LOCAL);
        if (!loaders[i]) {
            fprintf(stderr, "%s\n", dlerror());
            return EXIT_FAILURE;
        }
        /* The earlier ones again, now that this one has come. */
        for (int j = i; j >= 1; j--) {
            launch_through(loaders[j]);
        }
    }
    for (int i = 1; i < 8 && loaders[i]; i++) {
        dlclose(loaders[i]);
    }
    return 0;
}
