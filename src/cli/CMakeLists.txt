add_library(gpulap_cli STATIC cli.c)
target_compile_definitions(gpulap_cli PUBLIC _GNU_SOURCE)
target_link_libraries(gpulap_cli PUBLIC gpulap_capture gpulap_os_process)

add_subdirectory(report)

add_executable(gpulap
    main.c control.c
    record/clocks.c record/evidence.c record/inject.c record/inject_debugger.c
    record/output.c record/record.c record/request.c)
target_link_libraries(gpulap PRIVATE gpulap_cli_report gpulap_cli gpulap_pump ${CMAKE_DL_LIBS})
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    target_sources(gpulap PRIVATE record/inject_compute.c record/inject_opencl.c record/level_zero.c)
else()
    target_sources(gpulap PRIVATE record/vulkan_only.c)
endif()
add_subdirectory(compare)
add_subdirectory(doctor)
add_subdirectory(top)
add_subdirectory(export)
add_subdirectory(merge)
add_subdirectory(view)
