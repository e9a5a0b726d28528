/* The names and habits in which systems differ. */
#ifndef GPULAP_OS_SYSTEM_H
#define GPULAP_OS_SYSTEM_H

#if defined(_WIN32)

#define GPULAP_OS_NAME "Windows"
#define GPULAP_OS_LIST_SEPARATOR ";"
#define GPULAP_OS_FOLDER_SEPARATORS "\\/"
#define GPULAP_OS_PROGRAM_SUFFIX ".exe"
#define GPULAP_OS_SHELL "cmd.exe", "/d", "/s", "/c"
#define GPULAP_OS_UTF8_LOCALE "C" /* windows/text.c knows Unicode without one */
/* Whether the Vulkan loader looks for implicit layers in folders. Here it looks in the registry. */
#define GPULAP_OS_HAS_XDG_FOLDERS 0
/* Whether gpulap record has its modules for CUDA and OpenCL. */
#define GPULAP_OS_RECORDS_COMPUTE 0
/* The clock of gpulap_os_now_ns, as Vulkan names it. */
#define GPULAP_OS_VULKAN_HOST_DOMAIN VK_TIME_DOMAIN_QUERY_PERFORMANCE_COUNTER_EXT
#define GPULAP_OS_VULKAN_LIBRARY "vulkan-1.dll"
#define GPULAP_OS_OPENCL_LIBRARY "OpenCL.dll"
#define GPULAP_OS_CUDA_LIBRARY "nvcuda.dll"
#define GPULAP_OS_NVML_LIBRARY "nvml.dll"
#define GPULAP_OS_RENDERDOC_LIBRARY "renderdoc.dll"
#define GPULAP_OS_CXX_LIBRARY "libstdc++-6.dll"
#define GPULAP_OS_LOADER_CURE(package) "install your GPU's driver, which brings the loader"
#define GPULAP_OS_VULKAN_DRIVER_CURE "install your GPU's driver"

#else

#define GPULAP_OS_LIST_SEPARATOR ":"
#define GPULAP_OS_FOLDER_SEPARATORS "/"
#define GPULAP_OS_PROGRAM_SUFFIX ""
#define GPULAP_OS_SHELL "/bin/sh", "-c"
#define GPULAP_OS_HAS_XDG_FOLDERS 1

#if defined(__APPLE__)
#define GPULAP_OS_NAME "macOS"
#define GPULAP_OS_RECORDS_COMPUTE 0
#define GPULAP_OS_UTF8_LOCALE "UTF-8"
/* Vulkan has no name for CLOCK_UPTIME_RAW, so the host's clock is read around the device's. */
#define GPULAP_OS_VULKAN_HOST_DOMAIN VK_TIME_DOMAIN_DEVICE_EXT
#define GPULAP_OS_VULKAN_LIBRARY "libvulkan.1.dylib"
#define GPULAP_OS_OPENCL_LIBRARY "/System/Library/Frameworks/OpenCL.framework/OpenCL"
#define GPULAP_OS_CUDA_LIBRARY "libcuda.dylib"
#define GPULAP_OS_NVML_LIBRARY "libnvidia-ml.dylib"
#define GPULAP_OS_RENDERDOC_LIBRARY "librenderdoc.dylib"
#define GPULAP_OS_CXX_LIBRARY "/usr/lib/libc++abi.dylib"
#define GPULAP_OS_LOADER_CURE(package) "install the loader, and name its folder in DYLD_LIBRARY_PATH"
#define GPULAP_OS_VULKAN_DRIVER_CURE "install MoltenVK"
#else
#define GPULAP_OS_NAME "Linux"
#define GPULAP_OS_RECORDS_COMPUTE 1
#define GPULAP_OS_UTF8_LOCALE "C.UTF-8"
#define GPULAP_OS_VULKAN_HOST_DOMAIN VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT
#define GPULAP_OS_VULKAN_LIBRARY "libvulkan.so.1"
#define GPULAP_OS_OPENCL_LIBRARY "libOpenCL.so.1"
#define GPULAP_OS_CUDA_LIBRARY "libcuda.so.1"
#define GPULAP_OS_NVML_LIBRARY "libnvidia-ml.so.1"
#define GPULAP_OS_RENDERDOC_LIBRARY "librenderdoc.so"
#define GPULAP_OS_CXX_LIBRARY "libstdc++.so.6"
#define GPULAP_OS_LOADER_CURE(package) "install " package
#define GPULAP_OS_VULKAN_DRIVER_CURE "install your GPU's Vulkan driver (Debian: mesa-vulkan-drivers)"
#endif

#endif

#endif
