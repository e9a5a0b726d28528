cmake_minimum_required(VERSION 3.21)

file(STRINGS include/gpulap/words.h version_line REGEX "define GPULAP_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(gpulap VERSION ${version} DESCRIPTION "A GPU profiler" LANGUAGES C)

include(CMakeDependentOption)
cmake_dependent_option(GPULAP_BUILD_TOOLS "Build the gpulap command, its injected modules and the examples" ON
    PROJECT_IS_TOP_LEVEL OFF)
cmake_dependent_option(GPULAP_BUILD_TESTS "Build the tests and benchmarks" OFF GPULAP_BUILD_TOOLS OFF)
option(GPULAP_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})
option(GPULAP_WERROR "Treat warnings as errors" OFF)
option(GPULAP_FUZZ "Build the fuzz targets for libFuzzer, which needs Clang" OFF)
set(GPULAP_SANITIZE "" CACHE STRING "Value of -fsanitize=")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE RelWithDebInfo)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
elseif(NOT GPULAP_INSTALL)
    # The parent builds only what it links, and installs none of it.
    set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wvla>"
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
if(GPULAP_WERROR)
    add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Werror>)
endif()
if(GPULAP_SANITIZE)
    add_compile_options(-fsanitize=${GPULAP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${GPULAP_SANITIZE})
endif()
if(GPULAP_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()
include_directories(include src)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
    include(cmake/WasmModule.cmake)
    return()
endif()

function(gpulap_add_folders)
    foreach(folder IN LISTS ARGN)
        add_subdirectory(${folder})
    endforeach()
endfunction()

# libgpulap and the injected modules share their objects. The modules hide these symbols again, with --exclude-libs.
add_compile_definitions("GPULAP_API=__attribute__((visibility(\"default\")))")
add_compile_options($<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>)

include(cmake/Dependencies.cmake)
gpulap_add_folders(src/capture src/core src/reflect src/analysis src/os src/library)
if(NOT GPULAP_SPIRV_HEADERS)
    get_target_property(sources gpulap_reflect SOURCES)
    list(FILTER sources EXCLUDE REGEX "^spirv_")
    set_target_properties(gpulap_reflect PROPERTIES SOURCES "${sources}")
elseif(GPULAP_VULKAN_HEADERS)
    gpulap_add_folders(src/backends/vulkan)
endif()
gpulap_add_folders(src/backends/webgpu src/backends/opencl src/backends/cuda src/backends/level_zero)
include(cmake/Library.cmake)

if(GPULAP_BUILD_TOOLS)
    include(cmake/Shaders.cmake)
    gpulap_add_folders(
        src/inject src/inject/vulkan src/inject/opencl src/inject/cuda src/export src/json src/doctor src/cli
        examples examples/webgpu examples/opencl examples/cuda examples/level_zero)
endif()
if(GPULAP_INSTALL)
    include(cmake/Install.cmake)
    if(GPULAP_BUILD_TOOLS)
        add_subdirectory(packaging)
    endif()
endif()
if(GPULAP_BUILD_TESTS)
    enable_testing()
    add_subdirectory(src/inspect)
    gpulap_add_folders(
        src/backends/javascript
        tests/support tests/capture tests/reflect tests/core tests/analysis tests/cli tests/library tests/vulkan
        tests/webgpu tests/opencl tests/cuda tests/level_zero tests/export tests/windows tests/compare tests/ring
        tests/doctor tests/top tests/findings tests/programs tests/vulkan_library tests/package tests/fuzz tests/faults
        tests/compatibility tests/inspect
        bench bench/library bench/webgpu bench/opencl bench/cuda bench/report bench/compare bench/vulkan_library
        bench/inspector)
endif()
