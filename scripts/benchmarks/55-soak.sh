# shellcheck shell=bash disable=SC2154
# the library's memory over 100 million spans, and over 100,000 devices

bench_soak() {
    "$build_folder/bin/gpulap-bench-soak" spans
    "$build_folder/bin/gpulap-bench-soak" devices
}
