/* Live results, handed to the host one node at a time. */
#include "backends/javascript/bridge.h"
#include "core/session.h"

#include <stdlib.h>

void gpulap_js_collect(void *user, const gpulap_span *span)
{
    (void)user;
    gpulap_frame_feed_add(&gpulap_js.feed, span);
}

void gpulap_js_publish(void)
{
    const gpulap_session *session = gpulap_js.session;
    if (gpulap_js.feed.collector &&
        gpulap_frame_feed_finish(&gpulap_js.feed, &session->stream, gpulap_core_finished_frames(session))) {
        gpulap_frame_collector_publish(gpulap_js.feed.collector);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than scopes nest */
static void give_nodes(const gpulap_frame_node *node, uint32_t depth)
{
    for (; node; node = node->next_sibling) {
        gpulap_js_host_node(depth, node->name, gpulap_kind_name(node->kind), gpulap_timing_name(node->timing),
                            node->flags, (double)node->start_ns, (double)node->duration_ns, (double)node->self_ns,
                            node->workgroup_size, (uint32_t)node->workload.unknown, node->workload.amounts);
        give_nodes(node->first_child, depth + 1);
    }
}

void gpulap_js_poll(void)
{
    const gpulap_frame_tree *tree = gpulap_frame_collector_take(gpulap_js.feed.collector);
    if (!tree) {
        return;
    }
    static char usual[16384];
    int length = gpulap_frame_format(tree, usual, sizeof usual);
    char *longer = length >= (int)sizeof usual ? malloc((size_t)length + 1) : NULL;
    if (longer) {
        length = gpulap_frame_format(tree, longer, (size_t)length + 1);
    }
    const char *text = longer ? longer : usual;
    gpulap_js_host_tree((double)tree->frame, (double)tree->gpu_busy_ns, (double)tree->requested, (double)tree->timed,
                        (double)tree->omitted, (double)tree->lost, (double)tree->skipped_frames,
                        length < 0 ? NULL : text);
    free(longer);
    give_nodes(tree->first_root, 0);
    gpulap_frame_collector_give_back(gpulap_js.feed.collector, tree);
}

const char *gpulap_js_flag_name(uint32_t bit)
{
    return bit < GPULAP_FLAG_COUNT ? gpulap_flag_name((gpulap_flag)(1U << bit)) : NULL;
}

const char *gpulap_js_amount_name(uint32_t amount)
{
    return amount < GPULAP_AMOUNT_COUNT ? gpulap_amount_name((gpulap_amount)amount) : NULL;
}
