if(NOT TARGET gpulap_opencl_kit)
    return()
endif()

add_executable(gpulap-bench-opencl-worker worker.c)
target_link_libraries(gpulap-bench-opencl-worker PRIVATE gpulap_bench_common gpulap_opencl_kit gpulap::gpulap)

add_executable(gpulap-bench-opencl main.c)
target_link_libraries(gpulap-bench-opencl PRIVATE gpulap_bench_common)
add_dependencies(gpulap-bench-opencl gpulap gpulap-bench-opencl-worker gpulap_opencl)
