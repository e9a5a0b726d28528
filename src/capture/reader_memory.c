/* The reader's memory, which a file cannot make it grow without limit. */
#include "capture/array.h"
#include "capture/reader_state.h"

#include <stdalign.h>
#include <stdlib.h>

#define MEMORY_LIMIT_BYTES ((size_t)256 << 20)
/* Blocks grow with their arena, so that a capture of many small streams stays small. */
#define LEAST_BLOCK_BYTES 1024
#define MOST_BLOCK_BYTES 65536
/* Streams and queues change with every span. In lines of their own, they do not slow a thread that reads the rest. */
#define CACHE_LINE_BYTES ((size_t)64)

typedef struct gpulap_arena_block {
    struct gpulap_arena_block *next;
    max_align_t contents[];
} gpulap_arena_block;

static bool may_take(const gpulap_reader *reader, size_t size_bytes)
{
    return reader->memory_bytes + size_bytes <= MEMORY_LIMIT_BYTES;
}

static bool fail_to_take(gpulap_reader *reader, size_t size_bytes)
{
    reader->status = may_take(reader, size_bytes) ? GPULAP_ERROR_OUT_OF_MEMORY : GPULAP_ERROR_TOO_MANY_NAMES;
    return false;
}

static bool add_block(gpulap_reader *reader, gpulap_arena *arena, size_t needed_bytes)
{
    size_t size_bytes = arena->size_bytes < MOST_BLOCK_BYTES ? arena->size_bytes + LEAST_BLOCK_BYTES : MOST_BLOCK_BYTES;
    size_bytes = size_bytes > needed_bytes ? size_bytes : needed_bytes;
    gpulap_arena_block *block = may_take(reader, size_bytes) ? malloc(sizeof *block + size_bytes) : NULL;
    if (!block) {
        return fail_to_take(reader, size_bytes);
    }
    block->next = arena->blocks;
    *arena = (gpulap_arena){block, arena->size_bytes + size_bytes, (char *)block->contents, size_bytes};
    reader->memory_bytes += size_bytes;
    return true;
}

void *gpulap_reader_allocate(gpulap_reader *reader, gpulap_arena *arena, size_t size_bytes)
{
    size_t unit_bytes = size_bytes >= 2 * CACHE_LINE_BYTES ? CACHE_LINE_BYTES : alignof(max_align_t);
    size_bytes = (size_bytes + unit_bytes - 1) & ~(unit_bytes - 1);
    if (size_bytes + unit_bytes > arena->free_bytes && !add_block(reader, arena, size_bytes + unit_bytes)) {
        return NULL;
    }
    size_t taken_bytes = size_bytes + (-(uintptr_t)arena->free & (unit_bytes - 1));
    arena->free += taken_bytes;
    arena->free_bytes -= taken_bytes;
    return memset(arena->free - size_bytes, 0, size_bytes);
}

void gpulap_reader_free_arena(gpulap_reader *reader, gpulap_arena *arena)
{
    while (arena->blocks) {
        gpulap_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    reader->memory_bytes -= arena->size_bytes;
    *arena = (gpulap_arena){0};
}

const char *gpulap_reader_keep_string(gpulap_reader *reader, gpulap_cursor text)
{
    size_t size_bytes = gpulap_cursor_left(&text);
    char *copy = size_bytes ? gpulap_reader_allocate(reader, &reader->memory, size_bytes + 1) : NULL;
    return copy ? memcpy(copy, text.at, size_bytes) : "";
}

bool gpulap_reader_table_set(gpulap_reader *reader, gpulap_table *table, uint32_t id, void *item)
{
    uint32_t old_capacity = table->capacity;
    size_t most_bytes = 2 * ((size_t)id + 1) * sizeof(void *);
    if (id >= old_capacity &&
        !(may_take(reader, most_bytes) && GPULAP_RESERVE(table->items, table->capacity, id + 1))) {
        return fail_to_take(reader, most_bytes);
    }
    reader->memory_bytes += (table->capacity - old_capacity) * sizeof(void *);
    table->items[id] = item;
    return true;
}

bool gpulap_reader_sparse_set(gpulap_reader *reader, gpulap_sparse_table *table, uint32_t id, void *item)
{
    gpulap_table *page = gpulap_table_get(&table->pages, id / GPULAP_PAGE_IDS);
    page = page ? page : gpulap_reader_allocate(reader, &reader->memory, sizeof *page);
    return page && gpulap_reader_table_set(reader, &table->pages, id / GPULAP_PAGE_IDS, page) &&
           gpulap_reader_table_set(reader, page, id % GPULAP_PAGE_IDS, item);
}

void gpulap_reader_free_sparse(gpulap_reader *reader, gpulap_sparse_table *table)
{
    for (uint32_t i = 0; i < table->pages.capacity; i++) {
        if (table->pages.items[i]) {
            gpulap_reader_free_table(reader, table->pages.items[i]);
        }
    }
    gpulap_reader_free_table(reader, &table->pages);
}

void gpulap_reader_free_table(gpulap_reader *reader, gpulap_table *table)
{
    reader->memory_bytes -= table->capacity * sizeof(void *);
    free((void *)table->items);
    *table = (gpulap_table){0};
}
