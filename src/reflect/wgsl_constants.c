/* Pipeline constants. */
#include "capture/hash.h"
#include "reflect/wgsl_evaluator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static wgsl_text key_of(const gpulap_wgsl_constant *constant)
{
    return gpulap_wgsl_text(constant->key, constant->key_bytes);
}

uint64_t gpulap_wgsl_constants_hash(const gpulap_wgsl_constant *constants, size_t constant_count)
{
    if (!constants || !constant_count) {
        return 0;
    }
    uint64_t sum = 0;
    for (size_t i = 0; i < constant_count; i++) {
        wgsl_text key = key_of(&constants[i]);
        sum += gpulap_hash(&constants[i].value, sizeof(double), gpulap_hash(key.at, wgsl_text_bytes(key), 0));
    }
    return sum ? sum : 1;
}

static int compare_keys(const void *a, const void *b)
{
    return gpulap_wgsl_text_compare(key_of(a), key_of(b));
}

gpulap_wgsl_constant *gpulap_wgsl_constants_sort(const gpulap_wgsl_constant *constants, size_t *count)
{
    size_t given_count = constants ? *count : 0;
    gpulap_wgsl_constant *sorted = calloc(given_count + 1, sizeof *sorted);
    if (!sorted) {
        return NULL;
    }
    for (size_t i = 0; i < given_count; i++) {
        wgsl_text key = key_of(&constants[i]);
        sorted[i] = (gpulap_wgsl_constant){key.at, wgsl_text_bytes(key), 0};
    }
    qsort(sorted, given_count, sizeof *sorted, compare_keys);
    *count = 0;
    for (size_t i = 0; i < given_count; i++) {
        if (i + 1 == given_count || compare_keys(&sorted[i], &sorted[i + 1]) != 0) {
            sorted[(*count)++] = sorted[i];
        }
    }
    /* The values come last, in the caller's order, which qsort does not keep. */
    for (size_t i = 0; i < given_count; i++) {
        gpulap_wgsl_constant *slot = bsearch(&constants[i], sorted, *count, sizeof *sorted, compare_keys);
        slot->value = constants[i].value;
    }
    return sorted;
}

const gpulap_wgsl_constant *gpulap_wgsl_constant_find(const wgsl_evaluator *evaluator, const char *key)
{
    const gpulap_wgsl_constant wanted = {key, strlen(key), 0};
    return bsearch(&wanted, evaluator->constants, evaluator->constant_count, sizeof wanted, compare_keys);
}

wgsl_value gpulap_wgsl_constant_convert(double value, wgsl_type type)
{
    wgsl_value result = {.type = type, .count = 1};
    bool fits = true;
    if (type == WGSL_BOOL) {
        result.lanes[0].integer = value != 0 && !isnan(value);
    } else if (wgsl_is_real(type)) {
        fits = !gpulap_wgsl_round(WGSL_F32, value, &result.lanes[0]) &&
               !gpulap_wgsl_round(type, result.lanes[0].real, &result.lanes[0]);
    } else {
        fits = fabs(value) < 0x1p33;
        result = gpulap_wgsl_cast(wgsl_integer(WGSL_ABSTRACT_INT, fits ? (int64_t)value : 0), type);
    }
    if (!fits || result.problem) {
        result.problem = "is given a pipeline constant that does not fit its type";
    }
    return result;
}
