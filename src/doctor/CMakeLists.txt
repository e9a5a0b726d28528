# The program in which `gpulap doctor` meets the drivers. It loads each API at run time.
find_library(GPULAP_JANSSON_STATIC ${CMAKE_STATIC_LIBRARY_PREFIX}jansson${CMAKE_STATIC_LIBRARY_SUFFIX} REQUIRED)

add_executable(gpulap_probe checks.c cuda.c main.c vulkan.c)
target_compile_definitions(gpulap_probe PRIVATE _GNU_SOURCE)
target_link_libraries(gpulap_probe PRIVATE gpulap_analysis gpulap_os_process ${GPULAP_JANSSON_STATIC} ${CMAKE_DL_LIBS})
set_target_properties(gpulap_probe PROPERTIES
    OUTPUT_NAME probe RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpulap)
if(APPLE)
    # Where the Vulkan SDK and Homebrew put the loader. dlopen looks in neither by itself.
    target_link_options(gpulap_probe PRIVATE LINKER:-rpath,/usr/local/lib LINKER:-rpath,/opt/homebrew/lib)
endif()
gpulap_add_shaders(gpulap_probe FILES spin.comp)

if(TARGET gpulap_opencl_headers)
    target_sources(gpulap_probe PRIVATE opencl.c)
    target_link_libraries(gpulap_probe PRIVATE gpulap_opencl_headers)
    target_compile_definitions(gpulap_probe PRIVATE GPULAP_PROBE_OPENCL)
endif()
if(TARGET gpulap_level_zero_backend)
    target_sources(gpulap_probe PRIVATE level_zero.c)
    target_include_directories(gpulap_probe SYSTEM PRIVATE ${GPULAP_LEVEL_ZERO_HEADERS})
    target_compile_definitions(gpulap_probe PRIVATE GPULAP_PROBE_LEVEL_ZERO)
endif()
