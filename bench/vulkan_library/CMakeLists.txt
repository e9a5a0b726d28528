# Allocations are counted at the link, so gpulap must be the static library.
add_executable(gpulap-bench-vulkan-library main.c)
target_link_libraries(gpulap-bench-vulkan-library PRIVATE
    gpulap_vulkan_null_driver gpulap_bench_common gpulap_vulkan_kit)
target_link_options(gpulap-bench-vulkan-library PRIVATE LINKER:--wrap=calloc,--wrap=malloc,--wrap=realloc)
