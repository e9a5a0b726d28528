/* The WebAssembly module of the JavaScript recorder, whose other half is web/recorder/src/core.ts. Each session has an
 * instance to itself, which is dropped whole, so nothing that lasts as long as the session is ever freed. Times are
 * milliseconds, as from performance.now(). Strings are borrowed for the call. */
#ifndef GPULAP_JAVASCRIPT_BRIDGE_H
#define GPULAP_JAVASCRIPT_BRIDGE_H

#include "analysis/frame_feed.h"
#include "backends/webgpu/identity.h"

#ifdef __wasm__
#define EXPORT(name) __attribute__((export_name(#name)))
#define IMPORT(name) __attribute__((import_module("host"), import_name(#name)))
#else
#define EXPORT(name)
#define IMPORT(name)
#endif

/* The core deals in pairs of slots, one to a page, and TypeScript packs those into query sets. So passes lie side by
 * side whichever encoders they are on, and one resolve reads them all. */
enum {
    GPULAP_JS_PAIR_SLOTS = 2
};

typedef struct gpulap_js_state {
    gpulap_session *session;
    gpulap_device *device;
    gpulap_queue *queue;
    bool has_timestamps;
    uint32_t pair_count;
    uint64_t *ticks; /* for each slot, what was last read from it */
    gpulap_frame_feed feed;
} gpulap_js_state;

extern gpulap_js_state gpulap_js;

static inline int64_t gpulap_js_ns(double time_ms)
{
    return (int64_t)(time_ms * 1e6);
}

/* session.c */
EXPORT(allocate) void *gpulap_js_allocate(size_t size_bytes);
EXPORT(release) void gpulap_js_release(void *memory);
/* The flag of each option of a window in turn, then NULL. */
EXPORT(ruleName) const char *gpulap_js_rule_name(uint32_t index);
/* These three return NULL, or else what the value must be, or what is wrong. */
EXPORT(setRule) const char *gpulap_js_set_rule(uint32_t index, const char *text);
EXPORT(start)
const char *gpulap_js_start(const char *program, const char *frame_mark, double frame_limit, bool is_live,
                            double stream_id, double now_ms);
EXPORT(addDevice)
const char *gpulap_js_add_device(const char *name, const char *driver, bool is_software, uint32_t subgroup_size,
                                 uint32_t max_invocations, bool has_timestamps, uint32_t max_slots);
EXPORT(isRecording) bool gpulap_js_is_recording(void);
EXPORT(currentFrame) double gpulap_js_current_frame(void);
EXPORT(frame) void gpulap_js_frame(double now_ms);
EXPORT(mark) void gpulap_js_mark(const gpulap_site *site, double now_ms);
EXPORT(note) void gpulap_js_note(const char *id, const char *message);
EXPORT(pause) void gpulap_js_pause(bool is_paused, double now_ms);
/* Closes a window whose duration has passed, although no work comes. Returns whether one is still running out. */
EXPORT(expireWindow) bool gpulap_js_expire_window(double now_ms);
/* Returns whether any batch is still in flight. */
EXPORT(pump) bool gpulap_js_pump(double now_ms);
EXPORT(save) void gpulap_js_save(double now_ms);
EXPORT(stop) void gpulap_js_stop(void);
EXPORT(end) void gpulap_js_end(double now_ms);
IMPORT(write) void gpulap_js_host_write(const void *bytes, size_t size_bytes);
IMPORT(error) void gpulap_js_host_error(const char *message);

/* commands.c */

/* A user's scope. The caller releases it after its end. */
typedef struct gpulap_js_scope {
    gpulap_parent parent;
} gpulap_js_scope;

/* An empty name gives a pass the name of its kind. */
EXPORT(site) const gpulap_site *gpulap_js_site(gpulap_kind kind, const char *name);
EXPORT(beginScope)
gpulap_js_scope *gpulap_js_begin_scope(const gpulap_site *site, const gpulap_js_scope *outer, double bytes,
                                       double items, double flops, double now_ms);
EXPORT(endScope) void gpulap_js_end_scope(const gpulap_js_scope *scope);
/* NULL without memory, which is counted. */
EXPORT(createRecording) gpulap_recording *gpulap_js_create_recording(void);
/* Whether the passes of an encoder that begins now get timestamps, or why not. */
EXPORT(chooseTiming) gpulap_timing gpulap_js_choose_timing(double now_ms);
EXPORT(beginGroup)
void gpulap_js_begin_group(gpulap_recording *recording, const gpulap_site *site, const gpulap_js_scope *scope,
                           double bytes, double items, double flops);
