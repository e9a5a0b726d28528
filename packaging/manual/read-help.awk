# Reads the --help of the gpulap that the variable PROGRAM names, so that nothing made from it can drift.
# Give awk this file, and then one that prints. Commands and their options are numbered from 1:
#   command[c], summary[c], usage[c], description[c], operand[c], option_count[c]
#   name[c, o], letter[c, o], value[c, o], help[c, o], takes[c, o], choices[c, o]
# An operand is a "program", a "capture", either ("program_or_capture"), "commands" or "nothing".
# An option takes a "file", a "folder", a "choice", some "text", or "nothing", which includes a value that is optional.

function ask(arguments, lines,    pipe, count, line) {
    pipe = "\"$PROGRAM\" " arguments
    while ((pipe | getline line) > 0)
        lines[++count] = line
    if (close(pipe) != 0 || !count) {
        print "gpulap " arguments " failed" >"/dev/stderr"
        exit 1
    }
    return count
}

function operand_of(line) {
    if (line ~ /PROGRAM/)
        return line ~ /FILE/ ? "program_or_capture" : "program"
    return line ~ /COMMAND/ ? "commands" : line ~ /FILE/ ? "capture" : "nothing"
}

# Help that starts with a list, or with one word and a list: "only a, b (the default) or c".
function choices_in(text) {
    gsub(/ \([^)]*\)/, "", text)
    if (text !~ /^([a-z]+ )?([a-z0-9-]+, )*[a-z0-9-]+ or /)
        return ""
    match(text, /([a-z0-9-]+, )*[a-z0-9-]+ or [a-z0-9-]+/)
    text = substr(text, RSTART, RLENGTH)
    gsub(/, | or /, " ", text)
    return text
}

function add_option(c, line,    o, key) {
    o = ++option_count[c]
    letter[c, o] = line ~ /^  -[^-]/ ? substr(line, 4, 1) : ""
    match(line, /--[a-z0-9-]+/)
    name[c, o] = substr(line, RSTART + 2, RLENGTH - 2)
    line = substr(line, RSTART + RLENGTH)
    if (match(line, /^ [A-Z[][^ ]*/)) {
        value[c, o] = substr(line, 2, RLENGTH - 1)
        line = substr(line, RLENGTH + 1)
    }
    sub(/^ +/, "", line)
    help[c, o] = line

    # Where help only points to another command's, that one has the list.
    key = name[c, o] " " value[c, o]
    choices[c, o] = known_choices[key] = choices_in(line) != "" ? choices_in(line) : known_choices[key]
    if (value[c, o] ~ /^(\[|$)/)
        takes[c, o] = "nothing"
    else if (value[c, o] ~ /^(FILE|OUT|PAGE)/)
        takes[c, o] = "file"
    else
        takes[c, o] = value[c, o] == "FOLDER" ? "folder" : choices[c, o] != "" ? "choice" : "text"
}

function read_command(c,    lines, count, i, in_options, rest, word) {
    count = ask(command[c] " --help", lines)
    usage[c] = lines[1]
    sub(/^Usage: /, "", usage[c])
    sub(/ +$/, "", usage[c])
    operand[c] = operand_of(usage[c])
    for (i = 3; i <= count; i++) {
        if (lines[i] == "Options:")
            in_options = 1
        else if (in_options && lines[i] ~ /^ +-/)
            add_option(c, lines[i])
        else
            description[c] = description[c] lines[i] "\n"
    }
    # Words such as --old divide the operands, and are only in the usage line.
    for (rest = usage[c]; match(rest, /--[a-z]+ FILE\.\.\./);) {
        word = substr(rest, RSTART + 2, RLENGTH - 10)
        rest = substr(rest, RSTART + RLENGTH)
        add_option(c, "--" word "  the captures that follow are the " word " side")
    }
}

function read_help(    lines, count, i, words) {
    ask("--version", lines)
    version = lines[1]
    count = ask("--help", lines)
    for (i = 1; i <= count; i++) {
        if (match(lines[i], /^  [a-z]+ +/)) {
            summary[++command_count] = substr(lines[i], RLENGTH + 1)
            split(lines[i], words, " ")
            command[command_count] = words[1]
            read_command(command_count)
        }
    }
}

# Copies the template, which is awk's input, with each line that is a key of `parts` replaced.
function fill_template(parts,    line) {
    while ((getline line) > 0)
        printf "%s", (line in parts) ? parts[line] : line "\n"
}

# `text` in single quotes, for any of the shells.
function quoted(text) {
    gsub(/'/, "'\"'\"'", text)
    return "'" text "'"
}

BEGIN { read_help() }
