# shellcheck shell=bash disable=SC2154
# the tarball, the .deb, the manual page and completion

stage_packages() {
    install_drivers_and_programs
    install_packages dpkg-dev=dpkg-shlibdeps file=file lintian=lintian man-db bash-completion zsh=zsh fish=fish \
        shellcheck=shellcheck
    build_or_fail test "$build_folder" || return 0
    check "shellcheck: completion" shellcheck "$build_folder/share/bash-completion/completions/gpulap"
    run_ctest packages "$build_folder" --label-regex packages
}
