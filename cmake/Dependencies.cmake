# What the build needs of the system. The back ends for other APIs than Vulkan look for their own headers.

# Says what becomes of the build, at the message level MODE, unless the header is found.
function(gpulap_find_header variable header package mode outcome)
    find_path(${variable} ${header} HINTS ENV VULKAN_SDK PATH_SUFFIXES include)
    if(${variable})
        include_directories(SYSTEM ${${variable}})
    else()
        message(${mode} "${outcome}: ${header} was not found. Install ${package} (Debian, Ubuntu), or set ${variable}.")
    endif()
endfunction()

find_package(Threads REQUIRED)
gpulap_find_header(GPULAP_XXHASH_HEADERS xxhash.h libxxhash-dev SEND_ERROR "gpulap cannot be built")

if(GPULAP_BUILD_TOOLS)
    set(verdict SEND_ERROR "The gpulap command cannot be built")
    gpulap_find_header(GPULAP_JANSSON_HEADERS jansson.h libjansson-dev ${verdict})
    gpulap_find_header(GPULAP_SQLITE_HEADERS sqlite3.h libsqlite3-dev ${verdict})
else()
    set(verdict STATUS "Vulkan is left out")
endif()
gpulap_find_header(GPULAP_VULKAN_HEADERS vulkan/vk_layer.h libvulkan-dev ${verdict})
gpulap_find_header(GPULAP_SPIRV_HEADERS spirv/unified1/spirv.h spirv-headers ${verdict})
