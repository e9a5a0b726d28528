cmake_minimum_required(VERSION 3.21)

file(STRINGS include/gpulap/words.h version_line REGEX "define GPULAP_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(gpulap VERSION ${version} LANGUAGES C)

option(GPULAP_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(GPULAP_WERROR "Treat warnings as errors" OFF)
set(GPULAP_SANITIZE "" CACHE STRING "Value of -fsanitize=")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(GPULAP_WERROR)
    add_compile_options(-Werror)
endif()
if(GPULAP_SANITIZE)
    add_compile_options(-fsanitize=${GPULAP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${GPULAP_SANITIZE})
endif()
include_directories(include src)
include(cmake/Shaders.cmake)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
    include(cmake/WasmModule.cmake)
    return()
endif()

foreach(folder
        src/capture src/core src/reflect src/analysis src/os src/library
        src/backends/vulkan src/backends/webgpu src/backends/opencl src/backends/cuda src/backends/level_zero
        src/inject src/inject/vulkan src/inject/opencl src/inject/cuda src/cli
        examples examples/webgpu examples/opencl examples/cuda examples/level_zero)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    endif()
endforeach()
if(GPULAP_BUILD_TESTS)
    enable_testing()
    foreach(folder
            tests/support tests/capture tests/reflect tests/core tests/analysis tests/cli tests/library tests/vulkan
            tests/webgpu tests/opencl tests/cuda tests/level_zero tests/programs tests/package
            bench bench/library bench/webgpu bench/opencl bench/cuda)
        if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
            add_subdirectory(${folder})
        endif()
    endforeach()
endif()
