/* Makes a finished frame's spans into a tree, and applies to each node the rules that a report applies to rows. */
#include "analysis/frame_state.h"

#include "analysis/keys.h"
#include "capture/array.h"
#include "capture/ticks.h"

#include <stdlib.h>

#define BUSY_STRETCHES 65536

typedef gpulap_frame_entry entry;

typedef struct gpulap_tree_queue {
    const gpulap_queue_info *info; /* NULL unless it has a span in this tree */
    uint32_t device;               /* the queue whose `device_busy_ns` it adds to */
    bool was_busy;
    gpulap_cover busy_ticks;
    gpulap_cover batch;
    gpulap_cover device_busy_ns;
    gpulap_siblings roots;
    gpulap_siblings submits;
} tree_queue;

/* Nodes are const only to their readers. */
static entry *entry_of(const gpulap_frame_node *node)
{
    return (entry *)node;
}

static void link_nodes(gpulap_frame_store *store)
{
    for (uint32_t i = store->tree.node_count; i-- > 0;) {
        entry *item = &store->entries[i];
        const gpulap_frame_node **first =
            item->parent == GPULAP_NO_INDEX ? &store->tree.first_root : &store->entries[item->parent].node.first_child;
        item->node.next_sibling = *first;
        *first = &item->node;
        item->placed.found_flags = &item->node.flags;
    }
}

/* Sorts `count` nodes from `*rest` on, and moves `*rest` past them. Not qsort, which may allocate. */
static const gpulap_frame_node *merge_sort(const gpulap_frame_node **rest, uint32_t count)
{
    const gpulap_frame_node *first = *rest;
    if (count == 1) {
        *rest = first->next_sibling;
        entry_of(first)->node.next_sibling = NULL;
        return first;
    }
    const gpulap_frame_node *left = merge_sort(rest, count / 2);
    const gpulap_frame_node *right = merge_sort(rest, count - count / 2);
    const gpulap_frame_node **end = &first;
    while (left && right) {
        const gpulap_frame_node **earlier = entry_of(right)->order_ns < entry_of(left)->order_ns ? &right : &left;
        *end = *earlier;
        end = &entry_of(*earlier)->node.next_sibling;
        *earlier = *end;
    }
    *end = left ? left : right;
    return first;
}

static const gpulap_frame_node *sort_siblings(const gpulap_frame_node *first)
{
    uint32_t count = 0;
    bool is_sorted = true;
    int64_t previous_ns = INT64_MIN;
    for (const gpulap_frame_node *node = first; node; node = node->next_sibling, count++) {
        int64_t order_ns = node->timing == GPULAP_TIMED ? node->start_ns : previous_ns;
        is_sorted &= order_ns >= previous_ns;
        entry_of(node)->order_ns = previous_ns = order_ns;
    }
    return is_sorted ? first : merge_sort(&first, count);
}

/* The children of a node that is not counted stand in for it. */
static void gather_children(gpulap_tree_builder *builder, const gpulap_frame_node *parent)
{
    for (const gpulap_frame_node *child = parent->first_child; child; child = child->next_sibling) {
        builder->family.has_untimed_child |= gpulap_hides_time(child->timing) && child->kind != GPULAP_KIND_TAG;
        if (entry_of(child)->placed.is_counted) {
            builder->lacks_memory |= !gpulap_family_add(&builder->family, &entry_of(child)->placed);
        } else {
            gather_children(builder, child);
        }
    }
}

static void flag_children_outside(const gpulap_frame_node *holder, const gpulap_placed_span *parent)
{
    for (const gpulap_frame_node *child = holder->first_child; child; child = child->next_sibling) {
        if (entry_of(child)->placed.is_counted) {
            gpulap_flag_if_outside(&entry_of(child)->placed, parent);
        } else {
            flag_children_outside(child, parent);
        }
    }
}

static void judge_children(gpulap_tree_builder *builder, entry *parent)
{
    parent->node.first_child = sort_siblings(parent->node.first_child);
    gpulap_family_clear(&builder->family);
    gather_children(builder, &parent->node);
    if (parent->placed.is_counted && gpulap_family_judge(&builder->family, &parent->placed)) {
        flag_children_outside(&parent->node, &parent->placed);
    }
}

static void empty_cover(gpulap_cover *cover)
{
    cover->limit = BUSY_STRETCHES;
    gpulap_cover_clear(cover);
}

static tree_queue *queue_of(gpulap_tree_builder *builder, const gpulap_queue_info *info)
{
    if (!GPULAP_RESERVE(builder->queues, builder->queue_capacity, (size_t)info->index + 1)) {
        builder->lacks_memory = true;
        return NULL;
    }
    tree_queue *queue = &builder->queues[info->index];
    if (queue->info) {
        return queue;
    }
    queue->device = info->index;
    for (uint32_t i = 0; i < builder->queue_capacity; i++) {
        if (builder->queues[i].info && gpulap_is_same_device(builder->queues[i].info->device, info->device)) {
            queue->device = builder->queues[i].device;
        }
    }
    queue->info = info;
    queue->was_busy = false;
    queue->roots.count = queue->submits.count = 0;
    empty_cover(&queue->busy_ticks);
    empty_cover(&queue->batch);
    empty_cover(&queue->device_busy_ns);
    return queue;
}

