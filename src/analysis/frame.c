/* Files spans under their frames, and moves each frame along: open, finished, waiting, taken, returned, spare. */
#include "analysis/frame_state.h"

#include "capture/array.h"

#include <stdlib.h>

enum {
    DEFAULT_MAX_NODES = 131072,
    DEFAULT_MAX_WAITING_TREES = 64,
    /* The open frames, and the waiting ones, may each hold the nodes of this many full trees. */
    FULL_TREES = 4,
    /* A queue that never finishes holds up every later frame. */
    MAX_OPEN_FRAMES = 256,
    /* Trees are walked by recursion, here and by their users. */
    MAX_HEIGHT = 255
};

typedef struct store_list {
    gpulap_frame_store *first;
    gpulap_frame_store *last;
    uint32_t count;
} store_list;

/* The children that wait for one parent. All zero is none. */
typedef struct waiting_children {
    bool has_child;
    bool is_split; /* some are not in the first one's tree */
    uint32_t latest;
    uint64_t frame;
} waiting_children;

struct gpulap_frame_collector {
    gpulap_frame_collector_desc desc;

    /* The feeding side's own. */
    gpulap_frame_store *open; /* by frame */
    uint32_t open_count;
    uint64_t open_nodes;
    store_list finished;
    gpulap_frame_store *spare;
    gpulap_frame_store *made;
    waiting_children *links;
    uint32_t link_capacity;
    uint64_t finished_frame;
    uint64_t lost;
    gpulap_tree_builder builder;

    /* Under the caller's lock. */
    store_list waiting;
    uint64_t waiting_nodes;
    store_list returned;
};

static void push(store_list *list, gpulap_frame_store *store)
{
    store->next = NULL;
    *(list->first ? &list->last->next : &list->first) = store;
    list->last = store;
    list->count++;
}

static gpulap_frame_store *pop(store_list *list)
{
    gpulap_frame_store *store = list->first;
    if (store) {
        list->first = store->next;
        list->count--;
    }
    return store;
}

gpulap_frame_collector *gpulap_frame_collector_create(const gpulap_frame_collector_desc *desc)
{
    gpulap_frame_collector *collector = calloc(1, sizeof *collector);
    if (collector) {
        collector->desc.max_nodes = desc->max_nodes ? desc->max_nodes : DEFAULT_MAX_NODES;
        collector->desc.max_waiting_trees =
            desc->max_waiting_trees ? desc->max_waiting_trees : DEFAULT_MAX_WAITING_TREES;
    }
    return collector;
}

void gpulap_frame_collector_destroy(gpulap_frame_collector *collector)
{
    if (!collector) {
        return;
    }
    while (collector->made) {
        gpulap_frame_store *store = collector->made;
        collector->made = store->next_made;
        free(store->entries);
        free(store);
    }
    gpulap_tree_builder_free(&collector->builder);
    free(collector->links);
    free(collector);
}

static gpulap_frame_store *empty_store(gpulap_frame_collector *collector, uint64_t frame)
{
    gpulap_frame_store *store = collector->spare;
    if (store) {
        collector->spare = store->next;
    } else if ((store = calloc(1, sizeof *store))) {
        store->next_made = collector->made;
        collector->made = store;
    } else {
        return NULL;
    }
    store->tree = (gpulap_frame_tree){.size = sizeof store->tree, .frame = frame};
    return store;
}

