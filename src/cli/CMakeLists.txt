add_library(gpulap_cli STATIC cli.c)
target_compile_definitions(gpulap_cli PUBLIC _GNU_SOURCE)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/report/CMakeLists.txt)
    add_subdirectory(report)
endif()

add_executable(gpulap main.c record/evidence.c record/inject.c record/output.c record/record.c)
target_link_libraries(gpulap PRIVATE gpulap_cli_report gpulap_cli gpulap_os)
