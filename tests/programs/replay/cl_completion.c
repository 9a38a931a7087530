/* How an OpenCL program learns that work is done, other than by waiting for it on the same thread.
 * SPINS is how often `polling` asks in vain. SLOW=1 holds back the thread that others wait for. */
#include <sched.h>
#include <semaphore.h>

#include "cl_stage.h"

static struct gated_read pending;
static sem_t called;

static void poll_until_complete(cl_event event) {
    while (status_of(event) != CL_COMPLETE) sched_yield();
}

static void polling(void) {
    start_gated_read(&pending, 100);
    for (long spins = setting("SPINS", 50); spins > 0; spins--)
        REQUIRE(status_of(pending.done) > CL_COMPLETE);
    open_gate(&pending);
    poll_until_complete(pending.done);
    show_ramp("polled", pending.values, 100, 1);
    for (long spins = setting("SPINS", 50); spins > 0; spins--)
        REQUIRE(status_of(pending.done) == CL_COMPLETE);
}

static void other_queue(void) {
    cl_command_queue other = new_queue(s, 0);
    start_gated_read(&pending, 200);
    CHECK(clEnqueueMarkerWithWaitList(other, 1, &pending.done, NULL));
    open_gate(&pending);
    CHECK(clFinish(other));
    show_ramp("known through another queue", pending.values, 200, 1);
}

/* Its argument is a user event to complete, or NULL to post `called`. */
static void CL_CALLBACK on_read(cl_event event, cl_int status, void *relay) {
    dawdle();
    REQUIRE(event == pending.done && status == CL_COMPLETE);
    REQUIRE(INFO(cl_uint, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_READ_BUFFER);
    show_ramp("in the callback", pending.values, 300, 1);
    if (relay)
        CHECK(clSetUserEventStatus(relay, CL_COMPLETE));
    else
        sem_post(&called);
}

static void read_with_callback(cl_event relay) {
    start_gated_read(&pending, 300);
    CHECK(clSetEventCallback(pending.done, CL_COMPLETE, on_read, relay));
    dawdle();
    puts("opening the gate");
    open_gate(&pending);
}

/* The main thread makes no call while it waits. */
static void event_callback(void) {
    read_with_callback(NULL);
    sem_wait(&called);

    puts("the event is complete already");
    CHECK(clSetEventCallback(pending.done, CL_COMPLETE, on_read, NULL));
    sem_wait(&called);
}

static void relaying_callback(void) {
    cl_event relay = CREATE(clCreateUserEvent, s.context);
    read_with_callback(relay);
    CHECK(clWaitForEvents(1, &relay));
    puts("the callback has ended the wait");
}

static void CL_CALLBACK on_build(cl_program program, void *expected) {
    REQUIRE(program == expected);
    printf("built for %u-bit addresses\n", INFO(cl_uint, clGetDeviceInfo, s.device, CL_DEVICE_ADDRESS_BITS));
    REQUIRE(INFO(void *, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) == s.context);
    sem_post(&called);
}

static void build_callback(void) {
    s.program = CREATE(clCreateProgramWithSource, s.context, 1, &(const char *){SOURCE}, NULL);
    CHECK(clBuildProgram(s.program, 0, NULL, "", on_build, s.program));
    sem_wait(&called);
    show_buffer("after the callback", new_ramp(400), 400);
}

static cl_mem doomed;

static void CL_CALLBACK on_destruction(cl_mem buffer, void *name) {
    REQUIRE(buffer == doomed && INFO(void *, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) == s.device);
    printf("the %s destructor\n", (char *)name);
    sem_post(&called);
}

static void destructor_callback(void) {
    doomed = CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE, SIZE, NULL);
    CHECK(clSetMemObjectDestructorCallback(doomed, on_destruction, "first"));
    CHECK(clSetMemObjectDestructorCallback(doomed, on_destruction, "second"));
    CHECK(clRetainMemObject(doomed));
    CHECK(clReleaseMemObject(doomed));
    dawdle();
    REQUIRE(sem_trywait(&called));
    puts("the last release");
    CHECK(clReleaseMemObject(doomed));
    for (int i = 0; i < 2; i++) sem_wait(&called);
}

static void *signal_late(void *unused) {
    dawdle();
    puts("signalling");
    open_gate(&pending);
    return unused;
}

static void waiting_thread(void) {
    for (int way = 0; way < 4; way++) {
        start_gated_read(&pending, 500 + way);
        pthread_t signaller = start_thread(signal_late, NULL);
        if (way == 0) {
            CHECK(clWaitForEvents(1, &pending.gate));
            puts("woken by the user event");
        }
        if (way <= 1) CHECK(clWaitForEvents(1, &pending.done));
        if (way == 2) CHECK(clFinish(queue));
        if (way == 3) poll_until_complete(pending.done);
        show_ramp("woken", pending.values, 500 + way, 1);
        pthread_join(signaller, NULL);
    }
}

int main(int argc, char **argv) {
    REQUIRE(argc > 1);
    sem_init(&called, 0, 0);
    open_stage();
    return play(argv + 1, (struct scene[]){SCENE(polling), SCENE(other_queue), SCENE(event_callback),
                                           SCENE(relaying_callback), SCENE(build_callback),
                                           SCENE(destructor_callback), SCENE(waiting_thread), {0}});
}
