#include "backends/opencl/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cl_device_id gpulap_cl_device_of(const cl_icd_dispatch *cl, cl_command_queue queue)
{
    cl_device_id device = NULL;
    cl->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    return device;
}

cl_device_id gpulap_cl_root_device(const cl_icd_dispatch *cl, cl_device_id device)
{
    cl_device_id root = NULL;
    while (device && device != root) {
        root = device;
        cl->clGetDeviceInfo(root, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &device, NULL);
    }
    return root;
}

int gpulap_cl_platform_version(const cl_icd_dispatch *cl, cl_platform_id platform)
{
    static const char prefix[] = "OpenCL ";
    char text[1024] = "";
    cl->clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof text - 1, text, NULL);
    if (strncmp(text, prefix, strlen(prefix)) != 0) {
        return 0;
    }
    char *dot = NULL;
    long major = strtol(text + strlen(prefix), &dot, 10);
    return *dot == '.' ? (int)(major * 100 + strtol(dot + 1, NULL, 10) * 10) : 0;
}

/* To be freed. NULL if the device does not say. */
static char *read_text(const cl_icd_dispatch *cl, cl_device_id device, cl_device_info which)
{
    size_t size_bytes = 0;
    cl->clGetDeviceInfo(device, which, 0, NULL, &size_bytes);
    char *text = size_bytes ? calloc(size_bytes + 1, 1) : NULL;
    if (text) {
        cl->clGetDeviceInfo(device, which, size_bytes, text, NULL);
    }
    return text;
}

static void read_extensions(const cl_icd_dispatch *cl, cl_device_id device, gpulap_device_desc *desc)
{
    char *extensions = read_text(cl, device, CL_DEVICE_EXTENSIONS);
    if (!extensions) {
        return;
    }
    if (strstr(extensions, "cl_khr_device_uuid")) {
        cl->clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, sizeof desc->uuid, desc->uuid, NULL);
    }
    if (strstr(extensions, "cl_nv_device_attribute_query")) {
        cl->clGetDeviceInfo(device, CL_DEVICE_WARP_SIZE_NV, sizeof desc->subgroup_size, &desc->subgroup_size, NULL);
    } else if (strstr(extensions, "cl_amd_device_attribute_query")) {
        cl->clGetDeviceInfo(device, CL_DEVICE_WAVEFRONT_WIDTH_AMD, sizeof desc->subgroup_size, &desc->subgroup_size,
                            NULL);
    }
    free(extensions);
}

gpulap_status gpulap_cl_device_create(const cl_icd_dispatch *cl, gpulap_session *session, cl_device_id handle,
                                      gpulap_device **device)
{
    char *name = read_text(cl, handle, CL_DEVICE_NAME);
    char *driver = read_text(cl, handle, CL_DRIVER_VERSION);
    char *version = read_text(cl, handle, CL_DEVICE_VERSION);
    /* It reads "OpenCL 3.0 whatever the vendor likes". */
    char *number = version ? strchr(version, ' ') : NULL;
    if (number) {
        number++;
        number[strcspn(number, " ")] = '\0';
    }
    cl_device_type type = 0;
    size_t max_workgroup_size = 0;
    cl->clGetDeviceInfo(handle, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    cl->clGetDeviceInfo(handle, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof max_workgroup_size, &max_workgroup_size, NULL);
    gpulap_device_desc desc = GPULAP_DEVICE_DESC(.name = name, .driver = driver, .api = GPULAP_CL_API,
                                                 .api_version = number, .is_software = type & CL_DEVICE_TYPE_CPU,
                                                 .max_workgroup_invocations = (uint32_t)max_workgroup_size);
    cl->clGetDeviceInfo(handle, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof desc.compute_units, &desc.compute_units, NULL);
    read_extensions(cl, handle, &desc);

    gpulap_status status = gpulap_device_create(session, &desc, device);
    free(name);
    free(driver);
    free(version);
    return status;
}

gpulap_status gpulap_cl_queue_create(gpulap_device *device, uint32_t number, bool is_out_of_order,
                                     gpulap_queue_desc desc, gpulap_queue **queue)
{
    char name[48];
    snprintf(name, sizeof name, "queue %u%s", number, is_out_of_order ? " (out of order)" : "");
    desc.name = name;
    desc.period_ns = 1;
    desc.valid_bits = 64;
    desc.untimed_overhead_ns = 200; /* of counting a launch */
    desc.overhead_ns = 12000;       /* of an event on NVIDIA's driver, the dearest that is known */
    return gpulap_queue_create(device, &desc, queue);
}
