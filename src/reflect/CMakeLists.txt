add_library(gpulap_reflect STATIC spirv_parse.c spirv_specialize.c)
target_link_libraries(gpulap_reflect PUBLIC gpulap_capture)
