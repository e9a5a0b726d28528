gpulap_add_test(findings_rules_test SOURCES rules_test.c LIBRARIES gpulap_analysis_fixture DEPENDS gpulap)

set(programs gpulap)
if(TARGET webgpu-convolution AND TARGET gpulap_vulkan_layer)
    list(APPEND programs webgpu-convolution gpulap_vulkan_layer)
endif()
gpulap_add_test(findings_convolution_test SOURCES convolution_test.c DEPENDS ${programs})
gpulap_add_test(findings_convolution_gpu_test SOURCES convolution_test.c LABELS gpu DEPENDS ${programs})
