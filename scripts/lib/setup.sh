# shellcheck shell=bash
# What scripts/demo and scripts/test share: installing packages, and building. Source it from the repository's root.

# shellcheck disable=SC2034
build_folder=$(realpath -m "${GPULAP_BUILD_DIR:-build}")

# PACKAGE=COMMAND is satisfied by that command on PATH, wherever it came from.
# shellcheck disable=SC2034
build_packages=(gcc=cc libc6-dev cmake=cmake ninja-build=ninja libvulkan-dev libxxhash-dev libjansson-dev spirv-headers
    glslang-tools=glslangValidator)

say() {
    printf '==> %s\n' "$*" >&2
}

has_command() {
    command -v "$1" >/dev/null
}

has_package() {
    [[ $(dpkg-query -W -f ' ${db:Status-Status}' "$1" 2>/dev/null) == *" installed"* ]]
}

# Prints a field of /etc/os-release.
os_field() {
    sed -n "s/^$1=//p" /etc/os-release 2>/dev/null | tr -d '"'
}

# Installs those of the packages that are missing.
install_packages() {
    local wanted missing=() as_root=()
    for wanted in "$@"; do
        if [[ $wanted == *=* ]]; then has_command "${wanted#*=}"; else has_package "$wanted"; fi ||
            missing+=("${wanted%=*}")
    done
    ((${#missing[@]})) || return 0

    if ! has_command apt-get; then
        say "This is not Debian or Ubuntu. If what follows fails, install your system's equivalents of: ${missing[*]}"
        return 0
    fi
    if ((EUID != 0)); then
        as_root=(sudo)
        if ! has_command sudo; then
            say "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}"
            return 1
        fi
    fi
    say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    # One dead third-party source fails the update, and need not stop the install.
    "${apt[@]}" update || say "apt-get update failed; trying with the package lists as they are"
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null || {
        say "Could not install: ${missing[*]}"
        return 1
    }
}

# build PRESET FOLDER
build() {
    local cache=$2/CMakeCache.txt
    # CMake refuses a build folder that was made for a tree at another path.
    if [[ -f $cache ]] && ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" "$cache"; then
        rm -rf "$cache" "$2/CMakeFiles"
    fi
    say "Building in $2"
    cmake --preset "$1" -B "$2" --log-level=WARNING >/dev/null && cmake --build "$2"
}
