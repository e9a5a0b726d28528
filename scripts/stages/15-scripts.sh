# shellcheck shell=bash disable=SC2154
# the linters: shellcheck, ESLint, flake8 and mypy

stage_scripts() {
    install_packages shellcheck=shellcheck flake8 mypy
    local files
    mapfile -t files < <(grep -rlE --exclude-dir=node_modules '^(#!.*[/ ](ba)?sh$|# shellcheck shell=)' \
        scripts .ci bench tests)
    check shellcheck shellcheck --external-sources "${files[@]}"
    if install_node_modules; then
        check eslint web/node_modules/.bin/eslint --config web/eslint.config.js --max-warnings 0
    else
        record skipped "eslint: needs Node.js 18 or later, and npm"
    fi
    mapfile -t files < <(grep -rlE --exclude-dir=node_modules '^#!.*python3$' scripts bench tests)
    ((${#files[@]})) || return 0
    check flake8 flake8 --max-line-length 120 "${files[@]}"
    check mypy mypy --strict --scripts-are-modules --cache-dir "$build_folder/mypy" "${files[@]}"
}
