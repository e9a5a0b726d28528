find_program(GPULAP_GLSLANG glslangValidator REQUIRED)
find_program(GPULAP_SPIRV_AS spirv-as REQUIRED)

set(folder ${PROJECT_BINARY_DIR}/share/tests/reflect)
file(MAKE_DIRECTORY ${folder})
set(modules "")

# Each name is a source file followed by the environment to compile it for.
foreach(name
        fixed.comp.vulkan1.0 fixed.comp.vulkan1.3 specialized.comp.vulkan1.0 specialized.comp.vulkan1.3
        ext.task.vulkan1.3 ext.mesh.vulkan1.3 nv.task.vulkan1.0 nv.mesh.vulkan1.0 plain.frag.vulkan1.0)
    string(REGEX MATCH "(.*)\\.(vulkan.*)" match ${name})
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${CMAKE_MATCH_1})
    add_custom_command(OUTPUT ${folder}/${name}.spv DEPENDS ${source} VERBATIM
        COMMAND ${GPULAP_GLSLANG} --quiet --target-env ${CMAKE_MATCH_2} -o ${folder}/${name}.spv ${source})
    list(APPEND modules ${folder}/${name}.spv)
endforeach()

foreach(name arithmetic.spvasm built_in.spvasm)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${name})
    add_custom_command(OUTPUT ${folder}/${name}.spv DEPENDS ${source} VERBATIM
        COMMAND ${GPULAP_SPIRV_AS} --target-env spv1.4 -o ${folder}/${name}.spv ${source})
    list(APPEND modules ${folder}/${name}.spv)
endforeach()

add_custom_target(gpulap_reflect_shaders DEPENDS ${modules})
gpulap_add_test(reflect_spirv_test SOURCES spirv_test.c LIBRARIES gpulap_reflect DEPENDS gpulap_reflect_shaders)

foreach(name module expression robustness)
    gpulap_add_test(reflect_wgsl_${name}_test SOURCES wgsl_${name}_test.c wgsl_checks.c LIBRARIES gpulap_reflect)
endforeach()
