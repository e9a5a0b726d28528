# The compiler's and the linker's options that differ between systems.

if(MSVC)
    message(FATAL_ERROR "gpulap is built with GCC or Clang. For MSVC, build its DLL with MinGW: see docs/systems.md.")
elseif(WIN32)
    set(gpulap_system_libraries advapi32 ntdll)
    # No DLL of the compiler's has to go along.
    add_link_options(-static)
else()
    # libgpulap and the injected modules share their objects. On Linux the modules hide these symbols again.
    add_compile_definitions("GPULAP_API=__attribute__((visibility(\"default\")))")
endif()
if(APPLE)
    # Else a file that asks for POSIX gets nothing more.
    add_compile_definitions(_DARWIN_C_SOURCE)
elseif(NOT WIN32)
    add_compile_options($<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>)
    set(gpulap_is_linux TRUE)
endif()

# gpulap_export_only(TARGET FUNCTION...), for a DLL. The list is left in the target's build folder, as libNAME.def.
function(gpulap_export_only target)
    get_target_property(name ${target} OUTPUT_NAME)
    if(NOT name)
        set(name ${target})
    endif()
    list(JOIN ARGN "\n" functions)
    file(CONFIGURE OUTPUT lib${name}.def CONTENT "EXPORTS\n${functions}\n")
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/lib${name}.def)
endfunction()
