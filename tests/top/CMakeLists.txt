add_executable(top-program program.c)
target_compile_definitions(top-program PRIVATE _GNU_SOURCE)
target_link_libraries(top-program PRIVATE gpulap_vulkan_kit)

gpulap_add_test(test-top SOURCES test_top.c DEPENDS gpulap gpulap_vulkan_layer top-program)
