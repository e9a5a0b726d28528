find_package(Threads REQUIRED)

# What the library and the injected modules need.
add_library(gpulap_os STATIC paths.c reader_file.c seats.c)
target_link_libraries(gpulap_os PUBLIC gpulap_capture Threads::Threads ${CMAKE_DL_LIBS})

# What only programs need: other processes, interrupts and the terminal.
add_library(gpulap_os_process STATIC poller.c)
target_link_libraries(gpulap_os_process PUBLIC gpulap_os)

if(WIN32)
    add_subdirectory(windows)
else()
    target_sources(gpulap_os PRIVATE posix/file.c posix/os.c posix/reprieve.c posix/shared.c posix/thread.c)
    target_sources(gpulap_os_process PRIVATE
        posix/browser.c posix/child.c posix/divert.c posix/group.c posix/interrupts.c posix/process.c posix/screen.c)
endif()
if(APPLE)
    target_sources(gpulap_os PRIVATE macos/os.c macos/thread.c)
    target_sources(gpulap_os_process PRIVATE macos/process.c)
elseif(NOT WIN32)
    target_sources(gpulap_os PRIVATE linux/os.c linux/thread.c)
    target_sources(gpulap_os_process PRIVATE linux/process.c linux/program.c)
endif()
target_compile_definitions(gpulap_os PRIVATE _GNU_SOURCE)
target_compile_definitions(gpulap_os_process PRIVATE _GNU_SOURCE)
