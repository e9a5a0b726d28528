# shellcheck shell=bash disable=SC2154
# the tests that need a real GPU

# CTest's files hold the paths of the machine that built them, so this does without.
run_built_gpu_tests() {
    local list=$build_folder/share/tests/gpu-tests.txt log name
    if [[ ! -s $list ]]; then
        record failed "gpu: $build_folder has no GPU tests; build them with scripts/test --tests"
        return
    fi
    log=$(mktemp)
    while read -r name; do
        echo "1/1 Test: $name"
        if "$build_folder/bin/$name" </dev/null 2>&1; then echo "Test Passed."; else echo "Test Failed."; fi
    done <"$list" | tee "$log"
    record_cases gpu "$log"
    rm "$log"
}

stage_gpu() {
    if [[ $builds == no ]]; then
        run_built_gpu_tests
        return
    fi
    install_test_sdks
    install_packages vulkan-validationlayers
    build_or_fail test "$build_folder" || return 0
    run_ctest gpu "$build_folder" --label-regex gpu -j 1
}
