/* Stands in for a GPU program under `gpulap ab`, with times that a test chooses.
 * usage: compare_player MICROSECONDS STEPS */
#include "runs.h"

#include <stdlib.h>

int main(int count, char **arguments)
{
    if (count != 3) {
        return 2;
    }
    record_runs(PROGRAM(KERNELS(KERNEL("blur", strtod(arguments[1], NULL))),
                        .steps = (int)strtol(arguments[2], NULL, 10), .runs = 1, .file = getenv("GPULAP_OUTPUT")));
    return 0;
}
