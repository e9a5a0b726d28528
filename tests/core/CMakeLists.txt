add_library(gpulap_simulated_device STATIC simulated_commands.c simulated_device.c)
target_link_libraries(gpulap_simulated_device PUBLIC gpulap_core gpulap_test_support)

add_library(gpulap_core_rig STATIC rig.c)
target_link_libraries(gpulap_core_rig PUBLIC gpulap_simulated_device)
foreach(topic stamps clocks recordings labels losses mixed combined_faults)
    gpulap_add_test(core_${topic}_test SOURCES ${topic}_test.c LIBRARIES gpulap_core_rig DEPENDS gpulap)
endforeach()
gpulap_add_test(core_budget_test SOURCES budget_test.c LIBRARIES gpulap_core DEPENDS gpulap)
