// A stand-in for libcupti.so.13. As the real one does, it has one subscriber and one pair of buffer callbacks, makes
// a command's record during its call, and gives a buffer back only when all records in it and before it are complete.
// It aborts, where the real one may crash, if a kind of record is switched during a call that submits.
// Switching fills' records off also stops those of copies. A graph that is launched with kernels' records off writes its
// times over those of its last launch, if that has yet to be flushed. The kernels of a loop in a graph have no
// correlation id, and if the graph was instantiated with kernels' records off, one record stands for all turns.
//
// STAND_IN_VERSION   what cuptiGetVersion says
// STAND_IN_REFUSE    the error that cuptiSubscribe gives
// STAND_IN_UNTIMED   the error that cuptiActivityEnable gives
// STAND_IN_ONLY_KIND the one kind for which it does so
// STAND_IN_ERROR_NS  how far the device's times are off
// STAND_IN_CLOCK     the id of the kernel's clock that records are on
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "stand_in.h"

#define DOMAINS 8
#define IDS 1024

struct buffer {
    uint8_t *start;
    size_t bytes, used, records, most_records;
    uint64_t complete_at;
    struct buffer *next;
};

static CUpti_CallbackFunc callback;
static void *user_data;
static char wanted[DOMAINS][IDS], enabled[CUPTI_ACTIVITY_KIND_COUNT], counts_migrations;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static CUpti_TimestampCallbackFunc other_clock;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct buffer *oldest, *current;
static _Atomic int submitting;
static _Thread_local int is_in_a_graph, nodes_in_call;
static int has_loops, folds_loops;
// The last kernel of the last graph that has records, and its buffer.
static struct record_fields last_node;
static struct buffer *last_nodes_buffer;

static long setting(const char *name, long otherwise) { return getenv(name) ? atol(getenv(name)) : otherwise; }

static size_t size_of(const CUpti_Activity *record) {
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: return sizeof(CUpti_ActivityKernel10);
    case CUPTI_ACTIVITY_KIND_MEMCPY: return sizeof(CUpti_ActivityMemcpy6);
    case CUPTI_ACTIVITY_KIND_MEMSET: return sizeof(CUpti_ActivityMemset4);
    default: return sizeof(CUpti_ActivityUnifiedMemoryCounter3);
    }
}

static void call_back(CUpti_CallbackId id, CUpti_CallbackData *data) {
    if (stand_in_signal_at) pthread_mutex_lock(&mutex), stand_in_reach("callback"), pthread_mutex_unlock(&mutex);
    int submits = !!strstr(data->functionName, "Launch") || !!strstr(data->functionName, "Memcpy") || !!strstr(data->functionName, "Memset");
    if (data->callbackSite == CUPTI_API_EXIT) submitting -= submits;
    if (callback && wanted[CUPTI_CB_DOMAIN_DRIVER_API][id]) callback(user_data, CUPTI_CB_DOMAIN_DRIVER_API, id, data);
    if (data->callbackSite == CUPTI_API_ENTER) submitting += submits;
    is_in_a_graph = !!strstr(data->functionName, "GraphLaunch"), nodes_in_call = 0;
    has_loops |= id == CUPTI_DRIVER_TRACE_CBID_cuGraphConditionalHandleCreate;
    if (id == CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags && data->callbackSite == CUPTI_API_ENTER)
        folds_loops = has_loops && !enabled[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL];
}

static void set_kind(CUpti_ActivityKind kind, char on) {
    if (submitting && enabled[kind] != on && kind != CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) abort();
    if (kind == CUPTI_ACTIVITY_KIND_MEMSET && enabled[kind] && !on) enabled[CUPTI_ACTIVITY_KIND_MEMCPY] = 0;
    enabled[kind] = on;
}

