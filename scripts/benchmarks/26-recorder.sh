# shellcheck shell=bash disable=SC2154
# the CPU time that the JavaScript recorder adds to a pass, in headless Chromium and on Dawn for Node

prepare_recorder() {
    install_chromium
    [[ ! -d $root/web/node_modules/webgpu ]] || scripts/package-npm
}

bench_recorder() {
    [[ -f $build_folder/npm/gpulap.js && -d $root/web/node_modules/webgpu ]] ||
        skip "Node.js 18 or later, and clang for wasm32"
    need_chromium
    GPULAP_BUILD_DIR=$build_folder node "$root/web/recorder/bench/main.js" "$@"
}
