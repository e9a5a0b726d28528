# shellcheck shell=bash disable=SC2154
# how fast the inspector opens and draws millions of spans, in headless Chromium

prepare_inspector() {
    install_chromium
}

bench_inspector() {
    [[ -f $build_folder/share/gpulap/inspector.html && -d $root/web/node_modules/playwright-core ]] ||
        skip "Node.js 18 or later, and clang for wasm32"
    need_chromium
    "$build_folder/bin/gpulap-bench-inspector" "$root/web/inspector/bench/worker.js" "$@"
}
