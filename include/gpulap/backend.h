/* The door through which ticks from any GPU API reach a capture.
 *
 * A back end describes each command buffer as a recording, writes timestamps to the slots that the recording hands
 * out, and submits recordings to a queue in batches. The pump asks it for each batch's ticks, judges them, and writes
 * spans. The core owns no thread, clock or file: all times are the caller's, in nanoseconds on one monotonic clock.
 * Times of submits and marks are stored to the microsecond.
 *
 * An API that times each command by itself needs no recordings: see "Commands". A session from gpulap_session_start
 * is pumped by a thread of its own, and a back end joins it through gpulap_device_attach.
 *
 * Threads. "Pump only" functions must not run at the same time as each other. A recording belongs to one thread until
 * it is finished, and a queue takes one submit or label at a time. Everything else may be called from any thread.
 * Nothing here blocks, except where it says so and in the callbacks that you supply. Recording takes no lock; frames,
 * marks and, under a window, submits hold a spin lock while they are counted. */
#ifndef GPULAP_BACKEND_H
#define GPULAP_BACKEND_H

#include "gpulap.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gpulap_span;
typedef struct gpulap_device gpulap_device;
typedef struct gpulap_queue gpulap_queue;
typedef struct gpulap_site gpulap_site;
typedef struct gpulap_recording gpulap_recording;
typedef struct gpulap_item gpulap_plan;

/* Sessions that you pump yourself */

typedef struct gpulap_core_desc {
    GPULAP_SIZE_FIELD(gpulap_core_desc);
    /* Appends all of the bytes to the capture, in one piece. Returning false stops the session. Called by the pump. */
    bool (*write)(void *user, const void *bytes, size_t size_bytes);
    void *user;
    bool appends;       /* the capture already has its file header */
    uint64_t stream_id; /* must differ from that of every other stream in the capture */
    const char *program;
    const char *producer;
    uint32_t process_id;
    gpulap_detail detail;
    int64_t now_ns;
    size_t backlog_bytes;   /* memory for work that waits for the pump; 0 means 16 MiB */
    uint64_t frame_limit;   /* the session stops after so many frames; 0 means never */
    const char *frame_mark; /* the name of the label, scope, mark or command whose end is a frame's, in any case */
    const gpulap_window_desc *window; /* its `debugger` is for gpulap_session_start, and ignored here */
    /* Optional. Is told of misuse, on the thread at fault. */
    void (*on_error)(void *user, gpulap_status status, const char *message);
    /* Optional. Gets each span as it is written, in the form that a reader gives. Called by the pump. */
    void (*on_span)(void *user, const struct gpulap_span *span);
} gpulap_core_desc;
#define GPULAP_CORE_DESC(...) ((gpulap_core_desc){.size = sizeof(gpulap_core_desc), __VA_ARGS__})

/* The caller owns the session. Strings in every descriptor are copied, and NULL stands for "". */
GPULAP_API gpulap_status gpulap_core_create(const gpulap_core_desc *desc, gpulap_session **session);
/* Pump only. Polls each queue and turns finished batches into spans, which are written within 100 ms. Returns
 * whether any batch is still in flight. Call it every few milliseconds. */
GPULAP_API bool gpulap_core_pump(gpulap_session *session, int64_t now_ns);
/* Pump only. Writes what the pump has gathered, now. */
GPULAP_API void gpulap_core_flush(gpulap_session *session, int64_t now_ns);
/* Pump only. Ends the stream without polling again: whatever is still in flight is `unfinished`. Later submits give
 * GPULAP_ERROR_STOPPED. Returns GPULAP_ERROR_IO if any write failed. */
GPULAP_API gpulap_status gpulap_core_end(gpulap_session *session, int64_t now_ns);
/* Frees the session with its devices, queues and sites. Release all recordings first. */
GPULAP_API void gpulap_core_destroy(gpulap_session *session);
/* Takes no more work. What is in flight is still pumped. */
GPULAP_API void gpulap_core_stop(gpulap_session *session);
/* Pump only. The last frame that had ended, with all of its work written, at the latest pump. */
GPULAP_API uint64_t gpulap_core_finished_frames(const gpulap_session *session);

/* Any session */

/* False once the session has stopped or ended, or a write has failed. */
GPULAP_API bool gpulap_core_is_recording(const gpulap_session *session);
/* The frame that work submitted now belongs to, from 1. */
GPULAP_API uint64_t gpulap_core_current_frame(const gpulap_session *session);

