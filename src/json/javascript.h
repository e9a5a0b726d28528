/* In WebAssembly, the part of jansson that builds values is imported, and builds them straight in JavaScript
 * (web/inspector/src/engine/module.ts). A json_t pointer is then a handle, which lasts until the exported call ends. */
#ifndef GPULAP_JSON_JAVASCRIPT_H
#define GPULAP_JSON_JAVASCRIPT_H

#include <stdbool.h>

typedef struct json_t json_t;
typedef long long json_int_t;

#define GPULAP_JSON_IMPORT(name) __attribute__((import_module("json"), import_name(#name)))

GPULAP_JSON_IMPORT(null) json_t *json_null(void);
GPULAP_JSON_IMPORT(boolean) json_t *json_boolean(bool value);
GPULAP_JSON_IMPORT(integer) json_t *json_integer(json_int_t value);
GPULAP_JSON_IMPORT(real) json_t *json_real(double value);
GPULAP_JSON_IMPORT(string) json_t *json_string(const char *value);
GPULAP_JSON_IMPORT(array) json_t *json_array(void);
GPULAP_JSON_IMPORT(object) json_t *json_object(void);
GPULAP_JSON_IMPORT(append) int json_array_append_new(json_t *array, json_t *value);
GPULAP_JSON_IMPORT(set) int json_object_set_new(json_t *object, const char *key, json_t *value);

static inline void json_decref(json_t *value)
{
    (void)value;
}

#endif
