#include "cli/top/live.h"

#include "cli/report/input.h"
#include "cli/top/follow.h"
#include "os/os.h"
#include "os/process.h"
#include "os/screen.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    PAGE_INTERVAL_NS = 500000000,
    WAIT_MS = 50
};

typedef struct viewer {
    gpulap_top_live *live;
    gpulap_reader *reader; /* NULL until the file has a header */
    gpulap_top_tallies tallies;
    gpulap_screen_size size;
    int64_t next_page_ns;
    bool is_out_of_memory;
    bool has_seen_writer;
    bool has_no_writer;
} viewer;

static void obey_key(viewer *view, int key)
{
    gpulap_top_live *live = view->live;
    gpulap_top_choices *choices = &live->choices;
    switch (tolower(key)) {
    case 'q':
        if (live->has_program) {
            gpulap_os_process_stop_program();
        } else {
            live->is_stopping = true;
        }
        break;
    case 's':
        choices->sort = (gpulap_sort)((choices->sort + (key == 's' ? 1 : GPULAP_SORT_END - 1)) % GPULAP_SORT_END);
        break;
    case 'a':
        choices->is_since_start = !choices->is_since_start;
        break;
    case 'f':
        choices->is_flat = !choices->is_flat;
        break;
    default:
        return;
    }
    view->next_page_ns = 0;
}

static void wait_for_user(viewer *view, int wait_ms)
{
    if (!view->live->has_screen) {
        gpulap_os_sleep_ns(wait_ms * INT64_C(1000000));
        return;
    }
    obey_key(view, (unsigned char)gpulap_screen_read_key(wait_ms));
    gpulap_screen_size size = gpulap_screen_measure();
    if (size.columns != view->size.columns || size.rows != view->size.rows) {
        view->size = size;
        view->next_page_ns = 0;
    }
}

/* Replaces the page with these lines, which must fit. */
static void draw(const char *lines)
{
    /* Each line is cleared first: clearing after a full one would take its last character too. */
    gpulap_text page = {0};
    gpulap_text_add(&page, "\033[H");
    for (const char *line = lines; *line;) {
        int length = (int)strcspn(line, "\n");
        gpulap_text_printf(&page, "%s\033[%c%.*s", line == lines ? "" : "\r\n",
                           line[length] && line[length + 1] ? 'K' : 'J', length, line);
        line += length + (line[length] != '\0');
    }
    gpulap_screen_write(gpulap_text_string(&page));
    gpulap_text_free(&page);
}

static void show_page(viewer *view, const gpulap_capture_info *capture)
{
    gpulap_top_live *live = view->live;
    char last_output[GPULAP_HELD_LINE_BYTES] = "";
    if (live->held) {
        gpulap_held_output_last_line(live->held, last_output);
    }
    const gpulap_top_page_desc desc = {&view->tallies,     capture,        live->choices, last_output,
                                       view->size.columns, view->size.rows};
    gpulap_text text = {0};
    if (!gpulap_top_tallies_advance(&view->tallies, 0) || !gpulap_top_page_print(&text, &desc)) {
        view->is_out_of_memory = true;
    } else if (live->has_screen) {
        draw(gpulap_text_string(&text));
    } else if (fputs(gpulap_text_string(&text), stdout) < 0 || fflush(stdout) != 0) {
        live->is_stopping = true;
    }
    gpulap_text_free(&text);
}

/* The reader calls this between chunks, where its counts add up, so it is the place to show them. */
static ptrdiff_t read_or_wait(void *user, void *buffer, size_t capacity_bytes)
{
    viewer *view = user;
    gpulap_top_live *live = view->live;
    const gpulap_capture_info *capture = view->reader ? gpulap_reader_capture(view->reader) : NULL;
    for (int wait_ms = 0; !live->is_stopping && !view->is_out_of_memory; wait_ms = WAIT_MS) {
        wait_for_user(view, wait_ms);
        if (capture && capture->stream_count && gpulap_os_now_ns() >= view->next_page_ns) {
            show_page(view, capture);
            view->next_page_ns = gpulap_os_now_ns() + PAGE_INTERVAL_NS;
        }
        ssize_t count = read(live->descriptor, buffer, capacity_bytes);
        if (count != 0 || view->has_no_writer) {
            view->has_no_writer = false;
            return count;
        }
        /* One more read follows, for what a writer added on its way out. */
        view->has_no_writer =
            !live->has_program && !gpulap_top_may_grow(live->descriptor, capture, &view->has_seen_writer);
        view->is_out_of_memory |=
            !view->has_no_writer && !gpulap_top_tallies_advance(&view->tallies, gpulap_os_now_ns());
    }
    return 0;
}

gpulap_status gpulap_top_live_run(gpulap_top_live *live)
{
    viewer view = {
        .live = live,
        .size = live->has_screen ? gpulap_screen_measure() : (gpulap_screen_size){gpulap_cli_width(stdout), 0},
        .next_page_ns = gpulap_os_now_ns() + PAGE_INTERVAL_NS / (live->has_screen ? 4 : 1),
    };
    gpulap_status status = gpulap_reader_open(&GPULAP_READER_DESC(.read = read_or_wait, .user = &view), &view.reader);
    while (status == GPULAP_OK && !view.is_out_of_memory) {
        const gpulap_event *event = NULL;
        status = gpulap_reader_next(view.reader, &event);
        view.is_out_of_memory |= status == GPULAP_OK && !gpulap_top_tallies_add(&view.tallies, event);
    }
    int cause = errno;
    gpulap_top_tallies_free(&view.tallies);
    gpulap_reader_close(view.reader);
    errno = cause;
    if (view.is_out_of_memory) {
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    return status == GPULAP_END || live->is_stopping ? GPULAP_OK : status;
}
