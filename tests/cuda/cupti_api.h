/* The part of CUPTI that the simulated one implements. */
#ifndef GPULAP_TESTS_CUPTI_API_H
#define GPULAP_TESTS_CUPTI_API_H

#include "inject/cuda/cupti_abi.h"

#pragma GCC visibility push(default)
int cuptiGetVersion(uint32_t *version);
int cuptiGetResultString(int result, const char **text);
int cuptiGetCallbackName(uint32_t domain, uint32_t function, const char **name);
int cuptiGetTimestamp(uint64_t *now_ns);
int cuptiSubscribe(void **subscriber, gpulap_cupti_callback *callback, void *user);
int cuptiUnsubscribe(void *subscriber);
int cuptiActivityRegisterTimestampCallback(gpulap_cupti_clock *clock);
int cuptiActivityRegisterCallbacks(gpulap_cupti_request *request, gpulap_cupti_complete *complete);
int cuptiActivityEnable(uint32_t kind);
int cuptiActivityDisable(uint32_t kind);
int cuptiActivityEnableDriverApi(uint32_t function, uint8_t is_enabled);
int cuptiActivityEnableRuntimeApi(uint32_t function, uint8_t is_enabled);
int cuptiActivityFlushAll(uint32_t flags);
int cuptiActivityGetNextRecord(uint8_t *buffer, size_t valid_bytes, void **record);
int cuptiActivityGetNumDroppedRecords(void *context, uint32_t stream, size_t *count);
#pragma GCC visibility pop

#endif
