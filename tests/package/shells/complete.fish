# Usage: fish complete.fish PREFIX LINE
# Prints what fish offers at the end of LINE, one a line.
set -p fish_complete_path $argv[1]/share/fish/vendor_completions.d
set -p PATH $argv[1]/bin
complete -C $argv[2] | string replace -r '\t.*' ''
exit 0
