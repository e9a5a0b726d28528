# gpulap_add_shaders(TARGET [TARGET_ENV vulkan1.x] FILES ...)
#
# Compiles GLSL for TARGET to include: blur.comp becomes "blur.comp.h", with `const uint32_t blur_comp[]`.
function(gpulap_add_shaders target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" TARGET_ENV FILES)
    if(NOT arg_TARGET_ENV)
        set(arg_TARGET_ENV vulkan1.0)
    endif()
    find_program(GPULAP_GLSLANG glslangValidator REQUIRED)

    set(folder ${CMAKE_CURRENT_BINARY_DIR}/shaders/${target})
    file(MAKE_DIRECTORY ${folder})
    foreach(file IN LISTS arg_FILES)
        cmake_path(ABSOLUTE_PATH file)
        cmake_path(GET file FILENAME name)
        string(MAKE_C_IDENTIFIER ${name} variable)
        add_custom_command(
            OUTPUT ${folder}/${name}.h
            COMMAND ${GPULAP_GLSLANG} --quiet -V --target-env ${arg_TARGET_ENV} --vn ${variable}
                    -o ${folder}/${name}.h ${file}
            DEPENDS ${file}
            VERBATIM)
        target_sources(${target} PRIVATE ${folder}/${name}.h)
    endforeach()
    target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
