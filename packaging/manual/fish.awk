# Fills in the completion for fish.

function add(line) {
    parts["@COMMANDS@"] = parts["@COMMANDS@"] "complete -c gpulap " line "\n"
}

BEGIN {
    value_actions["file"] = " -r -F"
    value_actions["folder"] = " -x -a '(__fish_complete_directories)'"
    value_actions["text"] = " -x"

    for (c = 1; c <= command_count; c++) {
        add("-n __gpulap_needs_command -a " command[c] " -d " quoted(summary[c]))
        # After a program, options are the program's own.
        runs_program = operand[c] ~ /^program/
        with_values = ""
        for (o = 1; runs_program && o <= option_count[c]; o++) {
            if (takes[c, o] != "nothing")
                with_values = with_values " --" name[c, o] (letter[c, o] != "" ? " -" letter[c, o] : "")
        }
        is_command = "__gpulap_is " command[c]
        if (runs_program) {
            parts["@COMMANDS@"] = parts["@COMMANDS@"] "set -g __gpulap_" command[c] "_values" with_values "\n"
            add("-n " quoted(is_command) " -a '(__gpulap_complete_program " command[c] ")'")
            is_command = is_command "; and not __gpulap_program " command[c] " >/dev/null"
        }
        condition = "-n " quoted(is_command)
        if (operand[c] ~ /capture/)
            add(condition " -k -a '(__fish_complete_suffix .gpulap)'")
        if (operand[c] == "commands")
            add(condition " -a '(__fish_complete_command)'")
        for (o = 1; o <= option_count[c]; o++) {
            action = takes[c, o] == "choice" ? " -x -a " quoted(choices[c, o]) : value_actions[takes[c, o]]
            add(condition (letter[c, o] != "" ? " -s " letter[c, o] : "") " -l " name[c, o] action \
                " -d " quoted(help[c, o]))
        }
    }
    fill_template(parts)
}
