# shellcheck shell=bash disable=SC2154
# the OS-free folders as WebAssembly, which must import nothing

imports_nothing() {
    local sections
    sections=$(wasm-objdump --details "$1") && ! grep -F ' <- ' <<<"$sections"
}

stage_wasm() {
    if ! install_wasm_toolchain; then
        record skipped "wasm: needs clang's wasm32 runtime, which Ubuntu 22.04 does not offer"
        return
    fi
    install_packages "${build_packages[@]}" wabt=wasm-objdump
    build_or_fail wasm "$build_folder/wasm" || return 0
    check "wasm: the module imports nothing" imports_nothing "$build_folder/wasm/bin/gpulap.wasm"
}
