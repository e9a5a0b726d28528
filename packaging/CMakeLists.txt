# What an installed gpulap has for people to read, and CPack's settings for scripts/package.
add_subdirectory(manual)
install(FILES copyright ../README.md DESTINATION share/doc/gpulap)
install(DIRECTORY ../docs DESTINATION share/doc/gpulap)
install(FILES ../bench/README.md DESTINATION share/doc/gpulap/bench)

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
    return()
endif()
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME gpulap-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU profiler for Vulkan, WebGPU, CUDA, OpenCL and Level Zero")
set(CPACK_PACKAGE_DESCRIPTION "gpulap shows where a program's GPU time went, whether each number is real, and
whether a change helped. It records unmodified Vulkan, CUDA and OpenCL
programs. This package has the command, its inspector, and the C library with
its headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/FinishTree.cmake)
set(CPACK_GPULAP_STRIP ${CMAKE_STRIP})

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The gpulap contributors <nobody@gpulap.invalid>"
    CACHE STRING "The Maintainer field of the .deb")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# CPack can write this file, but warns about each module that it leaves out.
get_target_property(soversion gpulap_shared SOVERSION)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/shlibs)
file(WRITE ${CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA} "libgpulap ${soversion} gpulap (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# xdg-open only shows the inspector, and GPU runtimes are loaded only where they are.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS xdg-utils)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libvulkan1, ocl-icd-libopencl1")
include(CPack)