EXPORT(endGroup) void gpulap_js_end_group(gpulap_recording *recording);
/* Returns the pair that the next pass must write, or else minus the reason why there is none. */
EXPORT(takePair) int32_t gpulap_js_take_pair(gpulap_recording *recording);
/* With GPULAP_TIMED, the pass has the pair that was taken last. */
EXPORT(beginPass)
void gpulap_js_begin_pass(gpulap_recording *recording, const gpulap_site *site, const gpulap_js_scope *scope,
                          gpulap_timing timing);
EXPORT(endPass) void gpulap_js_end_pass(gpulap_recording *recording, gpulap_timing timing);
EXPORT(beginLabel) void gpulap_js_begin_label(gpulap_recording *recording, const gpulap_site *site);
EXPORT(endLabel) void gpulap_js_end_label(gpulap_recording *recording);
EXPORT(marker) void gpulap_js_marker(gpulap_recording *recording, const gpulap_site *site);
/* In these two, a negative amount says that the size of the work is unknown. */
EXPORT(dispatch)
void gpulap_js_dispatch(gpulap_recording *recording, const gpulap_site *pipeline, double x, double y, double z);
EXPORT(draws)
void gpulap_js_draws(gpulap_recording *recording, const gpulap_site *pipeline, uint32_t count, double vertices,
                     double instances);
/* In a pass of this kind, or with GPULAP_KIND_SCOPE between passes. */
EXPORT(unseenWork) void gpulap_js_unseen_work(gpulap_recording *recording, gpulap_kind kind);
/* Releases one that was never submitted. */
EXPORT(discard) void gpulap_js_discard(gpulap_recording *recording);

/* flights.c */
typedef struct gpulap_js_flight gpulap_js_flight;

EXPORT(ticks) uint64_t *gpulap_js_ticks(void);
/* Takes the recording over, for the next submit. */
EXPORT(addPart) void gpulap_js_add_part(gpulap_recording *recording);
/* Returns NULL if there are no ticks to wait for. */
EXPORT(submit) gpulap_js_flight *gpulap_js_submit(double submit_ms);
/* With GPULAP_TIMED, its slots are in `ticks`. The next pump frees it, if all before it have landed. */
EXPORT(land) void gpulap_js_land(gpulap_js_flight *flight, gpulap_timing timing, double seen_ms);
/* 0 until it is known. */
EXPORT(resolutionNs) double gpulap_js_resolution_ns(void);
gpulap_status gpulap_js_open_queue(void);
void gpulap_js_note_resolution(void);

/* pipelines.c */
EXPORT(parseShader) gpulap_wgsl *gpulap_js_parse_shader(const char *code);
/* For each stage, add its constants and then the stage. The key must last until then. A NULL shader is unknown. */
EXPORT(addConstant) void gpulap_js_add_constant(const char *key, double value);
EXPORT(addStage) void gpulap_js_add_stage(gpulap_kind kind, const gpulap_wgsl *shader, const char *entry_point);
EXPORT(endPipeline) const gpulap_site *gpulap_js_end_pipeline(const char *label, const char *module_label);
EXPORT(unknownPipeline) const gpulap_site *gpulap_js_unknown_pipeline(gpulap_kind kind);

/* live.c */
void gpulap_js_collect(void *user, const gpulap_span *span);
void gpulap_js_publish(void);
/* Gives the host the oldest finished frame, if there is one: the tree, then its nodes, parents first. */
EXPORT(poll) void gpulap_js_poll(void);
/* Each is NULL past the last. */
EXPORT(flagName) const char *gpulap_js_flag_name(uint32_t bit);
EXPORT(amountName) const char *gpulap_js_amount_name(uint32_t amount);
IMPORT(tree)
void gpulap_js_host_tree(double frame, double busy_ns, double requested, double timed, double omitted, double lost,
                         double skipped_frames, const char *text);
IMPORT(node)
void gpulap_js_host_node(uint32_t depth, const char *name, const char *kind, const char *timing, uint32_t flags,
                         double start_ns, double duration_ns, double self_ns, const uint32_t *workgroup_size,
                         uint32_t unknown_amounts, const uint64_t *amounts);

#endif
