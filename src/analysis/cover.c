#include "analysis/cover.h"

#include "analysis/numbers.h"
#include "capture/array.h"

#include <stdlib.h>
#include <string.h>

typedef gpulap_stretch stretch;

static stretch *stretch_at(const gpulap_cover *cover, uint32_t index)
{
    uint32_t free_count = cover->capacity - cover->before_count - cover->after_count;
    return &cover->stretches[index < cover->before_count ? index : index + free_count];
}

static void push_after(gpulap_cover *cover, stretch item)
{
    cover->stretches[cover->capacity - ++cover->after_count] = item;
}

/* Puts the free space behind every stretch that begins by `time`. */
static void seek(gpulap_cover *cover, int64_t time)
{
    while (cover->before_count && cover->stretches[cover->before_count - 1].begin > time) {
        push_after(cover, cover->stretches[--cover->before_count]);
    }
    while (cover->after_count && cover->stretches[cover->capacity - cover->after_count].begin <= time) {
        cover->stretches[cover->before_count++] = cover->stretches[cover->capacity - cover->after_count--];
    }
}

/* Joins the older half in pairs, so that detail fades with age. */
static void join_oldest(gpulap_cover *cover)
{
    size_t pairs = cover->before_count / 4;
    stretch *items = cover->stretches;
    for (size_t i = 0; i < pairs; i++) {
        const stretch *pair = &items[2 * i];
        items[i] = (stretch){pair[0].begin, pair[1].end, pair[0].covered + pair[1].covered};
    }
    memmove(&items[pairs], &items[2 * pairs], (cover->before_count - 2 * pairs) * sizeof *items);
    cover->before_count -= (uint32_t)pairs;
}

/* An interval can split one stretch into three. */
static bool make_room(gpulap_cover *cover)
{
    uint32_t needed = cover->before_count + cover->after_count + 2;
    if (needed <= cover->capacity) {
        return true;
    }
    seek(cover, INT64_MAX);
    if (needed > cover->limit) {
        join_oldest(cover);
        return true;
    }
    return GPULAP_RESERVE(cover->stretches, cover->capacity, needed);
}

static bool is_solid(const stretch *item)
{
    return item->covered >= item->end - item->begin;
}

static int64_t covered_before(const stretch *item, int64_t time)
{
    if (time <= item->begin || time >= item->end) {
        return time <= item->begin ? 0 : item->covered;
    }
    if (is_solid(item)) {
        return time - item->begin;
    }
    double density = (double)item->covered / (double)(item->end - item->begin);
    return gpulap_min((int64_t)(density * (double)(time - item->begin)), item->covered);
}

bool gpulap_cover_insert(gpulap_cover *cover, gpulap_interval interval)
{
    if (interval.end <= interval.begin) {
        return true;
    }
    if (!make_room(cover)) {
        return false;
    }
    seek(cover, interval.end);
    gpulap_interval merged = interval;
    int64_t replaced = 0;
    while (cover->before_count && cover->stretches[cover->before_count - 1].end >= interval.begin) {
        stretch old = cover->stretches[--cover->before_count];
        if (is_solid(&old)) {
            merged = (gpulap_interval){gpulap_min(merged.begin, old.begin), gpulap_max(merged.end, old.end)};
            replaced += old.covered;
            continue;
        }
        int64_t head = covered_before(&old, interval.begin);
        int64_t tail = old.covered - covered_before(&old, interval.end);
        replaced += old.covered - head - tail;
        if (old.end > interval.end) {
            cover->is_approximate |= old.begin < interval.end;
            push_after(cover, (stretch){interval.end, old.end, tail});
        }
        if (old.begin < interval.begin) {
            cover->is_approximate |= old.end > interval.begin;
            cover->stretches[cover->before_count++] = (stretch){old.begin, interval.begin, head};
            break;
        }
    }
    cover->stretches[cover->before_count++] = (stretch){merged.begin, merged.end, merged.end - merged.begin};
    cover->total += merged.end - merged.begin - replaced;
    return true;
}

bool gpulap_cover_merge(gpulap_cover *cover, const gpulap_cover *other)
{
    for (uint32_t i = 0; i < other->before_count + other->after_count; i++) {
        const stretch *item = stretch_at(other, i);
        cover->is_approximate |= !is_solid(item);
        if (!gpulap_cover_add(cover,
                              (gpulap_interval){item->begin, gpulap_min(item->begin + item->covered, item->end)})) {
            return false;
        }
    }
    return true;
}

int64_t gpulap_cover_within(const gpulap_cover *cover, gpulap_interval interval)
{
    int64_t covered = 0;
    for (uint32_t i = 0; i < cover->before_count + cover->after_count; i++) {
        const stretch *item = stretch_at(cover, i);
        covered += covered_before(item, interval.end) - covered_before(item, interval.begin);
    }
    return gpulap_min(covered, interval.end - interval.begin);
}

void gpulap_cover_clear(gpulap_cover *cover)
{
    *cover = (gpulap_cover){.limit = cover->limit, .stretches = cover->stretches, .capacity = cover->capacity};
}

void gpulap_cover_free(gpulap_cover *cover)
{
    free(cover->stretches);
    *cover = (gpulap_cover){.limit = cover->limit};
}
