/* Vulkan drivers whose timestamps need care, under the Vulkan and WebGPU back ends alike. The table is in this folder
 * because the folder is installed as source, and must be whole. */
#ifndef GPULAP_WEBGPU_QUIRKS_H
#define GPULAP_WEBGPU_QUIRKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GPULAP_VENDOR_MESA 0x10005

typedef struct gpulap_quirks {
    bool needs_barrier_after_stamp;
    bool has_wrong_stamps_in_passes;
    bool waits_in_host_reads;
} gpulap_quirks;

static inline gpulap_quirks gpulap_quirks_of(uint32_t vendor_id, bool is_software, uint32_t major_version)
{
    static const struct {
        uint32_t vendor_id;
        bool is_software; /* Mesa's vendor id is also that of its driver for Apple's GPUs */
        uint32_t fixed_in_major_version;
        gpulap_quirks quirks;
    } table[] = {
        /* lavapipe; seen in Mesa 22.3 and not in 26. Once the queue has run a render pass, a stamp is written only when
         * the rasteriser next flushes, so each dispatch gets the time of the one after it. A barrier forces the flush.
         * None is allowed inside a pass, where draws read far too short. */
        {GPULAP_VENDOR_MESA,
         true,
         26,
         {.needs_barrier_after_stamp = true, .has_wrong_stamps_in_passes = true, .waits_in_host_reads = true}},
        /* Any lavapipe. Mesa 26 still writes the stamp after a render pass late, so that the pass gets the time of the
         * next dispatch. vkGetQueryPoolResults waits for the whole device to go idle, even without the WAIT flag. */
        {GPULAP_VENDOR_MESA, true, UINT32_MAX, {.needs_barrier_after_stamp = true, .waits_in_host_reads = true}},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        if (vendor_id == table[i].vendor_id && is_software == table[i].is_software &&
            major_version < table[i].fixed_in_major_version) {
            return table[i].quirks;
        }
    }
    return (gpulap_quirks){0};
}

#endif
