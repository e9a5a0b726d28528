# shellcheck shell=bash
# What the scripts share: installing packages, and building. Source it from the repository's root.

# shellcheck disable=SC2034
build_folder=$(realpath -m "${GPULAP_BUILD_DIR:-build}")

# PACKAGE=COMMAND is satisfied by that command on PATH, wherever it came from.
# shellcheck disable=SC2034
build_packages=(gcc=cc libc6-dev cmake=cmake ninja-build=ninja libvulkan-dev libxxhash-dev libjansson-dev spirv-headers
    opencl-c-headers libsqlite3-dev glslang-tools=glslangValidator)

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

# conda_prefix VARIABLE NAME PACKAGE...: exports the path of a conda-forge environment, unless it is set already.
conda_prefix() {
    local variable=$1 prefix=${XDG_CACHE_HOME:-$HOME/.cache}/gpulap/$2 packages=("${@:3}") tool
    [[ -z ${!variable-} ]] || return 0
    if [[ $(cat "$prefix/gpulap-packages" 2>/dev/null) != "${packages[*]}" ]]; then
        tool=$(type -P micromamba || type -P mamba || type -P conda) || return 0
        say "Installing from conda-forge in $prefix: ${packages[*]}"
        rm -rf "$prefix"
        if ! "$tool" create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "${packages[@]}"; then
            say "That failed, so the tests that need it cannot run"
            return 0
        fi
        echo "${packages[*]}" >"$prefix/gpulap-packages"
    fi
    export "$variable=$prefix"
}

# install_node_modules [--omit=dev]: the packages in web/package.json, or with the option just those that build the
# inspector's page. Fails where there is no Node.js that can run them.
# shellcheck disable=SC2120
install_node_modules() {
    [[ $(os_field VERSION_CODENAME) == jammy ]] || install_packages nodejs=node npm=npm || exit
    has_command npm && node -e 'process.exit(parseInt(process.versions.node) < 18 ? 1 : 0)' || return 1
    [[ web/node_modules/.package-lock.json -nt web/package-lock.json && ($# -gt 0 || -d web/node_modules/eslint) ]] ||
        (cd web && npm ci --ignore-scripts --no-audit --no-fund --include=optional "${1:---include=dev}" >/dev/null)
}

# Fails on Ubuntu 22.04, which does not offer clang's wasm32 runtime.
install_wasm_toolchain() {
    [[ $(os_field VERSION_CODENAME) != jammy ]] || return 1
    install_packages clang=clang lld llvm=llvm-ar wasi-libc && has_command clang &&
        install_packages "libclang-rt-$(clang -dumpversion | cut -d . -f 1)-dev-wasm32"
}

# install_inspector_tools [--omit=dev]: without them, CMake says that it leaves the inspector out.
# shellcheck disable=SC2120
install_inspector_tools() {
    (install_wasm_toolchain && install_node_modules "$@") || true
}

# All that the tests and benchmarks are built with.
install_test_sdks() {
    local packages=("${build_packages[@]}" 'g++=g++' libcmocka-dev spirv-tools=spirv-as ocl-icd-opencl-dev)
    # Ubuntu 22.04 has no Level Zero.
    [[ $(os_field VERSION_CODENAME) == jammy ]] || packages+=(libze-dev)
    install_packages "${packages[@]}"
    install_inspector_tools
    conda_prefix GPULAP_TEST_WGPU_PREFIX wgpu wgpu-native=27.0.4.0
    conda_prefix GPULAP_TEST_WEBGPU_2024_PREFIX webgpu-2024 webgpu-headers=0.0.0.2024.11.12.bac5208
    conda_prefix GPULAP_TEST_CUDA12_PREFIX cuda12 cuda-{cupti-dev,nvtx-dev,cudart-dev_linux-64,crt-dev_linux-64}=12.9
    conda_prefix GPULAP_TEST_CUDA13_PREFIX cuda13 cuda-{cupti-dev,nvtx-dev,cudart-dev_linux-64,crt-dev_linux-64}=13.2
}

# Ubuntu's chromium is a snap, whose libraries are out of reach and which cannot read the temporary folder.
install_chromium() {
    [[ $(os_field ID) != debian ]] || install_packages chromium
}

install_llama() {
    conda_prefix GPULAP_TEST_LLAMA_PREFIX llama 'llama.cpp=9222=cpu*'
}

# build PRESET FOLDER [TARGET]
build() {
    local cache=$2/CMakeCache.txt
    # CMake refuses a build folder that was made for a tree at another path.
    if [[ -f $cache ]] && ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" "$cache"; then
        rm -rf "$cache" "$2/CMakeFiles"
    fi
    say "Building in $2"
    cmake --preset "$1" -B "$2" | sed -n 's/^-- \(.* left out.*\)/==> \1/p' >&2 &&
        cmake --build "$2" --target "${3:-all}"
}
