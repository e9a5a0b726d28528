# Reads the output of cmocka programs, each followed by "Test Passed." or "Test Failed." as in CTest's log.
# Prints a line for each case: "passed", "failed NAME" or "skipped NAME: REASON".
function finish(verdict, detail) {
    print verdict, program ": " name detail
    name = ""
    cases++
    failures += verdict == "failed"
}
/^[0-9]+\/[0-9]+ Test: / { program = $3; cases = failures = 0; name = "" }
/^\[ RUN      \] / { name = substr($0, 14); reason = "" }
/^Skipped for want of / { reason = ": needs " substr($0, 21) }
name != "" && /^\[       OK \] / { finish("passed") }
name != "" && /^\[  SKIPPED \] / { finish("skipped", reason) }
name != "" && /^\[  (FAILED|ERROR ) +\] / { finish("failed") }
/^Test Passed\.$/ && !cases { finish("passed") }
# A crash, a time-out or a leak fails the program without failing any case.
/^Test Failed\.$/ && (name != "" || !failures) { finish("failed", " (the program as a whole)") }
