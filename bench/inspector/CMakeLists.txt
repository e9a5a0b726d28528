add_executable(gpulap-bench-inspector main.c ../report/captures.c)
target_link_libraries(gpulap-bench-inspector PRIVATE gpulap_bench_common)
add_dependencies(gpulap-bench-inspector gpulap)
