# shellcheck shell=bash disable=SC2154
# the same on Vulkan, beside its timestamp calls made by hand

bench_vulkan_library() {
    need_vulkan
    "$build_folder/bin/gpulap-bench-vulkan-library" "$@"
}
