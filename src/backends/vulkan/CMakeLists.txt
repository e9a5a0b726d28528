find_path(GPULAP_VULKAN_HEADERS vulkan/vk_layer.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include REQUIRED)

add_library(gpulap_vulkan STATIC
    chain.c coarse.c commands.c device.c flight.c physical.c queue.c readback.c submit.c wrap.c wrapping.c)
target_include_directories(gpulap_vulkan SYSTEM PUBLIC ${GPULAP_VULKAN_HEADERS})
target_compile_definitions(gpulap_vulkan PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(gpulap_vulkan PUBLIC gpulap_core gpulap_os)

add_subdirectory(library)
