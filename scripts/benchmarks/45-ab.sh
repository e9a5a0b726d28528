# shellcheck shell=bash disable=SC2154
# what gpulap ab finds on the WebGPU convolution

bench_ab() {
    has_command python3 || skip Python
    [[ -x $build_folder/bin/webgpu-convolution ]] || skip "wgpu-native, when CMake ran"
    need_vulkan
    ! has_software_vulkan || skip "a GPU"
    "$root/bench/compare/convolution" "$build_folder/bin" "$@"
}
