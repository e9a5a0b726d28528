/* A SQLite database. docs/export.md describes the tables. */
#include "analysis/keys.h"
#include "export/export.h"
#include "export/fields.h"

#include <inttypes.h>
#include <sqlite3.h>

/* Amounts have no type, so that one past 2^63 stays exact, as text. Totals add ticks and round once, like a report. */
static const char schema[] =
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA user_version = 1; BEGIN;"
    "CREATE TABLE capture (complete INT, truncated INT, damaged_chunks INT, losses_unknown INT, frames INT,"
    " gpu_busy_ns INT);"
    "CREATE TABLE streams (id INTEGER PRIMARY KEY, program TEXT, process_id INT, producer TEXT, view TEXT,"
    " detail TEXT, ended INT, requested INT, frames INT);"
    "CREATE TABLE devices (id INTEGER PRIMARY KEY, name TEXT, driver TEXT, api TEXT, software INT, host INT,"
    " busy_ns INT, idle_ns INT);"
    "CREATE TABLE queues (id INTEGER PRIMARY KEY, stream INT REFERENCES streams, device INT REFERENCES devices,"
    " name TEXT, seen_twice INT, period_ns REAL);"
    "CREATE TABLE paths (id INTEGER PRIMARY KEY, parent INT REFERENCES paths, device INT REFERENCES devices,"
    " view TEXT, key TEXT, path TEXT, name TEXT, full_name TEXT, kind TEXT, api TEXT, file TEXT, line INT);"
    "CREATE TABLE spans (id INTEGER PRIMARY KEY, parent_id INT, stream INT REFERENCES streams,"
    " queue INT REFERENCES queues, path INT REFERENCES paths, frame INT, status TEXT, flags TEXT, submit_ns INT,"
    " start_ns INT, end_ns INT, duration_ns INT, duration_ticks, workgroup_size TEXT, members TEXT, dispatches, draws,"
    " copies, grid_x, grid_y, grid_z, workgroups, vertices, instances, bytes, items, flops);"
    "CREATE TABLE marks (stream INT REFERENCES streams, type TEXT, name TEXT, frame INT, time_ns INT);"
    "CREATE TABLE lost (stream INT REFERENCES streams, status TEXT, spans INT);"
    "CREATE TABLE findings (id TEXT, kind TEXT, path INT REFERENCES paths, message TEXT);"
    "CREATE VIEW totals AS SELECT paths.id, paths.device, view, key, paths.path, paths.name, kind,"
    " ifnull(sum(count), 0) AS count, ifnull(sum(timed), 0) AS timed, ifnull(sum(excluded), 0) AS excluded,"
    " CAST(round(sum(ticks * period_ns)) AS INT) AS total_ns FROM paths"
    " LEFT JOIN (SELECT path, queue, count(*) AS count, sum(status IN ('timed', 'excluded')) AS timed,"
    " sum(status = 'excluded') AS excluded, sum(CASE status WHEN 'timed' THEN 1.0 * duration_ticks END) AS ticks"
    " FROM spans GROUP BY path, queue) AS cells ON cells.path = paths.id"
    " LEFT JOIN queues ON queues.id = cells.queue GROUP BY paths.id;";

typedef enum table {
    CAPTURE,
    STREAMS,
    DEVICES,
    QUEUES,
    PATHS,
    SPANS,
    MARKS,
    LOST,
    FINDINGS,
    TABLE_COUNT
} table;

typedef struct database {
    gpulap_source *source;
    sqlite3 *connection;
    sqlite3_stmt *inserts[TABLE_COUNT];
    gpulap_fields fields;
    gpulap_text text;
} database;

static bool check(database *base, int result)
{
    return result == SQLITE_OK || result == SQLITE_DONE ||
           gpulap_source_fail(base->source, sqlite3_errmsg(base->connection));
}

static bool prepare_inserts(database *base)
{
    static const char *const names[TABLE_COUNT] = {"capture", "streams", "devices", "queues",  "paths",
                                                   "spans",   "marks",   "lost",    "findings"};
    static const int column_counts[TABLE_COUNT] = {6, 9, 8, 6, 12, 15 + GPULAP_AMOUNT_COUNT, 5, 3, 4};
    bool is_well = true;
    for (int i = 0; i < TABLE_COUNT && is_well; i++) {
        gpulap_text_clear(&base->text);
        gpulap_text_printf(&base->text, "INSERT INTO %s VALUES (?", names[i]);
        for (int column = 1; column < column_counts[i]; column++) {
            gpulap_text_add(&base->text, ", ?");
        }
        gpulap_text_add(&base->text, ")");
        const char *statement = gpulap_text_string(&base->text);
        is_well = check(base, sqlite3_prepare_v2(base->connection, statement, -1, &base->inserts[i], NULL));
    }
    return is_well;
}

