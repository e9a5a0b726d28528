# Somebody else's project. It fetches gpulap from REPOSITORY if that is set, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(gpulap GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
    FetchContent_MakeAvailable(gpulap)
else()
    find_package(gpulap ${VERSION} REQUIRED ${COMPONENTS})
endif()

foreach(kind gpulap static shared)
    add_executable(with_${kind} main.c)
    target_link_libraries(with_${kind} PRIVATE gpulap::${kind})
endforeach()
install(TARGETS with_static)

configure_file(main.c main.cpp COPYONLY)
add_executable(in_cpp main.cpp)
target_link_libraries(in_cpp PRIVATE gpulap::gpulap)

# A plugin may leave the WebGPU calls to the program that loads it.
if(WEBGPU_HEADERS)
    add_library(with_webgpu MODULE main.c)
    target_include_directories(with_webgpu SYSTEM PRIVATE ${WEBGPU_HEADERS})
    target_link_libraries(with_webgpu PRIVATE gpulap::webgpu)
endif()

set_target_properties(with_gpulap PROPERTIES EXPORT_COMPILE_COMMANDS ON)
