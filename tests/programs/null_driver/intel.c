/* Linked after the other two files, it gives the null driver the habits of Intel's GPU driver. Where that driver
 * would wait for the device, this one prints a line.
 *
 * - The last release of a buffer that has a destructor callback waits for the device.
 * - Unless it is a Battlemage, the host learns of a command's end only from a cache flush. A question about a
 *   command submits one, and so waits for all later commands.
 * - A migration has its end stamped when it is first asked about. So has an SVM map or unmap that copies nothing.
 * - A queue that is made from flags has a property list.
 * - The last release of a queue waits for it, unless a user event held up its last enqueue.
 * - A callback on an unfinished command starts a thread. That thread goes on using the driver after the callback
 *   returns, and nothing stops it when the driver is unloaded.
 * - Its table has OpenCL 3.1's entry, and it has functions of its own that launch and allocate.
 *
 * NULL_DRIVER_PRODUCT   "bmg" for Battlemage, which has memory of its own; else it is a Lunar Lake
 * NULL_DRIVER_OLD       if set, it is of a version whose release of a queue does not wait
 * NULL_DRIVER_BEHIND    if set, a command ends only once something waits for it */
#include <pthread.h>
#include <unistd.h>

#include "null_driver.h"

static cl_icd_dispatch plain;
static bool is_battlemage, is_old, is_behind;
/* The number of the last command that a flush has followed. */
static atomic_size_t flushed;
static atomic_int busy_threads;
static cl_map_flags open_svm_map;

static void flush_through(size_t command) {
    if (flushed < command) flushed = command;
}

static cl_int finish(cl_command_queue queue) {
    flush_through(commands);
    return plain.clFinish(queue);
}

static cl_int wait_for_events(cl_uint count, const cl_event *list) {
    for (cl_uint i = 0; i < count; i++) flush_through(OBJECT(list[i])->size);
    return plain.clWaitForEvents(count, list);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                          void *out, WAITS) {
    if (blocking) flush_through(commands + 1);
    return plain.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, out, count, after, event);
}

static cl_int release_queue(cl_command_queue queue) {
    if (!is_old && OBJECT(queue)->references == 1 && !OBJECT(queue)->stuck) flush_through(commands);
    return plain.clReleaseCommandQueue(queue);
}

static bool is_running(cl_event event) { return is_behind && OBJECT(event)->size > flushed; }

static void update(struct object *event) {
    if (event->stuck) return;
    if (!event->end) event->end = now();
    if (is_battlemage || event->size <= flushed) return;
    if (event->size < (size_t)commands) puts("a query waits for later commands");
    flush_through(commands);
}

static cl_int event_info(cl_event event, QUERY) {
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && is_running(event)) return ANSWER(cl_int, CL_RUNNING);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) update(OBJECT(event));
    return plain.clGetEventInfo(event, name, room, out, size);
}

static cl_int profiling_info(cl_event event, QUERY) {
    if (is_running(event)) return CL_PROFILING_INFO_NOT_AVAILABLE;
    update(OBJECT(event));
    return plain.clGetEventProfilingInfo(event, name, room, out, size);
}

struct callback {
    void (*notify)(cl_event, cl_int, void *);
    cl_event event;
    void *data;
};

static void work_for_50_ms(void) {
    for (cl_ulong until = now() + 50000000; now() < until;) continue;
}

static void *call_back(void *given) {
    struct callback *callback = given;
    work_for_50_ms();
    flush_through(OBJECT(callback->event)->size);
    callback->notify(callback->event, CL_COMPLETE, callback->data);
    work_for_50_ms();
    plain.clReleaseEvent(callback->event);
    free(callback);
    busy_threads--;
    pause();
    return NULL;
}

static cl_int set_event_callback(cl_event event, cl_int status, void (*notify)(cl_event, cl_int, void *),
                                 void *data) {
    if (OBJECT(event)->stuck) return CL_SUCCESS;
    if (!is_running(event)) {
        update(OBJECT(event));
        notify(event, status, data);
        return CL_SUCCESS;
    }
    puts("a callback starts a thread");
    struct callback *callback = malloc(sizeof *callback);
    *callback = (struct callback){notify, event, data};
    retain(event);
    busy_threads++;
    pthread_t thread;
    return pthread_create(&thread, NULL, call_back, callback) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

__attribute__((destructor)) static void unload(void) {
    if (busy_threads) puts("a thread uses the driver as it is unloaded");
}

static cl_int set_destructor(cl_mem buffer, void (*destructor)(cl_mem, void *), void *data) {
    OBJECT(buffer)->destructor = destructor;
    OBJECT(buffer)->destructor_data = data;
    return CL_SUCCESS;
}

static cl_int release_buffer(cl_mem buffer) {
    if (OBJECT(buffer)->references == 1 && OBJECT(buffer)->destructor && flushed < (size_t)commands)
        puts("a release waits for the device");
    return plain.clReleaseMemObject(buffer);
}

static cl_int submit_to(bool device, cl_command_queue queue, WAITS) {
    submit(queue, count, after, event);
    if (event && !device) OBJECT(*event)->end = 0;
    return CL_SUCCESS;
}

static cl_int migrate(cl_command_queue queue, cl_uint buffers, const cl_mem *list, cl_mem_migration_flags flags,
                      WAITS) {
    return submit_to(false, queue, count, after, event);
}

static cl_int migrate_svm(cl_command_queue queue, cl_uint pointers, const void **list, const size_t *sizes,
                          cl_mem_migration_flags flags, WAITS) {
    return submit_to(false, queue, count, after, event);
}

static void *allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return malloc(size);
}

