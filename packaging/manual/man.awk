# Fills in the manual page.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    return text ~ /^\./ ? "\\&" text : text
}

# A line that is indented is a term and its meaning.
function paragraphs(text,    lines, count, i, out) {
    count = split(text, lines, "\n")
    for (i = 1; i <= count; i++) {
        if (match(lines[i], /^  [^ ]+  +/))
            out = out ".TP\n.B " roff(substr(lines[i], 3, RLENGTH - 2)) "\n" roff(substr(lines[i], RLENGTH + 1)) "\n"
        else if (lines[i] != "")
            out = out (i == 1 || lines[i - 1] == "" ? ".PP\n" : "") roff(lines[i]) "\n"
    }
    gsub(/ +\n/, "\n", out)
    return out
}

function option_entry(c, o) {
    return ".TP\n" (letter[c, o] != "" ? "\\fB\\-" letter[c, o] "\\fR, " : "") "\\fB" roff("--" name[c, o]) "\\fR" \
        (value[c, o] != "" ? " \\fI" roff(value[c, o]) "\\fR" : "") "\n" roff(help[c, o]) "\n"
}

BEGIN {
    parts["@TITLE@"] = ".TH GPULAP 1 \"\" \"" version "\" \"User Commands\"\n"
    for (c = 1; c <= command_count; c++) {
        parts["@SUMMARIES@"] = parts["@SUMMARIES@"] ".TP 8\n.B " command[c] "\n" roff(summary[c]) "\n"
        text = ".SS gpulap " command[c] "\n.B " roff(usage[c]) "\n" paragraphs(description[c])
        for (o = 1; o <= option_count[c]; o++)
            text = text option_entry(c, o)
        parts["@COMMANDS@"] = parts["@COMMANDS@"] text
    }
    fill_template(parts)
}
