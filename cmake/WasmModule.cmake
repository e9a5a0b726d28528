# The build for wasm32: the OS-free folders, and the modules that are made of them.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
set(CMAKE_C_VISIBILITY_PRESET default)
add_compile_options(-mbulk-memory -mnontrapping-fptoint -msign-ext)

# gpulap_add_wasm_module(TARGET NAME SOURCE...) makes bin/NAME.wasm. It exports the functions that have the attribute
# export_name, and keeps only what they need. Call its `_initialize` first.
function(gpulap_add_wasm_module target name)
    add_executable(${target} ${ARGN})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .wasm LINKER_LANGUAGE C)
    # With the stack below the data, an overflow traps.
    target_link_options(${target} PRIVATE -mexec-model=reactor LINKER:--strip-debug,--stack-first,-z,stack-size=524288)
    # wasi-libc's default snprintf complains on stderr of a long double, which would import file calls.
    target_link_libraries(${target} PRIVATE c-printscan-long-double)
endfunction()

# bin/gpulap.wasm leaves nothing out as unused, so any call to the operating system shows up as an import or fails the
# link.
gpulap_add_wasm_module(gpulap_wasm gpulap)
target_link_options(gpulap_wasm PRIVATE LINKER:--export-dynamic)
foreach(name capture core reflect analysis)
    add_subdirectory(src/${name})
    target_sources(gpulap_wasm PRIVATE $<TARGET_OBJECTS:gpulap_${name}>)
endforeach()

add_subdirectory(src/json)
add_subdirectory(src/inspect)
add_subdirectory(src/backends/javascript)
