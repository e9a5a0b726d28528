find_package(Threads REQUIRED)

add_library(gpulap_os STATIC os.c process.c process_program.c reader_file.c seats.c shared.c thread.c)
target_compile_definitions(gpulap_os PRIVATE _GNU_SOURCE)
target_link_libraries(gpulap_os PUBLIC gpulap_capture Threads::Threads)
