#include "api.h"
#include "cuda/programs/kit.h"

#include <gpulap/cuda.h>

static cuda_kit kit;
static gpulap_cuda *recorder;

void api_open(gpulap_session *session)
{
    kit = kit_open();
    recorder = NULL;
    if (session) {
        gpulap_cuda_create(&GPULAP_CUDA_DESC(.session = session), &recorder);
    }
}

void api_work(uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        gpulap_scope scope = gpulap_cuda_begin(recorder, kit.streams[0], "work");
        kit_spin(&kit, kit.streams[0], 1000);
        gpulap_cuda_end(recorder, kit.streams[0], scope);
    }
    KIT_CHECK(cuCtxSynchronize());
}

void api_vary(void)
{
    uint32_t word = 0;
    KIT_CHECK(cuMemsetD8_v2(kit.memory, 0, sizeof word));
    kit_count(&kit, kit.streams[1]);
    gpulap_cuda_tag(recorder, kit.streams[1], "tag");
    KIT_CHECK(cuMemcpyDtoH_v2(&word, kit.memory, sizeof word));
    kit_check(word != 1, "the count");
}

void api_close(void)
{
    gpulap_cuda_destroy(recorder);
    KIT_CHECK(cuCtxDestroy_v2(kit.context));
}

void api_unload(void)
{
}