/* Ends the current frame. */
GPULAP_API void gpulap_core_frame(gpulap_session *session, int64_t now_ns);
/* The same, unless the session has a frame mark. */
GPULAP_API void gpulap_core_present(gpulap_session *session, int64_t now_ns);
/* Labels, scopes, marks and commands of such a name end a frame by themselves. Parents, and commands that come with a
 * frame of their own, do not. */
GPULAP_API bool gpulap_core_is_frame_mark(const gpulap_session *session, const char *name);
/* A named instant. A `frame` of 0 is the current one. */
GPULAP_API void gpulap_core_mark(gpulap_session *session, const gpulap_site *site, uint64_t frame, int64_t now_ns);
/* Tells the program, and whoever reads the capture, that `scope "NAME" PROBLEM`. Returns `status`.
 * Once the session has stopped it says nothing, and returns GPULAP_OK. */
GPULAP_API gpulap_status gpulap_core_complain(gpulap_session *session, gpulap_status status, const char *name,
                                              const char *problem);
/* Leaves a message for whoever reads the capture. */
GPULAP_API void gpulap_core_note(gpulap_session *session, const char *id, const char *message);
/* Counts spans that were requested but cannot even be described. */
GPULAP_API void gpulap_core_lose(gpulap_session *session, gpulap_timing reason, uint64_t span_count);

/* Windows. The core picks the spans that are in the window by itself. What follows lets a back end spare the work
 * outside it the cost of being timed, and lets a frame debugger start before the driver gets the work. */

typedef enum gpulap_outlook {
    GPULAP_OUTLOOK_ALWAYS,  /* there is no window or budget: all work is timed */
    GPULAP_OUTLOOK_MAYBE,   /* submit decides */
    GPULAP_OUTLOOK_NOT_YET, /* the window is several frames, or half a second, away */
    GPULAP_OUTLOOK_NEVER    /* nothing more will be recorded, so the core need not be told of it */
} gpulap_outlook;

/* For commands that are recorded now. If they get no stamps and do fall in the window, they are `outside_window`. */
GPULAP_API gpulap_outlook gpulap_core_outlook(const gpulap_session *session, int64_t now_ns);
/* Has the next pump save the ring, if there is one. */
GPULAP_API void gpulap_core_save(gpulap_session *session);
GPULAP_API void gpulap_core_pause(gpulap_session *session, bool is_paused, int64_t now_ns);

typedef enum gpulap_choice {
    GPULAP_CHOICE_TIME,
    GPULAP_CHOICE_COARSE, /* of a batch: submit its parts without stamps, as `sampled_out`, but time its submit span */
    GPULAP_CHOICE_SAMPLE_OUT, /* in the window but over the budget: hand it over without times, as `sampled_out` */
    GPULAP_CHOICE_SKIP        /* outside the window */
} gpulap_choice;

/* Counts one command, just before the driver gets it, and adds to the `flags` that it is to have. Unless it is skipped,
 * hand it over with `is_chosen`, now or later. Call gpulap_core_submitted once the driver has it. */
GPULAP_API gpulap_choice gpulap_core_choose_work(gpulap_session *session, const gpulap_site *site, int64_t now_ns,
                                                 uint32_t *flags);
GPULAP_API void gpulap_core_submitted(gpulap_session *session);
/* Count the begin and the end of a scope or tag that is not in a recording and is handed over with `is_chosen`, or not
 * at all. The first says whether it is in the window. */
GPULAP_API bool gpulap_core_enter_scope(gpulap_session *session, const gpulap_site *site, int64_t now_ns);
GPULAP_API void gpulap_core_leave_scope(gpulap_session *session, const gpulap_site *site, int64_t now_ns);

/* Sites */

typedef struct gpulap_site_desc {
    GPULAP_SIZE_FIELD(gpulap_site_desc);
    gpulap_kind kind;
    const char *name;
    const char *api;
    bool is_unnamed; /* the name is made up, not the user's */
    uint64_t code_hash;
    uint64_t specialization_hash;
    uint32_t workgroup_size[3];
    const char *file;
    uint32_t line;
    const char *full_name; /* where `name` is a short form, as of a C++ kernel; up to 8,192 bytes are kept */
    uint32_t registers;    /* of a thread; 0 if this and the next are unknown */
    uint32_t shared_bytes; /* of a workgroup */
} gpulap_site_desc;
#define GPULAP_SITE_DESC(...) ((gpulap_site_desc){.size = sizeof(gpulap_site_desc), __VA_ARGS__})