static int bind(database *base, sqlite3_stmt *insert, int column, const gpulap_value *value)
{
    if (value->type == GPULAP_VALUE_NONE) {
        return sqlite3_bind_null(insert, column);
    }
    if (value->type == GPULAP_VALUE_SIGNED || (value->type == GPULAP_VALUE_UNSIGNED && value->number <= INT64_MAX)) {
        return sqlite3_bind_int64(insert, column, (int64_t)value->number);
    }
    gpulap_text_clear(&base->text);
    if (value->type == GPULAP_VALUE_TEXT) {
        gpulap_text_add_valid(&base->text, value->text);
    } else {
        gpulap_text_printf(&base->text, "%" PRIu64, value->number);
    }
    return sqlite3_bind_text(insert, column, gpulap_text_string(&base->text), -1, SQLITE_TRANSIENT);
}

/* Columns past the values keep what was bound to them. */
static bool insert(database *base, table into, const gpulap_value *values, size_t count)
{
    sqlite3_stmt *statement = base->inserts[into];
    bool is_well = check(base, sqlite3_reset(statement));
    for (size_t i = 0; i < count && is_well; i++) {
        is_well = check(base, bind(base, statement, (int)i + 1, &values[i]));
    }
    return base->text.failed ? gpulap_source_out_of_memory(base->source)
                             : is_well && check(base, sqlite3_step(statement)) && check(base, sqlite3_reset(statement));
}
#define INSERT(base, into, ...)                                                                                        \
    insert(base, into, (const gpulap_value[]){__VA_ARGS__},                                                            \
           sizeof(const gpulap_value[]){__VA_ARGS__} / sizeof(gpulap_value))

static gpulap_value known_time(int64_t time_ns)
{
    return time_ns >= 0 ? GPULAP_SIGNED(time_ns) : GPULAP_NO_VALUE;
}

static gpulap_value view_of(bool is_library)
{
    return GPULAP_TEXT(is_library ? "library" : "module");
}

static bool insert_sources(database *base)
{
    const gpulap_summary *summary = base->source->summary;
    const gpulap_capture_info *capture = &summary->capture;
    bool is_well = INSERT(base, CAPTURE, GPULAP_SIGNED(capture->complete), GPULAP_SIGNED(capture->truncated),
                          GPULAP_UNSIGNED(capture->damaged_chunks), GPULAP_SIGNED(summary->has_unknown_losses),
                          GPULAP_UNSIGNED(summary->frames), known_time(summary->busy_ns));
    for (uint32_t i = 0; i < capture->stream_count && is_well; i++) {
        const gpulap_stream_info *stream = capture->streams[i];
        is_well =
            INSERT(base, STREAMS, GPULAP_SIGNED(i), GPULAP_TEXT(stream->program), GPULAP_SIGNED(stream->process_id),
                   GPULAP_TEXT(stream->producer), view_of(gpulap_is_library(stream)),
                   GPULAP_TEXT(gpulap_detail_name(stream->detail)), GPULAP_SIGNED(stream->ended),
                   GPULAP_UNSIGNED(stream->requested), GPULAP_UNSIGNED(stream->frames));
    }
    for (uint32_t i = 0; i < summary->device_count && is_well; i++) {
        static const gpulap_device_info none = {.name = "", .driver = "", .api = ""};
        const gpulap_device_summary *device = &summary->devices[i];
        const gpulap_device_info *info = device->info ? device->info : &none;
        is_well = INSERT(base, DEVICES, GPULAP_SIGNED(i), GPULAP_TEXT(info->name), GPULAP_TEXT(info->driver),
                         GPULAP_TEXT(info->api), GPULAP_SIGNED(info->is_software), GPULAP_SIGNED(info->is_host),
                         known_time(device->load.busy_ns), known_time(device->load.idle_ns));
    }
    for (uint32_t i = 0; i < summary->queue_count && is_well; i++) {
        const gpulap_queue_summary *queue = &summary->queues[i];
        is_well =
            check(base, sqlite3_bind_double(base->inserts[QUEUES], 6, queue->info->period_ns)) &&
            INSERT(base, QUEUES, GPULAP_SIGNED(i), GPULAP_SIGNED(queue->info->device->stream->index),
                   GPULAP_SIGNED(queue->device), GPULAP_TEXT(queue->info->name), GPULAP_SIGNED(queue->is_seen_twice));
    }
    return is_well;
}

