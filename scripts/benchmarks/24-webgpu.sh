# shellcheck shell=bash disable=SC2154
# the same on WebGPU

bench_webgpu() {
    [[ -x $build_folder/bin/gpulap-bench-webgpu ]] || skip "wgpu-native, when CMake ran"
    need_vulkan
    "$build_folder/bin/gpulap-bench-webgpu" "$@"
}
