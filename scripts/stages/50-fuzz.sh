# shellcheck shell=bash disable=SC2154
# the fuzz targets, built for libFuzzer, on their seeds

source scripts/lib/fuzz.sh

stage_fuzz() {
    install_fuzzer
    build_or_fail fuzz "$fuzz_folder" gpulap_fuzzers || return 0
    local target
    for target in "${fuzz_targets[@]}"; do
        check "fuzz: $target" run_fuzzer "$target" -runs=0
    done
}
