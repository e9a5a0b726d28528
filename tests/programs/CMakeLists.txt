add_executable(gpulap-make-gguf make_gguf.c)
target_compile_definitions(gpulap-make-gguf PRIVATE _GNU_SOURCE)

add_executable(gpulap-list-dispatches list_dispatches.c)
target_link_libraries(gpulap-list-dispatches PRIVATE gpulap_os)

foreach(program ffmpeg llama vkcube)
    gpulap_add_test(test-programs-${program} SOURCES ${program}.c compare.c
        DEPENDS gpulap gpulap_vulkan_layer gpulap-make-gguf)
endforeach()
