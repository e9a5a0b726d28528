set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
# GNU's ar cannot index WebAssembly objects, and the link would fail.
find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib REQUIRED)
# For the header-only libraries, xxHash and SPIRV-Headers. wasi-libc's headers come first.
set(CMAKE_C_FLAGS_INIT "-idirafter /usr/include")
