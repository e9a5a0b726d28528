add_library(gpulap_cli STATIC cli.c)
target_compile_definitions(gpulap_cli PUBLIC _GNU_SOURCE)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/report/CMakeLists.txt)
    add_subdirectory(report)
endif()
