# shellcheck shell=bash disable=SC2154
# the build for Windows with MinGW, and its tests under Wine

source scripts/lib/cross.sh

make_windows_root() {
    local tools=x86_64-w64-mingw32
    [[ ! $1/lib/libvulkan-1.a -nt ${BASH_SOURCE[0]} ]] || return 0
    install_library_sources && start_root "$1" &&
        cp "$GPULAP_TEST_WINDOWS_SQLITE_PREFIX"/Library/{lib/sqlite3.lib,bin/sqlite3.dll} "$1/lib" &&
        build_library jansson "$1" $tools-ar $tools-gcc && build_library cmocka "$1" $tools-ar $tools-gcc || return
    { echo EXPORTS && nm -Dj --defined-only /usr/lib/x86_64-linux-gnu/libvulkan.so; } >"$1/lib/vulkan-1.def"
    $tools-dlltool --input-def "$1/lib/vulkan-1.def" --dllname vulkan-1.dll --output-lib "$1/lib/libvulkan-1.a"
}

# As MSVC sees them, as far as Clang can imitate that.
compile_headers_as_msvc() {
    local language
    for language in c:c11 c++:c++14; do
        printf '#include <gpulap/%s.h>\n' gpulap backend frame reader wgsl cuda vulkan |
            clang --target=x86_64-pc-windows-msvc -x "${language%:*}" -std="${language#*:}" -ffreestanding \
                -Wall -Wextra -Wpedantic -Werror -fsyntax-only -Iinclude -isystem "$1/include" - || return
    done
}

# Wine's Vulkan needs a display. Its server and services stay up, since each start of theirs takes seconds.
test_under_wine() {
    local -x WINEPREFIX=$cross_cache/wine WINEDEBUG=-all WINEPATH=$2/lib DISPLAY LC_ALL=C.UTF-8
    local -x WINEDLLOVERRIDES='vulkan-1=n;mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
    local -x VK_ICD_FILENAMES=/usr/share/vulkan/icd.d/lvp_icd.x86_64.json
    local display server
    read -r display < <(exec Xvfb -displayfd 1 -nolisten tcp -noreset 2>/dev/null) || true
    server=$!
    DISPLAY=:$display
    mkdir -p "$WINEPREFIX"
    wineserver --kill 2>/dev/null || true # one from an interrupted run has lost its display
    wineserver --wait
    wineserver --persistent &>/dev/null
    wineboot --init &>"$1/wineboot.log" || cat "$1/wineboot.log"
    wine notepad &>/dev/null & # keeps the desktop, which otherwise closes between programs
    run_ctest windows "$1" -j "$(nproc)"
    wineserver --kill || true
    kill "$server" || true
}

stage_windows() {
    can_cross_build windows || return 0
    conda_prefix GPULAP_TEST_WINDOWS_SQLITE_PREFIX windows-sqlite --platform win-64 --no-deps libsqlite=3
    if [[ -z ${GPULAP_TEST_WINDOWS_SQLITE_PREFIX-} ]]; then
        record skipped "windows: needs SQLite from conda-forge, and so micromamba on PATH"
        return
    fi
    # Without its preloader, Wine now and then finds its fixed addresses taken, and fails to start a process.
    install_packages gcc-mingw-w64-x86-64-win32=x86_64-w64-mingw32-gcc wine wine64 wine64-preloader xvfb=Xvfb \
        mesa-vulkan-drivers
    local root=$cross_cache/windows folder=$build_folder/windows
    make_windows_root "$root" || {
        record failed "windows: the libraries that gpulap needs"
        return
    }
    check "windows: the headers compile for MSVC" compile_headers_as_msvc "$root"
    check "windows: the WebGPU back end compiles" compile_webgpu x86_64-w64-mingw32-gcc
    GPULAP_CROSS_ROOT=$root build_or_fail windows "$folder" || return 0
    test_under_wine "$folder" "$root"
    install_llvm_tool clang-tidy || return 0
    check "windows: clang-tidy" tidy_for "$folder" 'src/os/windows|tests/wine|tests/support/windows'
}
