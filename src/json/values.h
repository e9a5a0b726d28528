/* Builds JSON. Every builder returns NULL without memory, and jansson passes that on. */
#ifndef GPULAP_JSON_VALUES_H
#define GPULAP_JSON_VALUES_H

#include "analysis/text.h"

#ifdef __wasm__
#include "json/javascript.h"
#else
#include <jansson.h>
#endif

/* Plain ASCII cannot steer a terminal. */
#define DUMP_FLAGS (JSON_ENSURE_ASCII | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12))

typedef struct field {
    const char *key;
    json_t *value;
} field;

static inline json_t *with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static inline json_t *appended(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

static inline json_t *object_of(const field *fields)
{
    json_t *object = json_object();
    for (; fields->key; fields++) {
        object = with(object, fields->key, fields->value);
    }
    return object;
}
#define OBJECT(...) object_of((const field[]){__VA_ARGS__, {0}})

static inline json_t *list_of(json_t *const *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        array = appended(array, values[i]);
    }
    return array;
}
#define LIST(...) list_of((json_t *const[]){__VA_ARGS__}, sizeof((json_t *const[]){__VA_ARGS__}) / sizeof(json_t *))

static inline json_t *string_json(const char *bytes)
{
    gpulap_text text = {0};
    gpulap_text_add_valid(&text, bytes);
    json_t *string = text.failed ? NULL : json_string(gpulap_text_string(&text));
    gpulap_text_free(&text);
    return string;
}

#endif