static void add_busy_time(gpulap_tree_builder *builder, entry *item)
{
    gpulap_placed_span *placed = &item->placed;
    tree_queue *queue = placed->queue ? queue_of(builder, placed->queue) : NULL;
    if (queue && placed->is_counted && !item->is_late && gpulap_is_busy_time(placed)) {
        gpulap_interval host_ns = gpulap_host_interval(item->node.start_ns, item->node.end_ns);
        queue->was_busy = true;
        builder->lacks_memory |= !gpulap_batch_add(&queue->batch, placed) ||
                                 !gpulap_cover_add(&queue->busy_ticks, placed->ticks) ||
                                 !gpulap_cover_add(&builder->queues[queue->device].device_busy_ns, host_ns);
    }
    if (queue && placed->kind == GPULAP_KIND_SUBMIT) {
        gpulap_cover_clear(&queue->batch);
    }
}

static void judge_node(gpulap_tree_builder *builder, entry *item)
{
    gpulap_placed_span *placed = &item->placed;
    gpulap_frame_node *node = &item->node;
    placed->is_counted &= !gpulap_clock_is_wrong(placed->queue);
    if (node->first_child) {
        judge_children(builder, item);
    }
    add_busy_time(builder, item);
    if (!placed->is_counted) {
        node->flags |= node->timing == GPULAP_TIMED ? GPULAP_FLAG_IMPLAUSIBLE : 0;
        return;
    }
    double period_ns = placed->queue->period_ns;
    if (gpulap_is_below_resolution(node->kind, node->duration_ns,
                                   (double)placed->queue->resolution_ticks * period_ns)) {
        node->flags |= GPULAP_FLAG_BELOW_RESOLUTION;
    }
    if (placed->self_ticks >= 0 && !placed->has_untimed_child && !item->lacks_children && !builder->lacks_memory) {
        node->self_ns = gpulap_ticks_to_ns(placed->self_ticks, period_ns);
    }
}

static void judge_roots(gpulap_tree_builder *builder, gpulap_frame_tree *tree)
{
    tree->first_root = sort_siblings(tree->first_root);
    for (const gpulap_frame_node *root = tree->first_root; root; root = root->next_sibling) {
        const gpulap_placed_span *placed = &entry_of(root)->placed;
        tree_queue *queue = placed->is_counted && !entry_of(root)->is_late ? queue_of(builder, placed->queue) : NULL;
        if (queue) {
            gpulap_roots_add(&queue->roots, &queue->submits, placed);
        }
    }
}

static void add_device_time(const gpulap_tree_builder *builder, uint32_t device, int64_t *busy_ns)
{
    int64_t busiest_ns = GPULAP_UNKNOWN_NS;
    int64_t sum_ns = 0;
    for (uint32_t i = 0; i < builder->queue_capacity; i++) {
        const tree_queue *queue = &builder->queues[i];
        if (queue->info && queue->device == device && queue->was_busy) {
            int64_t queue_ns = gpulap_ticks_to_ns(queue->busy_ticks.total, queue->info->period_ns);
            busiest_ns = gpulap_max(busiest_ns, queue_ns);
            gpulap_add_time(&sum_ns, queue_ns);
        }
    }
    if (busiest_ns >= 0) {
        gpulap_add_time(busy_ns, gpulap_bound_union(builder->queues[device].device_busy_ns.total, busiest_ns, sum_ns));
    }
}

void gpulap_tree_build(gpulap_tree_builder *builder, gpulap_frame_store *store)
{
    gpulap_frame_tree *tree = &store->tree;
    builder->lacks_memory = false;
    for (uint32_t i = 0; i < builder->queue_capacity; i++) {
        builder->queues[i].info = NULL;
    }
    link_nodes(store);
    for (uint32_t i = 0; i < tree->node_count; i++) {
        judge_node(builder, &store->entries[i]);
    }
    judge_roots(builder, tree);
    tree->gpu_busy_ns = GPULAP_UNKNOWN_NS;
    for (uint32_t i = 0; i < builder->queue_capacity && !tree->omitted && !builder->lacks_memory; i++) {
        if (builder->queues[i].info && builder->queues[i].device == i) {
            add_device_time(builder, i, &tree->gpu_busy_ns);
        }
    }
}

void gpulap_tree_builder_free(gpulap_tree_builder *builder)
{
    for (uint32_t i = 0; i < builder->queue_capacity; i++) {
        gpulap_cover_free(&builder->queues[i].busy_ticks);
        gpulap_cover_free(&builder->queues[i].batch);
        gpulap_cover_free(&builder->queues[i].device_busy_ns);
    }
    free(builder->queues);
    gpulap_cover_free(&builder->family.cover);
}
