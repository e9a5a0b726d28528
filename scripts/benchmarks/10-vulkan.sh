# shellcheck shell=bash disable=SC2154
# the Vulkan layer's GPU time, CPU time, file size and memory, beside timestamps written by hand

bench_vulkan() {
    # The null driver and the help need no other driver.
    (($#)) || need_vulkan
    "$build_folder/bin/gpulap-bench" "$@"
}
