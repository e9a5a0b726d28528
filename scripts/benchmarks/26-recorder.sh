# shellcheck shell=bash disable=SC2154
# the CPU time that the JavaScript recorder adds to a pass, in headless Chromium and on Dawn for Node

prepare_recorder() {
    [[ $(os_field ID) != debian ]] || install_packages chromium
    [[ ! -d $root/web/node_modules/webgpu ]] || scripts/package-npm
}

bench_recorder() {
    [[ -f $build_folder/npm/gpulap.js && -d $root/web/node_modules/webgpu ]] ||
        skip "Node.js 18 or later, and clang for wasm32"
    has_command chromium || has_command chromium-browser || has_command google-chrome || skip Chromium
    GPULAP_BUILD_DIR=$build_folder node "$root/web/recorder/bench/main.js" "$@"
}
