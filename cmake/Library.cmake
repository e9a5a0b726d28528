# libgpulap, static and shared, from the objects of the internal libraries.

# Adds to `parts` those of the targets that exist, and every internal library that they link.
function(gpulap_collect_parts)
    foreach(target IN LISTS ARGN)
        if(NOT TARGET ${target} OR target IN_LIST parts)
            continue()
        endif()
        get_target_property(type ${target} TYPE)
        get_target_property(is_imported ${target} IMPORTED)
        if(type STREQUAL STATIC_LIBRARY AND NOT is_imported)
            list(APPEND parts ${target})
            get_target_property(links ${target} LINK_LIBRARIES)
            gpulap_collect_parts(${links})
        endif()
    endforeach()
    set(parts ${parts} PARENT_SCOPE)
endfunction()

set(parts "")
gpulap_collect_parts(gpulap_library gpulap_vulkan gpulap_vulkan_library gpulap_opencl_backend gpulap_cuda_backend
    gpulap_level_zero_backend)

# The APIs that this build has, each named as its header is.
set(gpulap_apis "")
foreach(target gpulap_vulkan_library gpulap_webgpu gpulap_opencl_backend gpulap_cuda_backend gpulap_level_zero_backend)
    if(TARGET ${target})
        string(REGEX REPLACE "^gpulap_|_(library|backend)$" "" api ${target})
        list(APPEND gpulap_apis ${api})
    endif()
endforeach()

add_library(gpulap_static STATIC)
add_library(gpulap_shared SHARED)
foreach(kind static shared)
    foreach(part IN LISTS parts)
        target_sources(gpulap_${kind} PRIVATE $<TARGET_OBJECTS:${part}>)
    endforeach()
    add_dependencies(gpulap_${kind} ${parts})
    target_include_directories(gpulap_${kind} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(gpulap_${kind} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m ${gpulap_system_libraries})
    set_target_properties(gpulap_${kind} PROPERTIES OUTPUT_NAME gpulap EXPORT_NAME ${kind} LINKER_LANGUAGE C)
    add_library(gpulap::${kind} ALIAS gpulap_${kind})
endforeach()

# Before 1.0, a minor version may change the ABI.
set_target_properties(gpulap_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(WIN32)
    # The objects also go into the layer and the command, so they mark nothing for export. The headers tell instead.
    set(functions "")
    foreach(header words gpulap backend frame reader wgsl ${gpulap_apis})
        set(path ${PROJECT_SOURCE_DIR}/include/gpulap/${header}.h)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
        file(READ ${path} text)
        string(REGEX MATCHALL "\nGPULAP_API [^(;]*\\(" declarations "${text}")
        list(TRANSFORM declarations REPLACE "^.*[ *\n]([a-z0-9_]+)\\($" "\\1")
        list(APPEND functions ${declarations})
    endforeach()
    gpulap_export_only(gpulap_shared ${functions})
elseif(NOT APPLE)
    target_link_options(gpulap_shared PRIVATE LINKER:-Bsymbolic-functions)
endif()

# Once installed, it follows the BUILD_SHARED_LIBS of the project that uses it: see gpulap-config.cmake.in.
add_library(gpulap_default INTERFACE)
add_library(gpulap::gpulap ALIAS gpulap_default)
set_target_properties(gpulap_default PROPERTIES EXPORT_NAME gpulap)
if(BUILD_SHARED_LIBS)
    target_link_libraries(gpulap_default INTERFACE $<BUILD_INTERFACE:gpulap_shared>)
else()
    target_link_libraries(gpulap_default INTERFACE $<BUILD_INTERFACE:gpulap_static>)
endif()
