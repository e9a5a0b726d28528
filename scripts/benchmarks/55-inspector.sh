# shellcheck shell=bash disable=SC2154
# how fast the inspector opens and draws millions of spans, in headless Chromium

prepare_inspector() {
    # Ubuntu's chromium is a snap, which cannot read the temporary folder.
    [[ $(os_field ID) != debian ]] || install_packages chromium
}

bench_inspector() {
    [[ -f $build_folder/share/gpulap/inspector.html && -d $root/web/node_modules/playwright-core ]] ||
        skip "Node.js 18 or later, and clang for wasm32"
    has_command chromium || has_command chromium-browser || has_command google-chrome || skip Chromium
    "$build_folder/bin/gpulap-bench-inspector" "$root/web/inspector/bench/worker.js" "$@"
}
