/* The doctor's results as text on stdout. Each takes an object of the JSON that --json prints. */
#ifndef GPULAP_CLI_DOCTOR_PRINT_H
#define GPULAP_CLI_DOCTOR_PRINT_H

#include <jansson.h>

void gpulap_doctor_print_api(const json_t *api);
void gpulap_doctor_print_device(const json_t *api, const json_t *device);
/* What to trust on each device of the array's APIs. */
void gpulap_doctor_print_conclusion(const json_t *apis);

#endif
