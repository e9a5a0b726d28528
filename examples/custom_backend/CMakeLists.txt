find_package(Threads REQUIRED)
add_executable(gpulap-example-custom-backend main.c toy.c toy_backend.c)
target_compile_definitions(gpulap-example-custom-backend PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(gpulap-example-custom-backend PRIVATE gpulap::gpulap Threads::Threads)
