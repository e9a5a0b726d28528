# shellcheck shell=bash disable=SC2154
# clang-tidy

source scripts/lib/tidy.sh

stage_tidy() {
    install_llvm_tool clang-tidy || return 0
    install_test_sdks
    build_or_fail test "$build_folder" || return 0
    check clang-tidy tidy_with "$build_folder" < <(compiled_in "$build_folder")
    if [[ -f $build_folder/wasm/compile_commands.json ]]; then
        check "clang-tidy: what only WebAssembly has" tidy_with "$build_folder/wasm" \
            < <(comm -13 <(compiled_in "$build_folder") <(compiled_in "$build_folder/wasm"))
    else
        record skipped "clang-tidy: what only WebAssembly has, which needs the inspector's tools"
    fi
}
