add_library(gpulap_bench_common STATIC
    common/captures.c common/compare.c common/footprint.c common/process.c common/report.c common/statistics.c
    common/table.c common/targets.c common/text.c)
target_include_directories(gpulap_bench_common PUBLIC .)
target_compile_definitions(gpulap_bench_common PUBLIC _GNU_SOURCE)
target_link_libraries(gpulap_bench_common PUBLIC gpulap_os ${GPULAP_JANSSON_STATIC} m)

add_executable(gpulap-bench-peak common/peak.c)
target_link_libraries(gpulap-bench-peak PRIVATE gpulap_bench_common)

add_executable(gpulap-bench-vulkan-worker
    vulkan/worker/cpu_timer.c vulkan/worker/gpu_timer.c vulkan/worker/main.c vulkan/worker/streams.c)
gpulap_add_shaders(gpulap-bench-vulkan-worker FILES
    vulkan/worker/dot.frag vulkan/worker/dot.vert vulkan/worker/spin.comp)
target_link_libraries(gpulap-bench-vulkan-worker PRIVATE gpulap_bench_common gpulap_vulkan_kit)

add_library(gpulap_bench_null_driver MODULE vulkan/null_driver/null_driver.c)
target_link_libraries(gpulap_bench_null_driver PRIVATE gpulap_os)
target_include_directories(gpulap_bench_null_driver SYSTEM PRIVATE ${GPULAP_VULKAN_HEADERS})
set_target_properties(gpulap_bench_null_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bench)
configure_file(vulkan/null_driver/null_driver.json ${PROJECT_BINARY_DIR}/lib/bench/null_driver.json COPYONLY)

add_executable(gpulap-bench
    main.c vulkan/capture_file.c vulkan/cpu_time.c vulkan/device.c vulkan/gpu_time.c vulkan/window_time.c)
target_link_libraries(gpulap-bench PRIVATE gpulap_bench_common)
add_dependencies(gpulap-bench gpulap-bench-peak gpulap-bench-vulkan-worker gpulap_bench_null_driver)
