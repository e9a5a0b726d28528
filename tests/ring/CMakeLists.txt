gpulap_add_test(ring_test SOURCES ring_test.c LIBRARIES gpulap_core_rig DEPENDS gpulap)
target_compile_definitions(ring_test PRIVATE LIST_CAPTURE="${PROJECT_SOURCE_DIR}/tests/capture/list_capture.py")

add_executable(gpulap-test-hitch hitch.c)
target_compile_definitions(gpulap-test-hitch PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(gpulap-test-hitch PRIVATE gpulap_vulkan_kit)
gpulap_add_test(ring_program_test SOURCES program_test.c DEPENDS gpulap gpulap_vulkan_layer gpulap-test-hitch)
