add_subdirectory(custom_backend)
add_subdirectory(vulkan_kit)
add_subdirectory(vulkan)
add_subdirectory(vulkan_library)

add_executable(gpulap-example-read-capture read_capture.c)
target_link_libraries(gpulap-example-read-capture PRIVATE gpulap_os)
