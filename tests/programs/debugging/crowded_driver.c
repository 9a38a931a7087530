/* The null driver, with a `clFlush` that counts the threads in it and says the most at exit. With MEET set,
 * it returns only once two threads have come. With FAIL set, the second command's event reports a failure,
 * and with STALL that it is running. */
#include "null_driver/objects.c"

#include <unistd.h>

static atomic_int inside, most, arrived;
static cl_int (*event_info)(cl_event, cl_event_info, size_t, void *, size_t *);

static cl_int flush_slowly(cl_command_queue queue) {
    (void)queue;
    int now = ++inside;
    if (now > most) most = now;
    arrived++;
    do usleep(1000);
    while (getenv("MEET") && arrived < 2);
    inside--;
    return CL_SUCCESS;
}

static cl_int fail_second(cl_event event, cl_event_info name, size_t size, void *value, size_t *filled) {
    cl_int code = event_info(event, name, size, value, filled);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && OBJECT(event)->size == 2) {
        if (getenv("FAIL")) *(cl_int *)value = CL_OUT_OF_RESOURCES;
        if (getenv("STALL")) *(cl_int *)value = CL_RUNNING;
    }
    return code;
}

static void __attribute__((constructor)) take_over(void) {
    event_info = dispatch.clGetEventInfo;
    dispatch.clGetEventInfo = fail_second;
    dispatch.clFlush = flush_slowly;
}

static void __attribute__((destructor)) tell(void) { printf("most %d\n", most); }
