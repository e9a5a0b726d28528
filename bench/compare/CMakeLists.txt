add_executable(gpulap-bench-twenty-kernels twenty_kernels.c)
gpulap_add_shaders(gpulap-bench-twenty-kernels FILES kernel.comp)
target_link_libraries(gpulap-bench-twenty-kernels PRIVATE gpulap_vulkan_kit)
