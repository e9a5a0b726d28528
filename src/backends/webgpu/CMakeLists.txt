# webgpu.h differs between implementations and versions, so this back end is compiled into whatever links it. That
# target must also bring webgpu.h and its library.
set(sources encoders.c flights.c names.c passes.c pipelines.c readback.c recorder.c scopes.c table.c work.c)
set(folder share/gpulap/webgpu)

add_library(gpulap_webgpu INTERFACE)
add_library(gpulap::webgpu ALIAS gpulap_webgpu)
set_target_properties(gpulap_webgpu PROPERTIES EXPORT_NAME webgpu)
foreach(source ${sources})
    target_sources(gpulap_webgpu INTERFACE
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${source}> $<INSTALL_INTERFACE:${folder}/${source}>)
endforeach()
target_compile_features(gpulap_webgpu INTERFACE c_std_11)
target_link_libraries(gpulap_webgpu INTERFACE gpulap::gpulap)
if(GPULAP_INSTALL)
    install(FILES ${sources} commands.h encoders.h identity.h names.h quirks.h readback.h recorder.h table.h unattached.h
        DESTINATION ${folder})
endif()
