# shellcheck shell=bash disable=SC2154
# What the builds for Windows and macOS share. Each has a root: a folder of headers and libraries for that system.

source scripts/lib/tidy.sh

cross_cache=${XDG_CACHE_HOME:-$HOME/.cache}/gpulap

# can_cross_build STAGE: records a skip if not.
can_cross_build() {
    if [[ $(os_field VERSION_CODENAME) != bookworm || $(uname -m) != x86_64 ]]; then
        record skipped "$1: needs Debian 12 on x86-64"
        return 1
    fi
    install_test_sdks || exit
    install_packages clang=clang xz-utils=xz || exit
}

# Debian has Jansson and cmocka for other systems only as source packages. This leaves the system's own lists alone.
install_library_sources() {
    local folder=$cross_cache/sources
    [[ ! -e $folder/complete ]] || return 0
    say "Getting Debian's source packages of Jansson and cmocka, in $folder"
    rm -rf "$folder"
    mkdir -p "$folder"/{lists/partial,jansson,cmocka}
    # Other people's repositories may go by the same names as Debian's, so all are asked, and some may fail.
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) bookworm main' 'Release: bookworm' \
        'Component: main' | sort -u >"$folder/sources.list"
    local apt=(apt-get -qq -o "APT::Sandbox::User=$(id -un)" -o "Dir::Etc::SourceList=$folder/sources.list"
        -o Dir::Etc::SourceParts=/dev/null -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/lists")
    "${apt[@]}" update || true
    (cd "$folder" && "${apt[@]}" source --download-only jansson cmocka >/dev/null &&
        tar -xf jansson_*.orig.tar.gz -C jansson --strip-components 1 &&
        tar -xf cmocka_*.orig.tar.xz -C cmocka --strip-components 1 && rm -r lists && touch complete)
}

# build_library NAME ROOT ARCHIVER COMPILER...: makes ROOT/lib/libNAME.a from that source package.
build_library() {
    local source=$cross_cache/sources/$1 objects=$2/objects/$1
    mkdir -p "$objects"
    # What their own configure steps would take longer to find out than the compile takes.
    printf '#define HAVE_%s 1\n' STDINT_H INTTYPES_H UNISTD_H SIGNAL_H ATOMIC_BUILTINS >"$objects/$1_private_config.h"
    (cd "$objects" && "${@:4}" -w -O1 -c -I. -I"$2/include" -I"$source/include" -include "$1_private_config.h" \
        "$source"/src/*.c && "$3" rcs "$2/lib/lib$1.a" ./*.o)
}

# start_root ROOT: an empty one, but for the headers that are the same on every system.
start_root() {
    rm -rf "$1"
    mkdir -p "$1"/{include,lib}
    ln -s /usr/include/{vulkan,vk_video,spirv,CL,xxhash.h,jansson.h,jansson_config.h,cmocka.h,sqlite3.h} "$1/include"
}

# compile_webgpu COMPILER...: that back end goes into the user's program, with whichever webgpu.h they have.
compile_webgpu() {
    "$@" -std=c11 -Wall -Wextra -Wpedantic -Wconversion -Werror -fsyntax-only -Iinclude \
        -isystem "${GPULAP_TEST_WGPU_PREFIX-}/include" -isystem "${GPULAP_TEST_WEBGPU_2024_PREFIX-}/include" \
        src/backends/webgpu/*.c
}

# tidy_for FOLDER PATTERN: clang-tidy on the sources of that build that the one for Linux does not have.
tidy_for() {
    compiled_in "$1" | grep -E "^$PWD/($2)" | tidy_with "$1"
}
