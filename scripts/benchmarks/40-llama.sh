# shellcheck shell=bash disable=SC2154
# llama.cpp's operations, beside the times of its own logger

prepare_llama() {
    install_llama
}

bench_llama() {
    local program=${GPULAP_TEST_LLAMA_PREFIX:-${XDG_CACHE_HOME:-$HOME/.cache}/gpulap/llama}/bin/llama-bench size=()
    has_command python3 || skip Python
    [[ -x $program ]] || skip "conda-forge's llama.cpp, which micromamba on PATH would install"
    need_vulkan
    has_software_vulkan || size=(--width 4096 --tokens 512 --runs 3)
    "$root/bench/llama-agreement" --build "$build_folder" --llama-bench "$program" "${size[@]}" "$@"
}
