# shellcheck shell=bash disable=SC2154
# the time and memory of gpulap report, on long made-up captures

bench_report() {
    "$build_folder/bin/gpulap-bench-report" "$@"
}
