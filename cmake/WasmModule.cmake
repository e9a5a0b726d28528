# Links all of the OS-free folders into bin/gpulap.wasm. Nothing is left out as unused, so any call to the operating
# system shows up as an import or fails the link.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
set(CMAKE_C_VISIBILITY_PRESET default)

add_executable(gpulap_wasm)
foreach(name capture core reflect analysis)
    add_subdirectory(src/${name})
    target_sources(gpulap_wasm PRIVATE $<TARGET_OBJECTS:gpulap_${name}>)
endforeach()
set_target_properties(gpulap_wasm PROPERTIES OUTPUT_NAME gpulap SUFFIX .wasm LINKER_LANGUAGE C)
target_link_options(gpulap_wasm PRIVATE -mexec-model=reactor LINKER:--export-dynamic)
# wasi-libc's default snprintf complains on stderr of a long double, which would import file calls.
target_link_libraries(gpulap_wasm PRIVATE c-printscan-long-double)
