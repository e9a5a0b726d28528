add_executable(gpulap-bench-library allocations.c main.c null_backend.c)
target_link_libraries(gpulap-bench-library PRIVATE gpulap_bench_common gpulap_library)
if(GPULAP_SANITIZE)
    target_compile_definitions(gpulap-bench-library PRIVATE BENCH_IS_SANITIZED)
endif()

add_executable(gpulap-bench-soak null_backend.c soak.c)
target_link_libraries(gpulap-bench-soak PRIVATE gpulap_bench_common gpulap_library)