static void add_record(const void *record, size_t bytes) {
    if (bytes != size_of(record)) abort();
    pthread_mutex_lock(&mutex);
    stand_in_reach("record");
    stand_in_dear_commands += memchr(enabled, 1, sizeof enabled) != NULL;
    int is_node = is_in_a_graph && ((CUpti_Activity *)record)->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    int is_folded = is_node && folds_loops && nodes_in_call++;
    if (request && !is_folded && enabled[((CUpti_Activity *)record)->kind]) {
        if (!current || current->used + bytes > current->bytes || current->records == (current->most_records ?: -1ul)) {
            struct buffer **last = current ? &current->next : &oldest;
            while (*last) last = &(*last)->next;
            current = *last = calloc(1, sizeof *current);
            request(&current->start, &current->bytes, &current->most_records);
        }
        struct record_fields fields = stand_in_fields(memcpy(current->start + current->used, record, bytes));
        if (*fields.end > current->complete_at) current->complete_at = *fields.end;
        if (is_node && has_loops) *fields.correlation = 0;
        if (is_node) last_node = fields, last_nodes_buffer = current;
        current->used += bytes, current->records++;
    } else if (is_node && !is_folded && last_nodes_buffer) {
        struct record_fields fields = stand_in_fields((void *)record);
        *last_node.start = *fields.start, *last_node.end = *fields.end;
    }
    pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void attach(void) {
    static const struct tracer tracer = {call_back, add_record};
    stand_in_tracer = &tracer;
}
__attribute__((destructor)) static void detach(void) { stand_in_tracer = NULL; }

// A time of CLOCK_MONOTONIC on the clock of records. A guest's clock is that one, at STAND_IN_TICKS_PER_NS.
static uint64_t stamp_of(uint64_t time) {
    static int64_t real_lead;
    for (uint64_t tightest = -1, tries = real_lead ? 0 : 20; tries--;) {
        struct timespec real;
        uint64_t before = stand_in_now(), width = (clock_gettime(setting("STAND_IN_CLOCK", CLOCK_REALTIME), &real), stand_in_now() - before);
        if (width < tightest) tightest = width, real_lead = real.tv_sec * 1000000000ll + real.tv_nsec - before - width / 2;
    }
    time += setting("STAND_IN_ERROR_NS", 0);
    return other_clock ? time * STAND_IN_TICKS_PER_NS : time + real_lead;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
    struct buffer *ready = NULL, **last = &ready;
    uint64_t now = stand_in_now();
    if (!request) return CUPTI_ERROR_INVALID_OPERATION;
    pthread_mutex_lock(&mutex);
    while (oldest && (stand_in_end(oldest->complete_at) <= now || flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)) {
        if (oldest == current) current = NULL;
        if (oldest == last_nodes_buffer) last_nodes_buffer = NULL;
        *last = oldest, last = &oldest->next, oldest = oldest->next, *last = NULL;
    }
    pthread_mutex_unlock(&mutex);
    for (struct buffer *buffer; (buffer = ready); ready = buffer->next, free(buffer)) {
        for (size_t at = 0; at < buffer->used; at += size_of((void *)buffer->start + at)) {
            struct record_fields fields = stand_in_fields(buffer->start + at);
            *fields.end = stand_in_end(*fields.end);
            int has_ended = *fields.end <= now;
            *fields.start = has_ended ? stamp_of(*fields.start) : 0;
            *fields.end = has_ended ? stamp_of(*fields.end) : 0;
        }
        complete(NULL, 0, buffer->start, buffer->bytes, buffer->used);
    }
    stand_in_flushes++;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **record) {
    uint8_t *next = *record ? (uint8_t *)*record + size_of(*record) : buffer;
    if (next >= buffer + used) return CUPTI_ERROR_MAX_LIMIT_REACHED;
    return *record = (CUpti_Activity *)next, CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc function, void *data) {
    CUptiResult refusal = setting("STAND_IN_REFUSE", callback ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED : 0);
    if (!refusal) *handle = (CUpti_SubscriberHandle)&callback, callback = function, user_data = data;
    return refusal;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle) {
    return callback = NULL, memset(wanted, 0, sizeof wanted), CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize(void) { return request = NULL, memset(enabled, 0, sizeof enabled), cuptiUnsubscribe(NULL); }

CUptiResult cuptiEnableCallback(uint32_t on, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    if (domain >= DOMAINS || id >= IDS) return CUPTI_ERROR_INVALID_PARAMETER;
    return wanted[domain][id] = on, CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t on, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain) {
    if (domain >= DOMAINS) return CUPTI_ERROR_INVALID_PARAMETER;
    return memset(wanted[domain], on, IDS), CUPTI_SUCCESS;
}

CUptiResult cuptiEnableAllDomains(uint32_t on, CUpti_SubscriberHandle handle) {
    return memset(wanted, on, sizeof wanted), CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc give, CUpti_BuffersCallbackCompleteFunc take) {
    return request = give, complete = take, CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    if (kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER && !counts_migrations) return CUPTI_ERROR_NOT_READY;
    stand_in_reach("enable");
    CUptiResult refusal = setting("STAND_IN_ONLY_KIND", kind) == kind ? setting("STAND_IN_UNTIMED", 0) : 0;
    return set_kind(kind, !refusal), refusal;
}

CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig *counters, uint32_t count) {
    return counts_migrations = 1, CUPTI_SUCCESS;
}

// The real one leaves undefined what happens if the kind of buffer changes while records are being made.
CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, size_t *bytes, void *value) {
    if (attribute == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER && memchr(enabled, 1, sizeof enabled)) abort();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *stamp) { return *stamp = stamp_of(stand_in_now()), CUPTI_SUCCESS; }
CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) { return set_kind(kind, 0), CUPTI_SUCCESS; }
CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) { return other_clock = clock, CUPTI_SUCCESS; }
CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count) { return *count = 0, CUPTI_SUCCESS; }
CUptiResult cuptiGetVersion(uint32_t *version) { return *version = setting("STAND_IN_VERSION", CUPTI_API_VERSION), CUPTI_SUCCESS; }
CUptiResult cuptiGetResultString(CUptiResult result, const char **name) { return CUPTI_ERROR_INVALID_PARAMETER; }
CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *ordinal) { return *ordinal = (size_t)context - STAND_IN_CONTEXT(0), CUPTI_SUCCESS; }

CUptiResult cuptiGetStreamIdEx(CUcontext context, CUstream stream, uint8_t per_thread, uint32_t *id) {
    if (context && stream && (size_t)context != STAND_IN_CONTEXT(stand_in_stream(stream)->device)) return CUPTI_ERROR_INVALID_STREAM;
    return *id = stand_in_stream(per_thread && !stream ? CU_STREAM_PER_THREAD : stream)->id, CUPTI_SUCCESS;
}
