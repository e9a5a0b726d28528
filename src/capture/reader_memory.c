/* The reader's memory, which a file cannot make it grow without limit. */
#include "capture/array.h"
#include "capture/reader_state.h"

#include <stdlib.h>

#define MEMORY_LIMIT_BYTES ((size_t)256 << 20)
/* What malloc itself keeps for an allocation, about. */
#define ALLOCATION_OVERHEAD_BYTES 32

typedef struct gpulap_arena_block {
    struct gpulap_arena_block *next;
    max_align_t contents[];
} gpulap_arena_block;

static bool may_take(const gpulap_reader *reader, size_t size_bytes)
{
    return reader->memory_bytes + size_bytes <= MEMORY_LIMIT_BYTES;
}

void *gpulap_reader_allocate(gpulap_reader *reader, gpulap_arena *arena, size_t size_bytes)
{
    size_t cost_bytes = size_bytes + ALLOCATION_OVERHEAD_BYTES;
    gpulap_arena_block *block = may_take(reader, cost_bytes) ? calloc(1, sizeof *block + size_bytes) : NULL;
    if (!block) {
        reader->status = GPULAP_ERROR_OUT_OF_MEMORY;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    arena->size_bytes += cost_bytes;
    reader->memory_bytes += cost_bytes;
    return block->contents;
}

void gpulap_reader_free_arena(gpulap_reader *reader, gpulap_arena *arena)
{
    while (arena->blocks) {
        gpulap_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    reader->memory_bytes -= arena->size_bytes;
    arena->size_bytes = 0;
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
    if (id >= old_capacity && !(may_take(reader, 2 * ((size_t)id + 1) * sizeof(void *)) &&
                                GPULAP_RESERVE(table->items, table->capacity, id + 1))) {
        reader->status = GPULAP_ERROR_OUT_OF_MEMORY;
        return false;
    }
    reader->memory_bytes += (table->capacity - old_capacity) * sizeof(void *);
    table->items[id] = item;
    return true;
}

void gpulap_reader_free_table(gpulap_reader *reader, gpulap_table *table)
{
    reader->memory_bytes -= table->capacity * sizeof(void *);
    free((void *)table->items);
    *table = (gpulap_table){0};
}
