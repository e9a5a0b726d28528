# Fills in the completion for bash.

BEGIN {
    for (c = 1; c <= command_count; c++) {
        names = names " " command[c]
        options = ""
        values = ""
        for (o = 1; o <= option_count[c]; o++) {
            options = options " --" name[c, o]
            if (takes[c, o] == "nothing")
                continue
            kind = quoted(takes[c, o] == "choice" ? "choice " choices[c, o] : takes[c, o])
            values = values " [--" name[c, o] "]=" kind (letter[c, o] != "" ? " [-" letter[c, o] "]=" kind : "")
        }
        parts["@COMMANDS@"] = parts["@COMMANDS@"] "    " command[c] ")\n        wanted=" operand[c] "\n" \
            "        options=" quoted(options) "\n        takes=(" values ")\n        ;;\n"
    }
    parts["@NAMES@"] = "    local commands=" quoted(names) "\n"
    fill_template(parts)
}