/* Equal descriptors give the same site, which the session owns. Never NULL: past 8,192 distinct sites of one kind,
 * or without memory, it is a stand-in named "(too many names)". */
GPULAP_API const gpulap_site *gpulap_site_intern(gpulap_session *session, const gpulap_site_desc *desc);

/* The site of a user's scope, pass or tag, with its source location. */
GPULAP_API const gpulap_site *gpulap_site_of_scope(gpulap_session *session, const gpulap_scope_desc *desc,
                                                   gpulap_kind kind, const char *api);

/* Devices and queues */

typedef struct gpulap_device_desc {
    GPULAP_SIZE_FIELD(gpulap_device_desc);
    const char *name;
    const char *driver;
    const char *api;
    const char *api_version;
    uint8_t uuid[16];
    bool is_software;
    uint32_t subgroup_size;
    uint32_t max_workgroup_invocations;
    uint32_t compute_units;

    /* Timestamp slots come in pages (a query pool, a query set). create_page returns false if it cannot make one. It
     * is called on recording threads, perhaps on several at once. */
    bool (*create_page)(void *user, uint32_t slot_count, uint64_t *page);
    void (*destroy_page)(void *user, uint64_t page);
    void *user;
    uint32_t page_slots; /* 0 means 1,024 */
    uint32_t max_slots;  /* 0 means 1,048,576; past it spans are `pool_exhausted` */
} gpulap_device_desc;
#define GPULAP_DEVICE_DESC(...) ((gpulap_device_desc){.size = sizeof(gpulap_device_desc), __VA_ARGS__})

GPULAP_API gpulap_status gpulap_device_create(gpulap_session *session, const gpulap_device_desc *desc,
                                              gpulap_device **device);
/* Pump only. Closes the device's queues and destroys its pages. Release its recordings first. */
GPULAP_API void gpulap_device_close(gpulap_device *device);

typedef struct gpulap_attach_desc {
    GPULAP_SIZE_FIELD(gpulap_attach_desc);
    /* Optional, for an API whose results arrive only on the program's threads: takes in those that are ready, without
     * blocking. Called in gpulap_frame and gpulap_session_has_ended, and over and over by the thread that is stopping
     * the session or detaching the device. */
    void (*progress)(void *user);
    /* Optional. Called in gpulap_frame, on its thread, before the frame ends, and when the session is stopped: the
     * place to report misuse. */
    gpulap_status (*end_frame)(void *user);
    /* Optional. Called once by the thread that stops the session, after end_frame: the last moment at which recordings
     * that were never submitted are counted. */
    void (*stopping)(void *user);
    /* Optional. Called by gpulap_device_detach, on its thread and as the pump, before it closes the device. */
    void (*close)(void *user);
    void *user;
} gpulap_attach_desc;
#define GPULAP_ATTACH_DESC(...) ((gpulap_attach_desc){.size = sizeof(gpulap_attach_desc), __VA_ARGS__})

/* For a device of a session from gpulap_session_start. The session's memory then lasts until the device is detached,
 * also past gpulap_session_destroy, so a back end may go on calling it: it only takes no more work. */
GPULAP_API void gpulap_device_attach(gpulap_device *device, const gpulap_attach_desc *desc);
/* Blocks until the device's batches are done, or for the session's drain time. Then closes it, and lets go of the
 * session. It does not wait if the session has ended. Release the device's recordings first. */
GPULAP_API void gpulap_device_detach(gpulap_device *device);
/* Tells the session's `on_error`, or else stderr, of a back end's own failure. The session may be NULL. */
GPULAP_API gpulap_status gpulap_session_report_call(gpulap_session *session, gpulap_status status, const char *message);
/* The clock of such a session. */
GPULAP_API int64_t gpulap_host_now_ns(void);

typedef struct gpulap_batch_result {
    /* GPULAP_TIMED, or the reason why none of the batch has times, such as GPULAP_UNTIMED_DEVICE_LOST. */
    gpulap_timing timing;
    /* One value for each slot of each stamped part, in the order of the parts and their ranges. Valid until release. */
    const uint64_t *ticks;
    int64_t seen_ns;      /* a host time read after the batch was found complete */
    bool has_queue_ticks; /* of a command: after its begin and end come when it was queued, and sent to the device */
} gpulap_batch_result;

