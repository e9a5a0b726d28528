# shellcheck shell=bash disable=SC2154
# What scripts/fuzz and the stage of scripts/test share. Source it after setup.sh.

fuzz_folder=$build_folder/fuzz
# shellcheck disable=SC2034
fuzz_targets=(report commands inspect spirv wgsl options)

install_fuzzer() {
    install_test_sdks
    install_packages clang=clang llvm=llvm-symbolizer
    # Ubuntu 22.04's clang comes with its runtimes.
    [[ $(os_field VERSION_CODENAME) == jammy ]] ||
        install_packages "libclang-rt-$(clang -dumpversion | cut -d . -f 1)-dev"
}

# run_fuzzer TARGET [FOLDER | LIBFUZZER-OPTION]...: new inputs go to the first folder, and failures beside the program.
run_fuzzer() {
    local seeds=$1
    [[ -d $fuzz_folder/share/tests/fuzz/$1 ]] || seeds=captures
    "$fuzz_folder/bin/fuzz-$1" -artifact_prefix="$fuzz_folder/bin/fuzz-$1-" "${@:2}" "$fuzz_folder/share/tests/fuzz/$seeds"
}
