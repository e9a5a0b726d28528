# The inspector's page, share/gpulap/inspector.html. Its engine comes from a second build, for wasm32, in wasm/.
option(GPULAP_BUILD_INSPECTOR "Build the page that gpulap view opens, if the tools for it are there" ON)
set(GPULAP_INSPECTOR_PAGE "" CACHE FILEPATH "An inspector.html from another build of this version, to use instead")

set(page ${PROJECT_BINARY_DIR}/share/gpulap/inspector.html)
if(GPULAP_INSPECTOR_PAGE)
    configure_file(${GPULAP_INSPECTOR_PAGE} ${page} COPYONLY)
    return()
elseif(NOT GPULAP_BUILD_INSPECTOR)
    return()
endif()

set(web ${PROJECT_SOURCE_DIR}/web)
find_program(GPULAP_NODE node)
if(NOT GPULAP_NODE OR NOT EXISTS ${web}/node_modules/esbuild)
    message(STATUS "The inspector is left out: it needs Node.js 18 or later, and 'npm ci --omit=dev' in web/.")
    return()
endif()

set(wasm_folder ${PROJECT_BINARY_DIR}/wasm)
if(NOT GPULAP_HAS_WASM_BUILD OR NOT EXISTS ${wasm_folder}/CMakeCache.txt)
    file(REMOVE_RECURSE ${wasm_folder}/CMakeCache.txt ${wasm_folder}/CMakeFiles)
    # The flags in the environment are for the host's compiler.
    execute_process(
        COMMAND ${CMAKE_COMMAND} -E env --unset=CFLAGS --unset=LDFLAGS
            ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${wasm_folder} -G ${CMAKE_GENERATOR}
            --toolchain ${PROJECT_SOURCE_DIR}/cmake/WasmToolchain.cmake -DGPULAP_WERROR=${GPULAP_WERROR}
        RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(failed)
        file(REMOVE_RECURSE ${wasm_folder}/CMakeCache.txt ${wasm_folder}/CMakeFiles)
        message(STATUS "The inspector is left out: clang cannot link for wasm32-wasi. Install clang, lld, llvm, "
            "wasi-libc and libclang-rt-dev-wasm32 (Debian, Ubuntu).")
        return()
    endif()
    set(GPULAP_HAS_WASM_BUILD ON CACHE INTERNAL "")
endif()

set(engine ${wasm_folder}/bin/inspector.wasm)
add_custom_target(gpulap_inspector_engine
    COMMAND ${CMAKE_COMMAND} --build ${wasm_folder} --target gpulap_inspect
    BYPRODUCTS ${engine} COMMENT "Building the inspector's engine" VERBATIM)

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${web}/inspector/src/*)
file(GLOB page_scripts ${web}/inspector/*.js)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/gpulap)
add_custom_command(OUTPUT ${page}
    COMMAND ${GPULAP_NODE} ${web}/inspector/build.js ${engine} ${page}
    DEPENDS gpulap_inspector_engine ${engine} ${page_sources} ${page_scripts} VERBATIM)
add_custom_target(gpulap_inspector ALL DEPENDS ${page})