typedef struct gpulap_queue_desc {
    GPULAP_SIZE_FIELD(gpulap_queue_desc);
    const char *name;
    double period_ns;    /* 0 if unknown: spans are then `unknown_period` */
    uint32_t valid_bits; /* up to 64; 0 if the queue has no timestamps */

    /* The pump calls these. poll returns false, without blocking, while the batch is running. Batches are polled in
     * the order of submission. It may be NULL if every command comes with its result. release (optional) says that the
     * core is done with a batch. */
    bool (*poll)(void *user, void *batch, gpulap_batch_result *result);
    void (*release)(void *user, void *batch);
    /* Optional: samples the device's counter and the host clock together. Called about once a second while busy. */
    bool (*calibrate)(void *user, uint64_t *ticks, int64_t *host_ns);
    void *user;

    /* For a budget: what it costs to time a batch or a command at all. 0 means 20,000 for one, 8,000 for the other. */
    uint32_t overhead_ns;
    uint32_t untimed_overhead_ns; /* and what one that is sampled out still costs */
    bool samples_recordings;      /* through gpulap_queue_sample, since their stamps cannot be left out at submit */
} gpulap_queue_desc;
#define GPULAP_QUEUE_DESC(...) ((gpulap_queue_desc){.size = sizeof(gpulap_queue_desc), __VA_ARGS__})

GPULAP_API gpulap_status gpulap_queue_create(gpulap_device *device, const gpulap_queue_desc *desc,
                                             gpulap_queue **queue);

/* Pump only. Gives up on the queue's batches (`unfinished`). None of its callbacks is called afterwards. */
GPULAP_API void gpulap_queue_close(gpulap_queue *queue);

typedef struct gpulap_batch_part {
    gpulap_recording *recording; /* finished; the core keeps it until the batch is released */
    gpulap_timing timing;        /* GPULAP_TIMED if this execution writes its stamps, else why it does not */
} gpulap_batch_part;

typedef struct gpulap_batch_desc {
    GPULAP_SIZE_FIELD(gpulap_batch_desc);
    const gpulap_batch_part *parts;
    uint32_t part_count;
    int64_t submit_ns; /* read before the work was handed to the driver */
    bool may_wait;     /* for a semaphore or event, so the host cannot tell how long it should take */
    void *batch;       /* passed to poll and release */
    gpulap_plan *plan; /* if there is one; `parts` then starts with the planned ones */
} gpulap_batch_desc;
#define GPULAP_BATCH_DESC(...) ((gpulap_batch_desc){.size = sizeof(gpulap_batch_desc), __VA_ARGS__})

/* Counts a batch, just before the driver gets it. Pass `*plan`, which may be NULL, to gpulap_queue_submit or
 * gpulap_queue_skip once the driver has it, in the order of the plans. */
GPULAP_API gpulap_choice gpulap_queue_plan(gpulap_queue *queue, const gpulap_batch_part *parts, uint32_t part_count,
                                           int64_t submit_ns, gpulap_plan **plan);
/* For a batch that was skipped or sampled out, and wrote no stamps; one that did must be submitted, to keep its slots.
 * `parts` are the planned ones and, if it was sampled out, one with its submit span. */
GPULAP_API void gpulap_queue_skip(gpulap_queue *queue, gpulap_plan *plan, const gpulap_batch_part *parts,
                                  uint32_t part_count);
/* Whether the budget lets a recording that begins now have stamps. If not, they are `sampled_out`. Any thread. */
GPULAP_API bool gpulap_queue_sample(gpulap_queue *queue);
/* Counts the batch's spans as requested. Unless this returns GPULAP_OK, the batch is neither polled nor released. */
GPULAP_API gpulap_status gpulap_queue_submit(gpulap_queue *queue, const gpulap_batch_desc *desc);
/* A label around whole batches. It takes its time from the work in it. */
GPULAP_API void gpulap_queue_begin_label(gpulap_queue *queue, const gpulap_site *site, int64_t now_ns);
GPULAP_API void gpulap_queue_end_label(gpulap_queue *queue, int64_t now_ns);

/* Commands: for an API that times each one by itself, or whose timestamps go straight to a queue */

typedef struct gpulap_command_desc {
    GPULAP_SIZE_FIELD(gpulap_command_desc);
    int64_t submit_ns;
    uint64_t frame; /* 0 means the current one */
    bool may_wait;
    bool is_chosen; /* the window has counted it already, and any frame that it ends has been ended */
    uint32_t flags; /* gpulap_flag bits for its span */
    /* Polled and released like a batch. It has two ticks for work, and one for a tag or either end of a scope. */
    void *batch;
    /* Instead, where the outcome is known already: it is copied, and there is nothing to poll or release. */
    const gpulap_batch_result *result;
} gpulap_command_desc;
#define GPULAP_COMMAND_DESC(...) ((gpulap_command_desc){.size = sizeof(gpulap_command_desc), __VA_ARGS__})

