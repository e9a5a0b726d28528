# shellcheck shell=bash disable=SC2154
# the tests labelled threads, under ThreadSanitizer

stage_threads() {
    install_drivers_and_programs
    build_or_fail threads "$build_folder/threads" gpulap_threads_tests || return 0
    run_ctest threads "$build_folder/threads" --label-regex threads --label-exclude gpu
}
