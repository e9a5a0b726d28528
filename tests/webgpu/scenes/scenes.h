/* A WebGPU program that uses the library, for the tests to run: `webgpu-scenes SCENE CAPTURE [WORD]...`.
 * It prints each error that gpulap reports, and exits with status 1 on any error of WebGPU's. */
#ifndef GPULAP_TESTS_WEBGPU_SCENES_H
#define GPULAP_TESTS_WEBGPU_SCENES_H

#include "webgpu_kit.h"

#include <gpulap/webgpu.h>

typedef struct stage {
    kit_gpu gpu;
    const char *path;
    gpulap_session *session;
    gpulap_wgpu *recorder;
    uint32_t unit_workgroups; /* a dispatch that takes a millisecond or so */
    WGPUShaderModule module;
    WGPUComputePipeline spin;
    WGPUBuffer values;
    WGPUBindGroup group;
    WGPURenderPipeline triangle;
    WGPUTextureView target;
} stage;

/* Whether the word was given on the command line. */
bool scene_has(const char *word);
/* Starts the stage's session, with `path` and the error callback filled in, and attaches the recorder. */
void scene_start(stage *on, gpulap_session_desc desc);
/* Prints "WHAT: STATUS". */
void scene_print_status(const char *what, gpulap_status status);

WGPUCommandEncoder scene_encoder(const stage *on);
/* With the spinning pipeline set. */
WGPUComputePassEncoder scene_begin_compute(const stage *on, WGPUCommandEncoder encoder, const gpulap_scope_desc *desc);
gpulap_status scene_end_compute(const stage *on, WGPUComputePassEncoder pass);
/* A pass of one dispatch. */
void scene_compute(const stage *on, WGPUCommandEncoder encoder, const char *name, uint32_t workgroups);
WGPURenderPassEncoder scene_begin_render(const stage *on, WGPUCommandEncoder encoder, const char *label);
void scene_end_render(const stage *on, WGPURenderPassEncoder pass);
/* Finishes, submits and releases. */
void scene_submit(const stage *on, WGPUCommandEncoder encoder);
/* A whole frame of one small pass. */
gpulap_status scene_frame(const stage *on, const char *name);

/* What the driver is made to get wrong, in faults.c */
typedef struct scene_faults {
    bool drops_pass_stamps; /* as Metal does for an empty pass */
    bool drops_submits;     /* as WebGPU does when a command buffer is invalid */
    bool fails_query_sets;
    bool fails_maps;       /* as on a lost device */
    int open_debug_groups; /* on encoders, counted if `counts_debug_groups` */
    int pushed_debug_groups;
    bool counts_debug_groups;
    int submits; /* counted, like the next two, if `counts_submits` */
    int maps;
    int stamped_passes;
    bool counts_submits;
} scene_faults;
extern scene_faults scene_fault;

typedef struct scene {
    const char *name;
    void (*play)(stage *on);
    bool starts_its_session;
} scene;

/* Each list ends with a NULL name. */
extern const scene timing_scenes[];
extern const scene loss_scenes[];
extern const scene session_scenes[];

#endif
