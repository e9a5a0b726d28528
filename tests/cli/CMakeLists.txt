add_executable(cli-probe probe.c)
target_compile_definitions(cli-probe PRIVATE _GNU_SOURCE)
target_link_libraries(cli-probe PRIVATE gpulap_vulkan_kit)

foreach(part causes files process text usage)
    gpulap_add_test(test-cli-${part} SOURCES ${part}.c DEPENDS gpulap gpulap_vulkan_layer cli-probe)
endforeach()
