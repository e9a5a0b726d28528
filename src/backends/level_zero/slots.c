#include "backends/level_zero/slots.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_MAX_IN_USE = 65536,
    AWAIT_NS = 1000 * 1000 * 1000
};

typedef struct gpulap_ze_page {
    ze_event_pool_handle_t pool;
    ze_event_handle_t events[GPULAP_POOL_PAGE_ITEMS];
    void *memory;
} gpulap_ze_page;

static const size_t word_counts[GPULAP_ZE_SLOT_KIND_COUNT] = {
    [GPULAP_ZE_SLOT_STAMPS] = 2,
    [GPULAP_ZE_SLOT_BLOCK] = GPULAP_ZE_BLOCK_WORDS,
};

void gpulap_ze_slots_init(gpulap_ze_slots *slots, const gpulap_ze_api *api, ze_context_handle_t context,
                          ze_device_handle_t device, uint32_t max_in_use)
{
    slots->api = api;
    slots->context = context;
    slots->device = device;
    slots->max_in_use = max_in_use ? max_in_use : DEFAULT_MAX_IN_USE;
    for (int kind = 0; kind < GPULAP_ZE_SLOT_KIND_COUNT; kind++) {
        slots->pools[kind].item_bytes = sizeof(gpulap_ze_slot);
    }
}

static void destroy_page(const gpulap_ze_slots *slots, gpulap_ze_page *page)
{
    if (!page) {
        return;
    }
    for (size_t i = 0; i < GPULAP_POOL_PAGE_ITEMS && page->events[i]; i++) {
        slots->api->EventDestroy(page->events[i]);
    }
    if (page->pool) {
        slots->api->EventPoolDestroy(page->pool);
    }
    if (page->memory) {
        slots->api->MemFree(slots->context, page->memory);
    }
    free(page);
}

static bool create_events(gpulap_ze_slots *slots, gpulap_ze_slot_kind kind, gpulap_ze_page *page)
{
    bool is_kernel = kind == GPULAP_ZE_SLOT_KERNEL;
    const ze_event_pool_desc_t pool_desc = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
        .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE | (is_kernel ? ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP : 0),
        .count = GPULAP_POOL_PAGE_ITEMS,
    };
    ze_event_pool_handle_t pool = NULL;
    if (slots->api->EventPoolCreate(slots->context, &pool_desc, 1, &slots->device, &pool) != ZE_RESULT_SUCCESS) {
        return false;
    }
    page->pool = pool;
    for (uint32_t i = 0; i < GPULAP_POOL_PAGE_ITEMS; i++) {
        /* A kernel's event guards no memory, and flushing caches after it would slow the next kernel. */
        const ze_event_desc_t desc = {
            .stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .index = i, .signal = is_kernel ? 0 : ZE_EVENT_SCOPE_FLAG_HOST};
        ze_event_handle_t event = NULL;
        if (slots->api->EventCreate(pool, &desc, &event) != ZE_RESULT_SUCCESS) {
            return false;
        }
        page->events[i] = event;
    }
    return true;
}

static bool allocate_words(const gpulap_ze_slots *slots, gpulap_ze_slot_kind kind, gpulap_ze_page *page)
{
    const ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    size_t size_bytes = GPULAP_POOL_PAGE_ITEMS * word_counts[kind] * sizeof(uint64_t);
    void *memory = NULL;
    if (size_bytes > 0 &&
        slots->api->MemAllocHost(slots->context, &desc, size_bytes, sizeof(ze_kernel_timestamp_result_t), &memory) ==
            ZE_RESULT_SUCCESS) {
        page->memory = memset(memory, 0, size_bytes);
    }
    return size_bytes == 0 || page->memory;
}

/* A page is whole before another thread can see it, because two may not create events in one pool at once. */
static gpulap_ze_page *find_page(gpulap_ze_slots *slots, gpulap_ze_slot_kind kind, uint32_t index)
{
    gpulap_ze_page *page = atomic_load(&slots->pages[kind][index]);
    if (page) {
        return page;
    }
    gpulap_ze_page *created = calloc(1, sizeof *created);
    if (created && create_events(slots, kind, created) && allocate_words(slots, kind, created) &&
        atomic_compare_exchange_strong(&slots->pages[kind][index], &page, created)) {
        return created;
    }
    destroy_page(slots, created);
    return page;
}

static bool equip(gpulap_ze_slots *slots, gpulap_ze_slot_kind kind, gpulap_ze_slot *slot)
{
    const gpulap_ze_page *page = find_page(slots, kind, slot->pooled.slot / GPULAP_POOL_PAGE_ITEMS);
    if (page) {
        uint32_t index = slot->pooled.slot % GPULAP_POOL_PAGE_ITEMS;
        slot->kind = kind;
        slot->event = page->events[index];
        slot->words = page->memory ? (uint64_t *)page->memory + index * word_counts[kind] : NULL;
    }
    return page != NULL;
}

gpulap_ze_slot *gpulap_ze_slots_take(gpulap_ze_slots *slots, gpulap_ze_slot_kind kind)
{
    gpulap_ze_slot *slot =
        atomic_fetch_add(&slots->in_use, 1) < slots->max_in_use ? gpulap_pool_take(&slots->pools[kind]) : NULL;
    if (slot && (slot->event || equip(slots, kind, slot))) {
        return slot;
    }
    if (slot) {
        gpulap_pool_give_back(&slots->pools[kind], &slot->pooled);
    }
    atomic_fetch_sub(&slots->in_use, 1);
    return NULL;
}

void gpulap_ze_slots_give_back(gpulap_ze_slots *slots, gpulap_ze_slot *slot)
{
    for (gpulap_ze_slot *next; slot; slot = next) {
        next = slot->next;
        slot->next = NULL;
        slot->tape = NULL;
        slot->earlier = NULL;
        slot->is_done = false;
        if (slot->words) {
            memset(slot->words, 0, word_counts[slot->kind] * sizeof(uint64_t));
        }
        /* An event that stays signalled would pass its old times off as new, so it is not used again. */
        if (slots->api->EventHostReset(slot->event) == ZE_RESULT_SUCCESS) {
            gpulap_pool_give_back(&slots->pools[slot->kind], &slot->pooled);
        }
        atomic_fetch_sub(&slots->in_use, 1);
    }
}

bool gpulap_ze_slot_is_signalled(const gpulap_ze_slots *slots, const gpulap_ze_slot *slot)
{
    return slots->api->EventQueryStatus(slot->event) != ZE_RESULT_NOT_READY;
}

bool gpulap_ze_slot_await(const gpulap_ze_slots *slots, const gpulap_ze_slot *slot)
{
    return slots->api->EventHostSynchronize(slot->event, AWAIT_NS) != ZE_RESULT_NOT_READY;
}

void gpulap_ze_slots_free(gpulap_ze_slots *slots, bool is_device_idle)
{
    for (int kind = 0; kind < GPULAP_ZE_SLOT_KIND_COUNT; kind++) {
        gpulap_pool *pool = &slots->pools[kind];
        for (uint32_t i = 0; i < gpulap_pool_slot_count(pool); i++) {
            free(((gpulap_ze_slot *)gpulap_pool_at(pool, i))->ticks);
        }
        gpulap_pool_free(pool);
        for (uint32_t i = 0; i < GPULAP_POOL_PAGES; i++) {
            gpulap_ze_page *page = atomic_load(&slots->pages[kind][i]);
            if (is_device_idle) {
                destroy_page(slots, page);
            } else {
                free(page);
            }
        }
    }
}
