# shellcheck shell=bash disable=SC2154
# an OpenCL launch, beside events read by hand, and opencl-intercept-layer if its cliloader is on PATH

bench_opencl() {
    local peers=()
    "$build_folder/bin/gpulap-bench-opencl-worker" </dev/null >/dev/null 2>&1 || skip "an OpenCL driver"
    ! has_command cliloader || peers=(--peer 'cliloader --device-timing'
        --peer "cliloader --device-timing --chrome-device-timeline --dump-dir $(printf %q "$results")/trace")
    "$build_folder/bin/gpulap-bench-opencl" "${peers[@]}" "$@"
}
