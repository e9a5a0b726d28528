# shellcheck shell=bash disable=SC2154
# the build for macOS on arm64, which is linked but not run

source scripts/lib/cross.sh

# Zig's package has Apple's C headers, and a description of libSystem to link against.
make_macos_root() {
    local root=$1/usr libc=$GPULAP_TEST_ZIG_PREFIX/lib/zig/libc name
    [[ ! $root/lib/libvulkan.tbd -nt ${BASH_SOURCE[0]} ]] || return 0
    install_library_sources && start_root "$root" || return
    cp -R "$libc"/include/any-macos-any/. "$root/include"
    for name in System m pthread; do
        cp "$libc/darwin/libSystem.tbd" "$root/lib/lib$name.tbd"
    done
    cp "$GPULAP_TEST_MACOS_SQLITE_PREFIX/lib/libsqlite3.dylib" "$root/lib"
    build_library jansson "$root" "llvm-ar-$llvm_version" clang --target=arm64-apple-macos12 -isysroot "$1" || return
    cat >"$root/lib/libvulkan.tbd" <<END
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: '@rpath/libvulkan.1.dylib'
exports:
  - targets: [ arm64-macos ]
    symbols: [ $(nm -Dj --defined-only /usr/lib/x86_64-linux-gnu/libvulkan.so | sed 's/^/_/' | paste -sd ,) ]
...
END
}

stage_macos() {
    can_cross_build macos || return 0
    install_packages lld "llvm-$llvm_version"
    conda_prefix GPULAP_TEST_ZIG_PREFIX zig-libc --no-deps zig=0.13.0
    CONDA_OVERRIDE_OSX=12 conda_prefix GPULAP_TEST_MACOS_SQLITE_PREFIX macos-sqlite --platform osx-arm64 libsqlite=3
    if [[ -z ${GPULAP_TEST_ZIG_PREFIX-} || -z ${GPULAP_TEST_MACOS_SQLITE_PREFIX-} ]]; then
        record skipped "macos: needs Apple's headers and SQLite from conda-forge, and so micromamba on PATH"
        return
    fi
    local root=$cross_cache/macos
    make_macos_root "$root" || {
        record failed "macos: the libraries that gpulap needs"
        return
    }
    GPULAP_CROSS_ROOT=$root build_or_fail macos "$build_folder/macos" || return 0
    record passed "macos: the library, the layer, the command and the examples link"
    check "macos: the WebGPU back end compiles" compile_webgpu clang --target=arm64-apple-macos12 -isysroot "$root"
    install_llvm_tool clang-tidy || return 0
    check "macos: clang-tidy" tidy_for "$build_folder/macos" src/os/macos
}
