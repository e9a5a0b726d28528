# Reads a file for each benchmark, whose lines are FIGURE, VALUE, TARGET and VERDICT between tabs. Prints one table.
function add(line,    cells, column) {
    split(line, cells, "\t")
    rows++
    for (column = 1; column <= 5; column++) {
        table[rows, column] = cells[column]
        if (length(cells[column]) > widths[column]) widths[column] = length(cells[column])
    }
}
BEGIN { FS = "\t"; add("benchmark\tfigure\tmeasured\ttarget\tverdict") }
{ add(FILENAME "\t" $0) }
$4 ~ /^met/ { met++ }
$4 ~ /^MISSED/ { missed++ }
$4 ~ /^skipped/ { skipped++ }
$4 ~ /^FAILED/ { failed++ }
END {
    if (rows == 1) exit
    format = "%-" widths[1] "s  %-" widths[2] "s  %" widths[3] "s  %-" widths[4] "s  %s\n"
    print ""
    for (row = 1; row <= rows; row++) printf format, table[row, 1], table[row, 2], table[row, 3], table[row, 4], table[row, 5]
    printf "\nTargets: %d met, %d missed. Benchmarks: %d skipped, %d failed.\n", met, missed, skipped, failed
}
