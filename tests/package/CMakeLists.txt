# These build other projects against the package, which a sanitized library would not link into.
if(GPULAP_SANITIZE OR NOT GPULAP_INSTALL)
    return()
endif()

set(installed gpulap gpulap_static gpulap_shared)
foreach(module gpulap_vulkan_layer gpulap_opencl gpulap_cuda gpulap_manual gpulap_inspector)
    if(TARGET ${module})
        list(APPEND installed ${module})
    endif()
endforeach()

add_library(gpulap_package_fixture STATIC fixture.c)
target_link_libraries(gpulap_package_fixture PUBLIC gpulap_test_support)
list(JOIN gpulap_apis " " apis)
target_compile_definitions(gpulap_package_fixture PRIVATE BUILT_APIS="${apis}"
    PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" CMAKE_PROGRAM="${CMAKE_COMMAND}" LIB_FOLDER="${CMAKE_INSTALL_LIBDIR}")
add_dependencies(gpulap_package_fixture ${installed} gpulap-example-vulkan)

foreach(topic exports headers installed subproject manual release)
    gpulap_add_test(package_${topic}_test SOURCES ${topic}_test.c LIBRARIES gpulap_package_fixture)
    # Each install writes install_manifest.txt in the build folder.
    set_tests_properties(package_${topic}_test PROPERTIES RESOURCE_LOCK install)
endforeach()
set_tests_properties(package_manual_test package_release_test PROPERTIES LABELS packages)
if(TARGET gpulap-example-opencl)
    add_dependencies(package_release_test gpulap-example-opencl)
endif()
