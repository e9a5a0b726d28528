add_executable(gpulap-bench-report captures.c main.c)
target_link_libraries(gpulap-bench-report PRIVATE gpulap_bench_common ${GPULAP_JANSSON_STATIC})
add_dependencies(gpulap-bench-report gpulap)
