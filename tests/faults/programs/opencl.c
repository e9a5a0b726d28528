#include "api.h"
#include "opencl_kit.h"

#include <gpulap/opencl.h>

static clkit kit;
static cl_command_queue queue;
static cl_mem buffer;
static gpulap_cl *recorder;

void api_open(gpulap_session *session)
{
    kit = clkit_open();
    queue = clkit_queue(&kit, session ? CL_QUEUE_PROFILING_ENABLE : 0);
    buffer = clkit_buffer(&kit, 256);
    recorder = NULL;
    if (session) {
        gpulap_cl_create(&GPULAP_CL_DESC(.device = kit.device, .session = session), &recorder);
    }
}

static void expect_word(cl_uint expected)
{
    cl_uint word = 0;
    CLKIT_CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL));
    clkit_check(word != expected, "the result");
}

void api_work(uint32_t count)
{
    for (cl_uint i = 1; i <= count; i++) {
        gpulap_scope scope = gpulap_cl_begin(recorder, queue, "work");
        CLKIT_CHECK(clEnqueueFillBuffer(queue, buffer, &i, sizeof i, 0, sizeof i, 0, NULL, NULL));
        gpulap_cl_end(recorder, queue, scope);
    }
    expect_word(count);
}

void api_vary(void)
{
    cl_kernel kernel =
        clkit_kernel(&kit, "kernel void mark(global uint *words) { words[0] = 42; }", NULL, "mark", &buffer, 1);
    cl_event event;
    CLKIT_CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &event));
    gpulap_cl_tag(recorder, queue, "tag");
    CLKIT_CHECK(clWaitForEvents(1, &event));
    expect_word(42);
    CLKIT_CHECK(clReleaseEvent(event));
    CLKIT_CHECK(clReleaseKernel(kernel));
}

void api_close(void)
{
    CLKIT_CHECK(clFinish(queue));
    gpulap_cl_destroy(recorder);
    CLKIT_CHECK(clReleaseMemObject(buffer));
    CLKIT_CHECK(clReleaseCommandQueue(queue));
    clkit_close(&kit);
}

void api_unload(void)
{
}
