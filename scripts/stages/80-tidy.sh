# shellcheck shell=bash disable=SC2154
# clang-tidy

# Only what a build compiles has flags to check it with. Generated files are in the build folder.
compiled_in() {
    sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$1/compile_commands.json" | grep -vF "$build_folder/" | sort -u
}

# tidy_with FOLDER: checks the files that stdin names.
tidy_with() {
    xargs -r -d '\n' -n 4 -P "$(nproc)" "clang-tidy-$llvm_version" --quiet -p "$1" 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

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
