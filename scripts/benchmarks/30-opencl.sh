# shellcheck shell=bash disable=SC2154
# an OpenCL launch, beside events read by hand and any --peer

bench_opencl() {
    "$build_folder/bin/gpulap-bench-opencl-worker" </dev/null >/dev/null 2>&1 || skip "an OpenCL driver"
    "$build_folder/bin/gpulap-bench-opencl" "$@"
}
