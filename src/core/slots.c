#include "core/slots.h"

#include <stdlib.h>

enum {
    DEFAULT_PAGE_SLOTS = 1024,
    DEFAULT_MAX_SLOTS = 1 << 20,
    MAX_PAGE_SLOTS = 1 << 16,
    MAX_PAGES = 1 << 16,
    SMALLEST_BLOCK_SLOTS = 16,
    MAX_BLOCKS_IN_A_PAGE = MAX_PAGE_SLOTS / SMALLEST_BLOCK_SLOTS
};

struct gpulap_slot_page {
    uint64_t handle;
    uint64_t *previous_ticks;
    gpulap_block blocks[];
};

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

bool gpulap_slots_init(gpulap_slots *slots, const gpulap_device_desc *desc)
{
    uint32_t max_slots = desc->max_slots ? desc->max_slots : DEFAULT_MAX_SLOTS;
    *slots = (gpulap_slots){.create_page = desc->create_page, .destroy_page = desc->destroy_page, .user = desc->user};
    slots->page_slots =
        smaller(smaller(desc->page_slots ? desc->page_slots : DEFAULT_PAGE_SLOTS, MAX_PAGE_SLOTS), max_slots);
    slots->max_pages = smaller(max_slots / slots->page_slots, MAX_PAGES);
    slots->pages = calloc(slots->max_pages, sizeof(gpulap_slot_page *));
    return slots->pages != NULL;
}

void gpulap_slots_free(gpulap_slots *slots)
{
    uint32_t page_count = atomic_exchange(&slots->page_count, 0);
    for (uint32_t i = 0; i < page_count; i++) {
        if (slots->destroy_page) {
            slots->destroy_page(slots->user, slots->pages[i]->handle);
        }
        free(slots->pages[i]->previous_ticks);
        free(slots->pages[i]);
    }
    free(slots->pages);
    slots->pages = NULL;
}

static uint32_t block_slots(const gpulap_slots *slots, uint32_t size_class)
{
    return size_class == GPULAP_SIZE_CLASSES - 1
               ? slots->page_slots
               : smaller((uint32_t)SMALLEST_BLOCK_SLOTS << 2 * size_class, slots->page_slots);
}

void gpulap_slots_give_back(gpulap_slots *slots, gpulap_block *block)
{
    gpulap_free_list_push(&slots->free_lists[block->size_class], block->number, &block->next_free);
}

void gpulap_slots_forget_ticks(uint64_t *previous_ticks, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        previous_ticks[i] = GPULAP_UNKNOWN_TICKS;
    }
}

static gpulap_block *block_of(const gpulap_slots *slots, uint32_t number)
{
    return &slots->pages[(number - 1) / MAX_BLOCKS_IN_A_PAGE]->blocks[(number - 1) % MAX_BLOCKS_IN_A_PAGE];
}

static atomic_uint *next_of(void *slots, uint32_t number)
{
    return &block_of(slots, number)->next_free;
}

static gpulap_block *take_free(gpulap_slots *slots, uint32_t size_class)
{
    uint32_t number = gpulap_free_list_pop(&slots->free_lists[size_class], next_of, slots);
    return number ? block_of(slots, number) : NULL;
}

static gpulap_slot_page *create_page(const gpulap_slots *slots, uint32_t block_count)
{
    gpulap_slot_page *page = calloc(1, sizeof *page + block_count * sizeof *page->blocks);
    uint64_t *previous_ticks = calloc(slots->page_slots, sizeof *previous_ticks);
    if (!page || !previous_ticks || !slots->create_page ||
        !slots->create_page(slots->user, slots->page_slots, &page->handle)) {
        free(page);
        free(previous_ticks);
        return NULL;
    }
    page->previous_ticks = previous_ticks;
    return page;
}

static gpulap_block *take_from_new_page(gpulap_slots *slots, uint32_t size_class)
{
    uint32_t count = block_slots(slots, size_class);
    uint32_t block_count = slots->page_slots / count;
    gpulap_slot_page *page =
        atomic_fetch_add(&slots->promised_pages, 1) < slots->max_pages ? create_page(slots, block_count) : NULL;
    if (!page) {
        atomic_fetch_sub(&slots->promised_pages, 1);
        return NULL;
    }
    uint32_t page_index = atomic_fetch_add(&slots->page_count, 1);
    slots->pages[page_index] = page;
    for (uint32_t i = block_count; i-- > 0;) {
        gpulap_block *block = &page->blocks[i];
        block->slots = (gpulap_slot_range){.page = page->handle, .first = i * count, .count = count};
        block->previous_ticks = &page->previous_ticks[block->slots.first];
        block->number = page_index * MAX_BLOCKS_IN_A_PAGE + i + 1;
        block->size_class = size_class;
        if (i > 0) {
            gpulap_slots_give_back(slots, block);
        }
    }
    return &page->blocks[0];
}

gpulap_block *gpulap_slots_take(gpulap_slots *slots, uint32_t min_slots, uint32_t blocks_held)
{
    if (min_slots > slots->page_slots) {
        return NULL;
    }
    uint32_t wanted = smaller(blocks_held, GPULAP_SIZE_CLASSES - 1);
    while (block_slots(slots, wanted) < min_slots) {
        wanted++;
    }
    gpulap_block *block = take_free(slots, wanted);
    if (!block) {
        block = take_from_new_page(slots, wanted);
    }
    for (uint32_t any = 0; !block && any < GPULAP_SIZE_CLASSES; any++) {
        if (block_slots(slots, any) >= min_slots) {
            block = take_free(slots, any);
        }
    }
    return block;
}
