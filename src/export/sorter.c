#include "export/sorter.h"

#include "capture/bytes.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ITEM_WORDS = (sizeof(gpulap_item) + 7) / 8
};

struct gpulap_sorter {
    gpulap_source *source;
    sqlite3 *connection;
    sqlite3_stmt *insert;
    gpulap_member members[GPULAP_MAX_MEMBERS];
    uint8_t packed[ITEM_WORDS * GPULAP_MAX_VARINT_BYTES + GPULAP_MAX_MEMBERS * sizeof(gpulap_member)];
};

static bool fail(gpulap_sorter *sorter)
{
    char cause[sizeof sorter->source->failure];
    snprintf(cause, sizeof cause, "sorting in a temporary file (TMPDIR says where): %s",
             sqlite3_errmsg(sorter->connection));
    return gpulap_source_fail(sorter->source, cause);
}

gpulap_sorter *gpulap_sorter_create(gpulap_source *source)
{
    static const char schema[] =
        "PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE; BEGIN; CREATE TABLE items (track, start, finish, item)";
    gpulap_sorter *sorter = calloc(1, sizeof *sorter);
    if (!sorter) {
        gpulap_source_out_of_memory(source);
        return NULL;
    }
    sorter->source = source;
    if (sqlite3_open("", &sorter->connection) || sqlite3_exec(sorter->connection, schema, NULL, NULL, NULL) ||
        sqlite3_prepare_v2(sorter->connection, "INSERT INTO items VALUES (?, ?, ?, ?)", -1, &sorter->insert, NULL)) {
        fail(sorter);
        gpulap_sorter_destroy(sorter);
        return NULL;
    }
    return sorter;
}

void gpulap_sorter_destroy(gpulap_sorter *sorter)
{
    if (sorter) {
        sqlite3_finalize(sorter->insert);
        sqlite3_close(sorter->connection);
        free(sorter);
    }
}

/* Most of an item's words are small or zero. Its pointers outlive the sorter. */
static int pack(gpulap_sorter *sorter, const gpulap_item *item)
{
    uint64_t words[ITEM_WORDS] = {0};
    memcpy(words, item, sizeof *item);
    uint8_t *end = sorter->packed;
    for (size_t i = 0; i < ITEM_WORDS; i++) {
        end = gpulap_put_varint(end, words[i]);
    }
    if (item->member_count) {
        end = gpulap_put_bytes(end, item->members, item->member_count * sizeof *item->members);
    }
    return (int)(end - sorter->packed);
}

static void unpack(gpulap_sorter *sorter, gpulap_cursor packed, gpulap_item *item)
{
    uint64_t words[ITEM_WORDS];
    for (size_t i = 0; i < ITEM_WORDS; i++) {
        words[i] = gpulap_get_varint(&packed);
    }
    memcpy(item, words, sizeof *item);
    item->members = memcpy(sorter->members, packed.at, gpulap_cursor_left(&packed));
}

bool gpulap_sorter_add(gpulap_sorter *sorter, int64_t track, const gpulap_item *item)
{
    sqlite3_stmt *insert = sorter->insert;
    bool has_failed = sqlite3_bind_int64(insert, 1, track) || sqlite3_bind_int64(insert, 2, item->start_ns) ||
                      sqlite3_bind_int64(insert, 3, item->end_ns) ||
                      sqlite3_bind_blob(insert, 4, sorter->packed, pack(sorter, item), SQLITE_STATIC) ||
                      sqlite3_step(insert) != SQLITE_DONE || sqlite3_reset(insert);
    return !has_failed || fail(sorter);
}

bool gpulap_sorter_drain(gpulap_sorter *sorter, bool (*take)(void *user, int64_t track, const gpulap_item *item),
                         void *user)
{
    /* Of two spans with the same times, the one that came later may be the parent. */
    static const char query[] = "SELECT track, item FROM items ORDER BY track, start, finish DESC, rowid DESC";
    sqlite3_stmt *rows = NULL;
    if (sqlite3_prepare_v2(sorter->connection, query, -1, &rows, NULL)) {
        return fail(sorter);
    }
    int result = SQLITE_ROW;
    bool goes_on = true;
    while (goes_on && (result = sqlite3_step(rows)) == SQLITE_ROW) {
        const uint8_t *packed = sqlite3_column_blob(rows, 1);
        if (!packed) {
            break;
        }
        gpulap_item item;
        unpack(sorter, (gpulap_cursor){.at = packed, .end = packed + sqlite3_column_bytes(rows, 1)}, &item);
        goes_on = take(user, sqlite3_column_int64(rows, 0), &item);
    }
    goes_on = goes_on && (result == SQLITE_DONE || fail(sorter));
    sqlite3_finalize(rows);
    return goes_on;
}
