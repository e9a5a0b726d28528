# shellcheck shell=bash disable=SC2154
# clang-tidy on the sources of a build, for the stages of scripts/test.

# Only what a build compiles has flags to check it with. Generated files are in the build folder.
compiled_in() {
    sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$1/compile_commands.json" | grep -vF "$build_folder/" | sort -u
}

# tidy_with FOLDER: checks the files that stdin names.
tidy_with() {
    xargs -r -d '\n' -n 4 -P "$(nproc)" "clang-tidy-$llvm_version" --quiet -p "$1" 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}
