# Install rules. No installed file holds the prefix, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(libraries gpulap_static gpulap_shared gpulap_default)
if(TARGET gpulap_webgpu)
    list(APPEND libraries gpulap_webgpu)
endif()
install(TARGETS ${libraries} EXPORT gpulap INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/gpulap TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/gpulap)

set(staging ${PROJECT_BINARY_DIR}/package)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gpulap)
configure_file(cmake/gpulap-config.cmake.in ${staging}/gpulap-config.cmake @ONLY)
write_basic_package_version_file(${staging}/gpulap-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT gpulap FILE gpulap-targets.cmake NAMESPACE gpulap:: DESTINATION ${package_folder})
install(FILES ${staging}/gpulap-config.cmake ${staging}/gpulap-config-version.cmake DESTINATION ${package_folder})

function(gpulap_install_pc_file name libs libs_private)
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
        OUTPUT_VARIABLE to_prefix)
    cmake_path(APPEND libdir "\${prefix}" ${CMAKE_INSTALL_LIBDIR})
    cmake_path(APPEND includedir "\${prefix}" ${CMAKE_INSTALL_INCLUDEDIR})
    configure_file(cmake/gpulap.pc.in ${staging}/${name}.pc @ONLY)
    install(FILES ${staging}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Beside the shared library, -lgpulap never means the static one, so that has a file of its own.
gpulap_install_pc_file(gpulap -lgpulap "-pthread -ldl -lm")
gpulap_install_pc_file(gpulap-static "-l:libgpulap.a -pthread -ldl -lm" "")

# `gpulap record` finds these from its own path, so their folders are the same on every system.
if(GPULAP_BUILD_TOOLS)
    install(TARGETS gpulap DESTINATION bin)
    install(TARGETS gpulap_probe DESTINATION lib/gpulap)
    foreach(module gpulap_vulkan_layer gpulap_opencl gpulap_cuda)
        if(TARGET ${module})
            install(TARGETS ${module} DESTINATION lib)
        endif()
    endforeach()
    install(DIRECTORY ${PROJECT_BINARY_DIR}/share/gpulap DESTINATION share)
endif()
