add_library(gpulap_cupti STATIC activity.c find.c records.c tracing.c)
target_compile_definitions(gpulap_cupti PUBLIC _GNU_SOURCE)
target_link_libraries(gpulap_cupti PUBLIC gpulap_cuda_driver)

add_library(gpulap_cuda MODULE gate.c imports.c module.c nvtx.c ranges.c streams.c timeline.c)
target_link_libraries(gpulap_cuda PRIVATE gpulap_cupti gpulap_inject gpulap_kernel_names)
# CUPTI, NVTX and the exit handlers keep pointers into it.
target_link_options(gpulap_cuda PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
