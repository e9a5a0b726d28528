# shellcheck shell=bash disable=SC2154
# clang-format

stage_format() {
    install_llvm_tool clang-format || return 0
    local files
    mapfile -t files < <(find include src tests bench examples -regextype posix-extended -regex '.*\.(c|cpp|cu|h|hpp|cuh)')
    check clang-format "clang-format-$llvm_version" --dry-run --Werror "${files[@]}"
}
