/* A gpulap back end for the toy API, written against backend.h alone. */
#ifndef TOY_BACKEND_H
#define TOY_BACKEND_H

#include "toy.h"

#include <gpulap/gpulap.h>

typedef struct toy_recorder toy_recorder;
/* A command list, with what gpulap knows about it. */
typedef struct toy_encoder toy_encoder;

/* With a NULL session, the recorder passes the work on untimed. */
toy_recorder *toy_recorder_create(toy_device *device, gpulap_session *session);
/* Waits for the work in flight. */
void toy_recorder_destroy(toy_recorder *recorder);

toy_encoder *toy_encoder_create(toy_recorder *recorder);
toy_list *toy_encoder_list(toy_encoder *encoder);
gpulap_scope toy_begin(toy_encoder *encoder, const gpulap_scope_desc *desc);
gpulap_status toy_end(toy_encoder *encoder, gpulap_scope scope);
/* Submits the list, and gives the encoder up. One thread at a time. */
gpulap_status toy_encoder_submit(toy_encoder *encoder);

#endif
