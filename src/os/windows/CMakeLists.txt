# Everything links gpulap_capture, and so gets include/posix.h before its first line. What it declares is in gpulap_os.
target_include_directories(gpulap_capture BEFORE PUBLIC include)
target_compile_definitions(gpulap_capture PUBLIC _GNU_SOURCE _FILE_OFFSET_BITS=64 __USE_MINGW_ANSI_STDIO=1)
target_compile_options(gpulap_capture PUBLIC
    $<$<COMPILE_LANGUAGE:C>:-include${CMAKE_CURRENT_SOURCE_DIR}/include/posix.h>)
target_link_libraries(gpulap_analysis PUBLIC gpulap_os)

target_sources(gpulap_os PRIVATE
    file.c os.c posix_files.c posix_names.c posix_process.c posix_text.c reprieve.c shared.c thread.c win32.c)
target_link_libraries(gpulap_os PUBLIC ${gpulap_system_libraries})

target_sources(gpulap_os_process PRIVATE browser.c child.c console.c main.c process.c program.c screen.c spawn.c)
target_link_options(gpulap_os_process INTERFACE -municode)
