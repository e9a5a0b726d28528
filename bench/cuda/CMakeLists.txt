add_library(bare_cupti MODULE bare_cupti.c)
target_link_libraries(bare_cupti PRIVATE gpulap_cupti)
set_target_properties(bare_cupti PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tests)
configure_file(worker ${PROJECT_BINARY_DIR}/share/bench/cuda/worker COPYONLY)

add_executable(gpulap-bench-cuda main.c)
target_link_libraries(gpulap-bench-cuda PRIVATE gpulap_bench_common)
add_dependencies(gpulap-bench-cuda gpulap gpulap_cuda bare_cupti)
