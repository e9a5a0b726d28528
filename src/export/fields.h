/* An item as named values, which are the same in every format. */
#ifndef GPULAP_EXPORT_FIELDS_H
#define GPULAP_EXPORT_FIELDS_H

#include "analysis/path_text.h"
#include "analysis/units.h"
#include "export/source.h"

typedef enum gpulap_value_type {
    GPULAP_VALUE_NONE, /* unknown, or does not apply */
    GPULAP_VALUE_SIGNED,
    GPULAP_VALUE_UNSIGNED,
    GPULAP_VALUE_TEXT /* anyone's bytes */
} gpulap_value_type;

typedef struct gpulap_value {
    gpulap_value_type type;
    uint64_t number;
    const char *text;
} gpulap_value;

#define GPULAP_NO_VALUE ((gpulap_value){GPULAP_VALUE_NONE, 0, NULL})
#define GPULAP_SIGNED(number) ((gpulap_value){GPULAP_VALUE_SIGNED, (uint64_t)(number), NULL})
#define GPULAP_UNSIGNED(number) ((gpulap_value){GPULAP_VALUE_UNSIGNED, (uint64_t)(number), NULL})
#define GPULAP_TEXT(text) ((gpulap_value){GPULAP_VALUE_TEXT, 0, (text)})

typedef enum gpulap_field {
    /* A timeline shows these by an item's name and place. */
    GPULAP_FIELD_TYPE,
    GPULAP_FIELD_PROGRAM,
    GPULAP_FIELD_PROCESS_ID,
    GPULAP_FIELD_VIEW,
    GPULAP_FIELD_DEVICE,
    GPULAP_FIELD_QUEUE,
    GPULAP_FIELD_NAME,
    GPULAP_FIELD_KIND,
    GPULAP_FIELD_START_NS,
    GPULAP_FIELD_END_NS,
    /* It lists the rest. */
    GPULAP_FIELD_DURATION_NS,
    GPULAP_FIELD_FIRST_LISTED = GPULAP_FIELD_DURATION_NS,
    GPULAP_FIELD_SUBMIT_NS,
    GPULAP_FIELD_STATUS,
    GPULAP_FIELD_FLAGS,
    GPULAP_FIELD_FRAME,
    GPULAP_FIELD_ID,
    GPULAP_FIELD_PARENT_ID,
    GPULAP_FIELD_PATH,
    GPULAP_FIELD_KEY,
    GPULAP_FIELD_FULL_NAME,
    GPULAP_FIELD_WORKGROUP_SIZE,
    GPULAP_FIELD_MEMBERS,
    GPULAP_FIELD_LOST,
    GPULAP_FIELD_MESSAGE,
    GPULAP_FIELD_UNKNOWN,
    GPULAP_FIELD_AMOUNTS,
    GPULAP_FIELD_COUNT = GPULAP_FIELD_AMOUNTS + GPULAP_AMOUNT_COUNT
} gpulap_field;

const char *gpulap_field_name(unsigned field);

/* Starts as zeros. The values last until it is filled again. */
typedef struct gpulap_fields {
    gpulap_value values[GPULAP_FIELD_COUNT];
    gpulap_text path;
    gpulap_text flags;
    gpulap_text members;
    gpulap_text unknown;
    gpulap_word key;
    gpulap_word workgroup_size;
} gpulap_fields;

/* False without memory. */
bool gpulap_fields_fill(gpulap_fields *fields, const gpulap_item *item);
void gpulap_fields_free(gpulap_fields *fields);
/* Whether a timeline lists it. It leaves out the amounts that are 0. */
bool gpulap_field_is_listed(const gpulap_fields *fields, unsigned field);

/* A row's key, as the report's JSON has it. */
gpulap_word gpulap_word_key(uint64_t key);

#endif
