# Fills in the completion for zsh.

function escaped(text) {
    gsub(/\[|\]|:/, "\\\\&", text)
    return text
}

function specification(c, o, form,    action) {
    action = takes[c, o] == "choice" ? "(" choices[c, o] ")" : value_actions[takes[c, o]]
    return " \\\n            " quoted(form "[" escaped(help[c, o]) "]" \
        (takes[c, o] == "nothing" ? "" : ":" escaped(value[c, o]) ":" action))
}

BEGIN {
    value_actions["file"] = "_files"
    value_actions["folder"] = "_files -/"
    value_actions["text"] = " "
    operands["program"] = "'(-)1:program:_command_names -e' '*::argument:_normal'"
    operands["program_or_capture"] = "'(-)1:program or capture:_gpulap_program_or_capture' '*::argument:_normal'"
    operands["capture"] = "'*:capture:_gpulap_capture'"
    operands["commands"] = "'*:command:_cmdstring'"

    for (c = 1; c <= command_count; c++) {
        parts["@NAMES@"] = parts["@NAMES@"] "        " quoted(command[c] ":" summary[c]) "\n"
        text = "    " command[c] ")\n        _arguments -S " operands[operand[c]]
        for (o = 1; o <= option_count[c]; o++) {
            has_value = takes[c, o] != "nothing"
            text = text specification(c, o, "--" name[c, o] (has_value ? "=" : ""))
            if (letter[c, o] != "")
                text = text specification(c, o, "-" letter[c, o] (has_value ? "+" : ""))
        }
        parts["@COMMANDS@"] = parts["@COMMANDS@"] text "\n        ;;\n"
    }
    fill_template(parts)
}
