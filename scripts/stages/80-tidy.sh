# shellcheck shell=bash disable=SC2154
# clang-tidy

tidy_all() {
    # Only what the build compiles has flags to check it with. Generated files are in the build folder.
    sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build_folder/compile_commands.json" | grep -vF "$build_folder/" | sort -u |
        xargs -d '\n' -n 4 -P "$(nproc)" "clang-tidy-$llvm_version" --quiet -p "$build_folder" 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

stage_tidy() {
    install_llvm_tool clang-tidy || return 0
    install_test_sdks
    build_or_fail test "$build_folder" || return 0
    check clang-tidy tidy_all
}
