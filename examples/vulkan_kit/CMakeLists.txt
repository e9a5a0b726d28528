find_package(Vulkan 1.3.204 REQUIRED)

add_library(gpulap_vulkan_kit STATIC commands.c device.c names.c pipelines.c resources.c)
target_include_directories(gpulap_vulkan_kit PUBLIC .)
target_link_libraries(gpulap_vulkan_kit PUBLIC Vulkan::Vulkan)