/* NULL if the frame cannot be opened. */
static gpulap_frame_store *open_store(gpulap_frame_collector *collector, uint64_t frame, uint32_t max_open_count)
{
    gpulap_frame_store **place = &collector->open;
    while (*place && (*place)->tree.frame < frame) {
        place = &(*place)->next;
    }
    if (*place && (*place)->tree.frame == frame) {
        return *place;
    }
    gpulap_frame_store *store = collector->open_count < max_open_count ? empty_store(collector, frame) : NULL;
    if (store) {
        store->next = *place;
        *place = store;
        collector->open_count++;
    }
    return store;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static gpulap_frame_node node_of(const gpulap_span *span)
{
    const gpulap_site_info *site = span->path->site;
    bool is_timed = span->timing == GPULAP_TIMED;
    return (gpulap_frame_node){
        .size = sizeof(gpulap_frame_node),
        .kind = site->kind,
        .name = or_empty(site->name),
        .api = or_empty(site->api),
        .queue_name = span->queue ? or_empty(span->queue->name) : "",
        .file = or_empty(site->file),
        .line = site->line,
        .timing = span->timing,
        .flags = span->flags,
        .workgroup_size = {site->workgroup_size[0], site->workgroup_size[1], site->workgroup_size[2]},
        .start_ns = is_timed ? span->start_ns : GPULAP_UNKNOWN_NS,
        .end_ns = is_timed ? span->end_ns : GPULAP_UNKNOWN_NS,
        .duration_ns = is_timed ? span->duration_ns : GPULAP_UNKNOWN_NS,
        .self_ns = GPULAP_UNKNOWN_NS,
        .workload = *span->workload,
    };
}

/* Counts the span in its frame, and returns its entry if there is room for one. */
static gpulap_frame_entry *file_span(gpulap_frame_collector *collector, gpulap_frame_store *store,
                                     const gpulap_span *span)
{
    gpulap_frame_tree *tree = &store->tree;
    uint64_t max_nodes = collector->desc.max_nodes;
    tree->requested++;
    tree->timed += span->timing == GPULAP_TIMED;
    if (tree->node_count == max_nodes || collector->open_nodes == FULL_TREES * max_nodes ||
        !GPULAP_RESERVE(store->entries, store->entry_capacity, (size_t)tree->node_count + 1)) {
        tree->omitted++;
        return NULL;
    }
    collector->open_nodes++;
    gpulap_frame_entry *entry = &store->entries[tree->node_count++];
    *entry =
        (gpulap_frame_entry){.node = node_of(span), .placed = gpulap_span_place(span, NULL), .parent = GPULAP_NO_INDEX};
    return entry;
}

static void adopt(gpulap_frame_store *store, gpulap_frame_entry *parent, const waiting_children *children)
{
    parent->lacks_children = children->is_split;
    for (uint32_t i = children->latest; i != GPULAP_NO_INDEX; i = store->entries[i].next_waiting) {
        gpulap_frame_entry *child = &store->entries[i];
        if (child->height == MAX_HEIGHT) {
            parent->lacks_children = true;
        } else {
            child->parent = (uint32_t)(parent - store->entries);
            parent->height = (uint16_t)gpulap_max(parent->height, child->height + 1);
        }
    }
}

/* `entry` is the latest of `store`, or NULL if the span is in no tree. */
static void await_parent(waiting_children *siblings, uint64_t frame, const gpulap_frame_store *store,
                         gpulap_frame_entry *entry)
{
    if (!siblings->has_child) {
        *siblings = (waiting_children){.has_child = true, .latest = GPULAP_NO_INDEX, .frame = frame};
    }
    if (entry && frame == siblings->frame) {
        entry->next_waiting = siblings->latest;
        siblings->latest = store->tree.node_count - 1;
    } else {
        siblings->is_split = true;
    }
}

void gpulap_frame_collector_add(gpulap_frame_collector *collector, const gpulap_span *span)
{
    waiting_children children = {0};
    if (span->link < collector->link_capacity) {
        children = collector->links[span->link];
        collector->links[span->link] = (waiting_children){0};
    }
    uint64_t frame = children.has_child ? children.frame : span->frame;
    bool is_late = frame <= collector->finished_frame;
    if (is_late) {
        frame = collector->finished_frame + 1;
        children.is_split = true;
        children.latest = GPULAP_NO_INDEX;
    }
    bool has_link = GPULAP_RESERVE(collector->links, collector->link_capacity, (size_t)span->parent_link + 1);
    gpulap_frame_store *store = has_link ? open_store(collector, frame, MAX_OPEN_FRAMES) : NULL;
    gpulap_frame_entry *entry = store ? file_span(collector, store, span) : NULL;
    collector->lost += !store;
    if (entry) {
        entry->is_late = is_late;
    }
    if (entry && children.has_child) {
        adopt(store, entry, &children);
    }
    if (span->parent_link && has_link) {
        await_parent(&collector->links[span->parent_link], frame, store, entry);
    }
}

void gpulap_frame_collector_lose(gpulap_frame_collector *collector, uint64_t span_count)
{
    collector->lost += span_count;
}

void gpulap_frame_collector_finish(gpulap_frame_collector *collector, uint64_t frame)
{
    if (frame <= collector->finished_frame) {
        return;
    }
    open_store(collector, frame, UINT32_MAX);
    collector->finished_frame = frame;
    while (collector->open && collector->open->tree.frame <= frame) {
        gpulap_frame_store *store = collector->open;
        collector->open = store->next;
        collector->open_count--;
        collector->open_nodes -= store->tree.node_count;
        store->tree.lost = collector->lost;
        collector->lost = 0;
        gpulap_tree_build(&collector->builder, store);
        push(&collector->finished, store);
    }
}

static gpulap_frame_store *pop_waiting(gpulap_frame_collector *collector)
{
    gpulap_frame_store *store = pop(&collector->waiting);
    collector->waiting_nodes -= store ? store->tree.node_count : 0;
    return store;
}

static bool too_much_waits(const gpulap_frame_collector *collector)
{
    return collector->waiting.count > collector->desc.max_waiting_trees ||
           collector->waiting_nodes > FULL_TREES * (uint64_t)collector->desc.max_nodes;
}

void gpulap_frame_collector_publish(gpulap_frame_collector *collector)
{
    for (gpulap_frame_store *store; (store = pop(&collector->finished));) {
        collector->waiting_nodes += store->tree.node_count;
        push(&collector->waiting, store);
    }
    while (collector->waiting.first && collector->waiting.first->next && too_much_waits(collector)) {
        gpulap_frame_store *dropped = pop_waiting(collector);
        dropped->next->tree.skipped_frames = dropped->tree.skipped_frames + 1;
        dropped->next->tree.lost += dropped->tree.lost;
        push(&collector->returned, dropped);
    }
    for (gpulap_frame_store *store; (store = pop(&collector->returned));) {
        store->next = collector->spare;
        collector->spare = store;
    }
}

const gpulap_frame_tree *gpulap_frame_collector_take(gpulap_frame_collector *collector)
{
    gpulap_frame_store *store = pop_waiting(collector);
    return store ? &store->tree : NULL;
}

void gpulap_frame_collector_give_back(gpulap_frame_collector *collector, const gpulap_frame_tree *tree)
{
    if (tree) {
        push(&collector->returned, (gpulap_frame_store *)tree);
    }
}