/* Each of these counts as a submit. Unless it returns GPULAP_OK, the batch is neither polled nor released. */

/* One kernel or copy, under `parent` if that is not zero, else under the queue's open scopes and labels. */
GPULAP_API gpulap_status gpulap_queue_work(gpulap_queue *queue, const gpulap_site *site,
                                           const gpulap_workload *workload, gpulap_parent parent,
                                           const gpulap_command_desc *command);
GPULAP_API gpulap_status gpulap_queue_tag(gpulap_queue *queue, const gpulap_site *site,
                                          const gpulap_command_desc *command);
/* Gives a zero scope if it fails. */
GPULAP_API gpulap_status gpulap_queue_begin_scope(gpulap_queue *queue, const gpulap_site *site,
                                                  const gpulap_scope_desc *desc, const gpulap_command_desc *command,
                                                  gpulap_scope *scope);
/* As gpulap_recording_unwind. */
GPULAP_API bool gpulap_queue_unwind(gpulap_queue *queue, gpulap_scope scope, gpulap_status *status);
/* Ends the innermost scope. */
GPULAP_API gpulap_status gpulap_queue_end_scope(gpulap_queue *queue, const gpulap_command_desc *command);

/* gpulap_parent_begin, for a site of your own and any session. `desc` may be NULL. */
GPULAP_API gpulap_parent gpulap_core_begin_parent(gpulap_session *session, const gpulap_site *site,
                                                  const gpulap_scope_desc *desc, int64_t now_ns);
GPULAP_API gpulap_status gpulap_core_end_parent(gpulap_session *session, gpulap_parent parent);

/* Recordings */

/* A timestamp within one recording, or the reason why there is none. */
typedef uint32_t gpulap_stamp;
#define GPULAP_NO_STAMP(reason) ((gpulap_stamp)(0xffffff00U | (uint32_t)(reason)))
#define GPULAP_IS_STAMP(stamp) ((stamp) < 0xffffff00U)

typedef struct gpulap_slot_range {
    uint64_t page;
    uint32_t first;
    uint32_t count;
} gpulap_slot_range;

/* Returns NULL without memory. The caller holds one reference. */
GPULAP_API gpulap_recording *gpulap_recording_create(gpulap_device *device);
/* Ends the description. The recording may then be submitted or included any number of times, from any thread.
 * A user's scope that is still open is an error, and is ended untimed. */
GPULAP_API gpulap_status gpulap_recording_finish(gpulap_recording *recording);
GPULAP_API void gpulap_recording_retain(gpulap_recording *recording);
/* Its slots are reused after the last release. If it was never submitted or included, its spans are `not_run`. */
GPULAP_API void gpulap_recording_release(gpulap_recording *recording);

/* Takes `slot_count` adjacent slots (at most 32), of which the first holds the timestamp; the others are `stamp + 1`
 * and so on, if you write stamps to them. If the result is a stamp, the caller must write `slots` in every execution.
 */
GPULAP_API gpulap_stamp gpulap_recording_stamp(gpulap_recording *recording, uint32_t slot_count,
                                               gpulap_slot_range *slots);
/* Every slot that an execution writes, included recordings too: reset these before it, and read them after it. */
GPULAP_API const gpulap_slot_range *gpulap_recording_ranges(const gpulap_recording *recording, uint32_t *range_count,
                                                            uint32_t *slot_count);
/* Says that the stamps taken so far will not be written after all. */
GPULAP_API void gpulap_recording_drop_stamps(gpulap_recording *recording, gpulap_timing reason);

/* Labels take their time from the work in them. They may cut through groups and passes, and may end in a later
 * recording on the same queue. */
GPULAP_API void gpulap_recording_begin_label(gpulap_recording *recording, const gpulap_site *site);
GPULAP_API void gpulap_recording_end_label(gpulap_recording *recording);

/* A mark among the commands. It is made at the submit of each execution. */
GPULAP_API void gpulap_recording_mark(gpulap_recording *recording, const gpulap_site *site);

