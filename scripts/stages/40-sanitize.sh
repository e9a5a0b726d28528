# shellcheck shell=bash disable=SC2154
# the tests, under ASan and UBSan

stage_sanitize() {
    install_drivers_and_programs
    build_or_fail sanitize "$build_folder/sanitize" || return 0
    run_ctest sanitize "$build_folder/sanitize" --label-exclude gpu
}