static bool insert_paths(database *base)
{
    const gpulap_summary *summary = base->source->summary;
    gpulap_text path = {0};
    bool is_well = true;
    for (uint32_t i = 0; i < summary->row_count && is_well; i++) {
        const gpulap_row *row = &summary->rows[i];
        const gpulap_site_info *site = row->site;
        const gpulap_word key = gpulap_word_key(row->key);
        gpulap_text_clear(&path);
        gpulap_text_add_row_path(&path, summary, row);
        is_well = (!path.failed || gpulap_source_out_of_memory(base->source)) &&
                  INSERT(base, PATHS, GPULAP_SIGNED(i),
                         row->parent == GPULAP_NO_INDEX ? GPULAP_NO_VALUE : GPULAP_SIGNED(row->parent),
                         GPULAP_SIGNED(row->device), view_of(row->is_library), GPULAP_TEXT(key.text),
                         GPULAP_TEXT(gpulap_text_string(&path)), GPULAP_TEXT(site->name),
                         GPULAP_TEXT(*site->full_name ? site->full_name : site->name),
                         GPULAP_TEXT(gpulap_kind_name(site->kind)), GPULAP_TEXT(site->api),
                         *site->file ? GPULAP_TEXT(site->file) : GPULAP_NO_VALUE,
                         site->line ? GPULAP_SIGNED(site->line) : GPULAP_NO_VALUE);
    }
    gpulap_text_free(&path);
    return is_well;
}

static bool insert_span(database *base, const gpulap_item *item, gpulap_value path)
{
    const gpulap_value *values = base->fields.values;
    gpulap_value columns[15 + GPULAP_AMOUNT_COUNT] = {values[GPULAP_FIELD_ID],
                                                      values[GPULAP_FIELD_PARENT_ID],
                                                      GPULAP_SIGNED(item->stream->index),
                                                      item->queue ? GPULAP_SIGNED(item->queue->index) : GPULAP_NO_VALUE,
                                                      path,
                                                      values[GPULAP_FIELD_FRAME],
                                                      values[GPULAP_FIELD_STATUS],
                                                      values[GPULAP_FIELD_FLAGS],
                                                      values[GPULAP_FIELD_SUBMIT_NS],
                                                      values[GPULAP_FIELD_START_NS],
                                                      values[GPULAP_FIELD_END_NS],
                                                      values[GPULAP_FIELD_DURATION_NS],
                                                      gpulap_item_is_timed(item) ? GPULAP_UNSIGNED(item->duration_ticks)
                                                                                 : GPULAP_NO_VALUE,
                                                      values[GPULAP_FIELD_WORKGROUP_SIZE],
                                                      values[GPULAP_FIELD_MEMBERS]};
    memcpy(&columns[15], &values[GPULAP_FIELD_AMOUNTS], GPULAP_AMOUNT_COUNT * sizeof *values);
    return insert(base, SPANS, columns, sizeof columns / sizeof *columns);
}

static bool insert_item(void *user, const gpulap_item *item)
{
    database *base = user;
    if (!gpulap_fields_fill(&base->fields, item)) {
        return gpulap_source_out_of_memory(base->source);
    }
    const gpulap_value *values = base->fields.values;
    gpulap_value path = item->row ? GPULAP_SIGNED(item->row - base->source->summary->rows) : GPULAP_NO_VALUE;
    switch (item->type) {
    case GPULAP_ITEM_SPAN:
        return insert_span(base, item, path);
    case GPULAP_ITEM_FINDING:
        return INSERT(base, FINDINGS, values[GPULAP_FIELD_NAME], values[GPULAP_FIELD_KIND], path,
                      values[GPULAP_FIELD_MESSAGE]);
    case GPULAP_ITEM_LOST:
        return INSERT(base, LOST, GPULAP_SIGNED(item->stream->index), values[GPULAP_FIELD_STATUS],
                      values[GPULAP_FIELD_LOST]);
    default:
        return INSERT(base, MARKS, GPULAP_SIGNED(item->stream->index), values[GPULAP_FIELD_TYPE],
                      values[GPULAP_FIELD_NAME], values[GPULAP_FIELD_FRAME], values[GPULAP_FIELD_END_NS]);
    }
}

bool gpulap_export_sqlite(gpulap_source *source, const char *path)
{
    database base = {.source = source};
    bool is_done = check(&base, sqlite3_open(path, &base.connection)) &&
                   check(&base, sqlite3_exec(base.connection, schema, NULL, NULL, NULL)) && prepare_inserts(&base) &&
                   insert_sources(&base) && insert_paths(&base) && gpulap_source_walk(source, insert_item, &base) &&
                   check(&base, sqlite3_exec(base.connection, "COMMIT", NULL, NULL, NULL));
    for (int i = 0; i < TABLE_COUNT; i++) {
        sqlite3_finalize(base.inserts[i]);
    }
    sqlite3_close(base.connection);
    gpulap_fields_free(&base.fields);
    gpulap_text_free(&base.text);
    return is_done;
}
