# shellcheck shell=bash
# The stages of scripts/test and the benchmarks of scripts/bench are parts: files ORDER-NAME.sh in one folder, each with
# a summary as its second line.

part_names=()
declare -A part_summaries

# source_parts FOLDER
source_parts() {
    local file name
    for file in "$1"/*.sh; do
        name=$(basename "${file#*-}" .sh)
        part_names+=("$name")
        # shellcheck disable=SC2034
        part_summaries[$name]=$(sed -n '2s/^# //p' "$file")
        # shellcheck source=/dev/null
        source "$file"
    done
}
