#include "core/pool.h"

#include <stdlib.h>

uint32_t gpulap_pool_slot_count(const gpulap_pool *pool)
{
    return atomic_load(&pool->page_count) * GPULAP_POOL_PAGE_ITEMS;
}

void *gpulap_pool_at(const gpulap_pool *pool, uint32_t slot)
{
    uint32_t index = slot / GPULAP_POOL_PAGE_ITEMS;
    char *page = index < GPULAP_POOL_PAGES ? atomic_load(&pool->pages[index]) : NULL;
    return page ? page + slot % GPULAP_POOL_PAGE_ITEMS * pool->item_bytes : NULL;
}

void gpulap_pool_give_back(gpulap_pool *pool, gpulap_pooled *item)
{
    gpulap_free_list_push(&pool->free_list, item->slot + 1, &item->next_free);
}

static atomic_uint *next_of(void *pool, uint32_t number)
{
    return &((gpulap_pooled *)gpulap_pool_at(pool, number - 1))->next_free;
}

static void *take_from_new_page(gpulap_pool *pool)
{
    uint32_t index = atomic_load(&pool->page_count);
    char *page = index < GPULAP_POOL_PAGES ? calloc(GPULAP_POOL_PAGE_ITEMS, pool->item_bytes) : NULL;
    while (page && index < GPULAP_POOL_PAGES && !atomic_compare_exchange_weak(&pool->page_count, &index, index + 1)) {
    }
    if (!page || index == GPULAP_POOL_PAGES) {
        free(page);
        return NULL;
    }
    atomic_store(&pool->pages[index], page);
    for (uint32_t i = GPULAP_POOL_PAGE_ITEMS; i-- > 0;) {
        gpulap_pooled *item = (gpulap_pooled *)(page + i * pool->item_bytes);
        item->slot = index * GPULAP_POOL_PAGE_ITEMS + i;
        if (i > 0) {
            gpulap_pool_give_back(pool, item);
        }
    }
    return page;
}

void *gpulap_pool_take(gpulap_pool *pool)
{
    uint32_t number = gpulap_free_list_pop(&pool->free_list, next_of, pool);
    return number ? gpulap_pool_at(pool, number - 1) : take_from_new_page(pool);
}

void gpulap_pool_free(gpulap_pool *pool)
{
    for (uint32_t i = 0; i < GPULAP_POOL_PAGES; i++) {
        free(atomic_load(&pool->pages[i]));
    }
}
