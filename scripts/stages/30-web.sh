# shellcheck shell=bash disable=SC2154
# the inspector and the recorder: tsc, and their tests in Chromium and Node.js

# run_node_tests LABEL FILE...
run_node_tests() {
    local status=0 log=$build_folder/$1-verdicts.txt verdict name
    : >"$log"
    GPULAP_BUILD_DIR=$build_folder node --test --test-concurrency=1 \
        --test-reporter=spec --test-reporter-destination=stdout \
        --test-reporter=./web/tests/verdicts.js --test-reporter-destination="$log" "${@:2}" || status=$?
    while read -r verdict name; do
        record "$verdict" "$1: $name"
    done <"$log"
    ((status == 0)) || grep -q ^failed "$log" || record failed "$1: node --test"
}

stage_web() {
    if ! install_node_modules; then
        record skipped "web: needs Node.js 18 or later, and npm"
        return
    fi
    local config part
    for config in web/*/tsconfig.json; do
        check "tsc: ${config%/*}" web/node_modules/.bin/tsc --project "$config" --noEmit
    done
    install_drivers_and_programs
    build_or_fail test "$build_folder" || return 0
    check "web: the npm package builds" scripts/package-npm
    for config in web/*/tsconfig.json; do
        part=${config%/*}
        run_node_tests "${part#web/}" "$part"/tests/*.test.js
    done
}