static cl_int map_svm(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *svm, size_t size,
                      WAITS) {
    bool copies = is_battlemage && !open_svm_map;
    if (copies) open_svm_map = flags;
    if (blocking) flush_through(commands + 1);
    return submit_to(copies, queue, count, after, event);
}

static cl_int unmap_svm(cl_command_queue queue, void *svm, WAITS) {
    bool copies = open_svm_map & ~CL_MAP_READ;
    open_svm_map = 0;
    return submit_to(copies, queue, count, after, event);
}

static cl_int device_info(cl_device_id device, QUERY) {
    switch (name) {
    case CL_DEVICE_TYPE: return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VERSION: return ANSWER_TEXT("OpenCL 3.0 NEO ");
    case CL_DRIVER_VERSION: return ANSWER_TEXT((is_old ? "25.31.034666" : "25.35.035096"));
    case CL_DEVICE_IP_VERSION_INTEL: return ANSWER(cl_version, 20 << 22 | (is_battlemage ? 1 : 4) << 14);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return ANSWER(cl_bool, !is_battlemage);
    }
    return plain.clGetDeviceInfo(device, name, room, out, size);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                     cl_int *status) {
    cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, flags, 0};
    return plain.clCreateCommandQueueWithProperties(context, device, list, status);
}

/* Its pixels have 16 bytes. */
static cl_mem create_image(cl_context context, const cl_ulong *properties, cl_mem_flags flags,
                           const cl_image_format *format, const cl_image_desc *shape, void *host,
                           cl_int *status) {
    return plain.clCreateBuffer(context, flags, 16 * shape->image_width * shape->image_height, host, status);
}

static cl_int hand_over(cl_command_queue queue, cl_uint buffers, const cl_mem *list, WAITS) {
    return submit(queue, count, after, event);
}

static cl_int suggest(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                      const size_t *global, size_t *local) {
    *local = 32;
    return CL_SUCCESS;
}

static void *look_up_for(cl_platform_id platform, const char *name) {
    const struct {
        const char *name;
        void *function;
    } own[] = {
        {"clEnqueueNDCountKernelINTEL", plain.clEnqueueNDRangeKernel},
        {"clCreateImageWithPropertiesINTEL", create_image},
        {"clEnqueueAcquireExternalMemObjectsKHR", hand_over},
        {"clEnqueueReleaseVA_APIMediaSurfacesINTEL", hand_over},
        {"clGetKernelSuggestedLocalWorkSize", suggest},
        {"clGetKernelSuggestedLocalWorkSizeINTEL", suggest},
        {"clEnableTracingINTEL", abort},
        /* No driver has this. */
        {"clRunTheFutureINTEL", abort},
    };
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (!strcmp(name, own[i].name)) return own[i].function;
    return plain.clGetExtensionFunctionAddressForPlatform(platform, name);
}

__attribute__((constructor)) static void take_habits(void) {
    is_battlemage = !strcmp(getenv("NULL_DRIVER_PRODUCT") ?: "", "bmg");
    is_old = getenv("NULL_DRIVER_OLD");
    is_behind = getenv("NULL_DRIVER_BEHIND");
    plain = dispatch;
    dispatch.clReleaseCommandQueue = release_queue;
    dispatch.clFinish = finish;
    dispatch.clWaitForEvents = wait_for_events;
    dispatch.clEnqueueReadBuffer = read_buffer;
    dispatch.clGetEventInfo = event_info;
    dispatch.clGetEventProfilingInfo = profiling_info;
    dispatch.clSetEventCallback = set_event_callback;
    dispatch.clEnqueueMarkerWithWaitList = submit;
    dispatch.clSetMemObjectDestructorCallback = set_destructor;
    dispatch.clReleaseMemObject = release_buffer;
    dispatch.clEnqueueMigrateMemObjects = migrate;
    dispatch.clEnqueueSVMMigrateMem = migrate_svm;
    dispatch.clSVMAlloc = allocate_svm;
    dispatch.clEnqueueSVMMap = map_svm;
    dispatch.clEnqueueSVMUnmap = unmap_svm;
    dispatch.clGetDeviceInfo = device_info;
    dispatch.clCreateCommandQueue = create_queue;
    dispatch.clGetExtensionFunctionAddressForPlatform = look_up_for;
    long_table.entries[ENTRY_OF_3_1] = suggest;
}