/* A pass, or a scope with stamps of its own. These nest, and may end in a later recording of the same batch. */
GPULAP_API void gpulap_recording_begin_span(gpulap_recording *recording, const gpulap_site *site, gpulap_stamp stamp,
                                            uint32_t flags);
GPULAP_API void gpulap_recording_end_span(gpulap_recording *recording, gpulap_stamp stamp);

/* In place of both stamps of a user's scope: it takes its time from the spans in it. */
#define GPULAP_DERIVED GPULAP_NO_STAMP(GPULAP_TIMED)

/* A user's scope or pass, with its parent and amounts. These nest strictly, and end in the same recording. */
GPULAP_API gpulap_scope gpulap_recording_begin_scope(gpulap_recording *recording, const gpulap_site *site,
                                                     const gpulap_scope_desc *desc, gpulap_stamp stamp);
/* Call this before ending a scope, and end it only if this returns true. Scopes still open inside it are an error, and
 * are ended untimed. A scope that is not open here is an error too, unless it is zero or from another session. */
GPULAP_API bool gpulap_recording_unwind(gpulap_recording *recording, gpulap_scope scope, gpulap_status *status);
/* Ends the innermost scope. */
GPULAP_API void gpulap_recording_end_scope(gpulap_recording *recording, gpulap_stamp stamp);
GPULAP_API uint32_t gpulap_recording_open_scopes(const gpulap_recording *recording);
/* Work in a user's pass; `site` is NULL if unknown. The pass lists its site as a member, and takes on its code and
 * workgroup size if it has no other. */
GPULAP_API void gpulap_recording_pass_work(gpulap_recording *recording, const gpulap_site *site,
                                           const gpulap_workload *workload);
/* Says that the back end cannot see all work: in each of the user's scopes in the recording, the amounts whose bits are
 * set in `unknown` are unknown, unless the user gives them. Those that a pass cannot hold are zero in it. */
GPULAP_API void gpulap_recording_unseen_work(gpulap_recording *recording, uint64_t unknown);
GPULAP_API void gpulap_recording_tag(gpulap_recording *recording, const gpulap_site *site, gpulap_stamp stamp);
/* For a recording that was, or may have been, submitted behind the back end's back: finishes it, reports `problem` of
 * its first scope, and counts its spans as `misuse`. Its slots may yet be written, so keep it until the queue has
 * finished a later batch. */
GPULAP_API gpulap_status gpulap_recording_miss(gpulap_recording *recording, const char *problem);
/* For one that cannot have run, but may yet: finishes it, and counts its spans as `not_run`. Keep it as above. */
GPULAP_API gpulap_status gpulap_recording_abandon(gpulap_recording *recording);
/* Reports the end of a scope on something that has no recording, unless it is zero or from another session. */
GPULAP_API gpulap_status gpulap_core_stale_scope(gpulap_session *session, gpulap_scope scope);

/* A group is the work between two stamps: one span, named after its members. A group of one is that work itself.
 * Only work and labels may come between its begin and its end, and a group without work leaves no span. */
GPULAP_API void gpulap_recording_begin_group(gpulap_recording *recording, gpulap_stamp stamp, uint32_t flags);
GPULAP_API void gpulap_recording_end_group(gpulap_recording *recording, gpulap_stamp stamp);
/* One dispatch, draw or copy. Outside a group it only adds to the workload of what is around it. */
GPULAP_API void gpulap_recording_work(gpulap_recording *recording, const gpulap_site *site,
                                      const gpulap_workload *workload);

/* The span of a whole batch. Put it in the batch's last part. */
GPULAP_API void gpulap_recording_submit_span(gpulap_recording *recording, const gpulap_site *site, gpulap_stamp begin,
                                             gpulap_stamp end);
/* Two stamps with nothing between them but `stamp_count` - 2 others: a sample of what one stamp costs. */
GPULAP_API void gpulap_recording_probe(gpulap_recording *recording, gpulap_stamp first, gpulap_stamp last,
                                       uint32_t stamp_count);

/* Executes a finished recording here, with its own stamps. */
GPULAP_API void gpulap_recording_include(gpulap_recording *recording, gpulap_recording *inner);
/* Executes a finished recording that has no stamps, between two of this one's. If it holds a single group or pass,
 * that is what they time. Otherwise they time a scope at `site`, around its untimed spans. */
GPULAP_API void gpulap_recording_include_between(gpulap_recording *recording, gpulap_recording *inner,
                                                 const gpulap_site *site, gpulap_stamp begin, gpulap_stamp end);

#ifdef __cplusplus
}
#endif

#endif
