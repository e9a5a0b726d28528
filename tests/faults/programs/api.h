/* What main.c needs of a GPU API. A wrong result, or a call of the API that fails, ends the program with status 1. */
#ifndef GPULAP_TESTS_FAULTS_API_H
#define GPULAP_TESTS_FAULTS_API_H

#include <gpulap/gpulap.h>

/* Makes a device, and a recorder for it. Without a session, all calls of gpulap do nothing. */
void api_open(gpulap_session *session);
/* Runs so many small pieces of work, each in a scope "work", and waits for them. */
void api_work(uint32_t count);
/* Compiles a kernel and runs it, with whatever else gives gpulap more to keep. */
void api_vary(void);
void api_close(void);
/* Lets go of the API itself, as far as it allows. */
void api_unload(void);

#endif
