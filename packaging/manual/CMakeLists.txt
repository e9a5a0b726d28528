# The manual page and the shells' completion, made from the --help of the command that was just built.
find_program(GPULAP_AWK awk)
if(CMAKE_CROSSCOMPILING OR WIN32 OR NOT GPULAP_AWK)
    message(STATUS "The manual page and completion are left out: they need awk, and a gpulap that runs here")
    return()
endif()

add_custom_target(gpulap_manual ALL)

function(gpulap_make_from_help kind path)
    set(output ${PROJECT_BINARY_DIR}/share/${path})
    cmake_path(GET path PARENT_PATH folder)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -E env PROGRAM=$<TARGET_FILE:gpulap>
                ${GPULAP_AWK} -f read-help.awk -f ${kind}.awk ${kind}.in > ${output}
        DEPENDS gpulap read-help.awk ${kind}.awk ${kind}.in
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        VERBATIM)
    target_sources(gpulap_manual PRIVATE ${output})
    install(FILES ${output} DESTINATION share/${folder})
endfunction()

gpulap_make_from_help(man man/man1/gpulap.1)
gpulap_make_from_help(bash bash-completion/completions/gpulap)
gpulap_make_from_help(zsh zsh/site-functions/_gpulap)
gpulap_make_from_help(fish fish/vendor_completions.d/gpulap.fish)
