# shellcheck shell=bash disable=SC2154
# the tests, built with warnings as errors

stage_tests() {
    install_drivers_and_programs
    build_or_fail test "$build_folder" || return 0
    run_ctest tests "$build_folder" --label-exclude 'gpu|packages'
}
