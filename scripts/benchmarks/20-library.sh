# shellcheck shell=bash disable=SC2154
# a scope's CPU time and allocations, on a device that does nothing

bench_library() {
    "$build_folder/bin/gpulap-bench-library" "$@"
}
