# shellcheck shell=bash
# Usage: bash complete.bash PREFIX LINE
# Types LINE into an interactive bash, has it insert every completion, and prints the words that result, one a line.
printf '%s\n' "source /usr/share/bash-completion/bash_completion" \
    "gpulap() { printf '%s\n' \"\$@\"; }" \
    "$2"$'\e*' |
    XDG_DATA_DIRS=$1/share HISTFILE='' INPUTRC=/dev/null bash --norc -i
