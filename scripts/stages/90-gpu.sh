# shellcheck shell=bash disable=SC2154
# the tests that need a real GPU

# A GPU slices its time between processes, which stretches their spans. These tests assert nothing that this upsets, and
# spend most of their time on making devices.
gpu_sharing_tests='^(test_vulkan_(command_buffers|faults|graphics|names|programs|windows)_gpu|webgpu_(losses|sessions|threads)_gpu_test)$'
gpu_sharing_jobs=6

# run_built_tests JOBS LOG: the programs' names come from stdin.
run_built_tests() {
    # shellcheck disable=SC2016
    xargs -r -n 1 -P "$1" bash -c '
        if output=$("$0/$2" </dev/null 2>&1); then verdict=Passed; else verdict=Failed; fi
        printf "1/1 Test: %s (%d s)\n%s\nTest %s.\n" "$2" $SECONDS "$output" $verdict | flock "$1" tee -a "$1"
    ' "$build_folder/bin" "$2"
}

# CTest's files hold the paths of the machine that built them, so this does without.
run_built_gpu_tests() {
    local list=$build_folder/share/tests/gpu-tests.txt log
    if [[ ! -s $list ]]; then
        record failed "gpu: $build_folder has no GPU tests; build them with scripts/test --tests"
        return
    fi
    log=$(mktemp)
    sed -E "/$gpu_sharing_tests/d" "$list" | run_built_tests 1 "$log"
    sed -En "/$gpu_sharing_tests/p" "$list" | run_built_tests $gpu_sharing_jobs "$log"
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
