/* Prints everything through which a program could notice that its queues are being profiled. */
#include <errno.h>
#include <sched.h>
#include <string.h>

#include "setup.h"

static struct setup s;
static int launches;

/* Asks for the size alone, then with too little room, then with plenty. */
static void show_queue(cl_command_queue queue, cl_command_queue_info name) {
    size_t size = 99;
    cl_int status = clGetCommandQueueInfo(queue, name, 0, NULL, &size);
    printf("  query %#x: status %d, size %zu;", name, status, size);
    cl_ulong words[8];
    for (size_t room = 4; room <= sizeof words; room *= 2) {
        memset(words, 0x11, sizeof words);
        status = clGetCommandQueueInfo(queue, name, room, words, NULL);
        printf(" [%d", status);
        for (size_t i = 0; status == CL_SUCCESS && i < 8; i++) printf(" %lx", (unsigned long)words[i]);
        printf("]");
    }
    puts("");
}

static void show_stamps(cl_event event) {
    for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE;
         name++) {
        cl_ulong time = 7;
        cl_int status = clGetEventProfilingInfo(event, name, sizeof time, &time, NULL);
        printf("  stamp %#x: status %d, written %d\n", name, status, time != 7);
    }
}

/* A driver's thread may hold the event a little past its end, so this waits for the count to settle. */
static cl_uint references_when_idle(cl_event event) {
    cl_uint least = -1, count;
    for (int tries = 0; tries < 20000 && least > 1; tries++, sched_yield()) {
        CHECK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL));
        if (count < least) least = count;
    }
    return least;
}

static void show(const char *title, cl_command_queue queue) {
    puts(title);
    show_queue(queue, CL_QUEUE_PROPERTIES);
    show_queue(queue, CL_QUEUE_PROPERTIES_ARRAY);

    cl_event gate = CREATE(clCreateUserEvent, s.context), event, marker;
    cl_uint count;
    launch(queue, new_kernel(s, "increment", new_counter(s)), gate, &event);
    launches++;
    CHECK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL));
    printf("  references while pending: %u\n", count);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    CHECK(clFinish(queue));
    printf("  references when done: %u\n", references_when_idle(event));
    show_stamps(event);
    show_stamps(marker);

    errno = EDOM;
    CHECK(clRetainCommandQueue(queue));
    CHECK(clReleaseCommandQueue(queue));
    printf("  errno %d\n", errno);
    show_queue(queue, CL_QUEUE_PROPERTIES);
    /* The event outlives the program's hold on its queue. */
    CHECK(clReleaseCommandQueue(queue));
    show_stamps(event);
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseEvent(marker));
}

#define SHOW(queue) show(#queue, queue)
#define LISTED(...) CREATE(clCreateCommandQueueWithProperties, s.context, s.device, __VA_ARGS__)

int main(void) {
    s = set_up();
    SHOW(new_queue(s, 0));
    SHOW(new_queue(s, CL_QUEUE_PROFILING_ENABLE));
    SHOW(new_queue(s, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    SHOW(LISTED(NULL));
    SHOW(LISTED((cl_queue_properties[]){0}));
    SHOW(LISTED((cl_queue_properties[]){CL_QUEUE_PROPERTIES, 0, 0}));
    SHOW(LISTED((cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}));
    SHOW(LISTED((cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0}));
    printf("launches %d\n", launches);
}
