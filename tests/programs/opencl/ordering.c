/* ordering SCENE: work that does not finish in the order, or on the thread, that submitted it. */
#include <semaphore.h>
#include <stdbool.h>
#include <string.h>

#include "setup.h"

static struct setup s;
static cl_command_queue queue;
static cl_mem counter;
static cl_kernel increment, decrement;
static sem_t called_back;

/* Eight launches that wait for nothing. */
static void independent(void) {
    cl_kernel churn = new_kernel(s, "churn", counter);
    for (int i = 0; i < 8; i++) launch(queue, churn, NULL, NULL);
}

/* The first launch is held back until the 20 after it have been waited for. */
static void overtaken(void) {
    cl_event gate = CREATE(clCreateUserEvent, s.context), events[20];
    cl_kernel held = new_kernel(s, "decrement", new_counter(s));
    launch(queue, held, gate, NULL);
    for (int i = 0; i < 20; i++) launch(queue, increment, NULL, &events[i]);
    CHECK(clWaitForEvents(20, events));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

/* More launches wait behind a user event than a tool would want to keep. Waiting for one would deadlock. */
static void gated(void) {
    cl_event gate = CREATE(clCreateUserEvent, s.context);
    launch(queue, decrement, gate, NULL);
    for (int i = 0; i < 5000; i++) launch(queue, increment, NULL, NULL);
    CHECK(clFlush(queue));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void failed(void) {
    cl_event gate = CREATE(clCreateUserEvent, s.context), doomed;
    launch(queue, increment, NULL, NULL);
    CHECK(clFinish(queue));
    launch(new_queue(s, 0), new_kernel(s, "decrement", new_counter(s)), gate, &doomed);
    CHECK(clSetUserEventStatus(gate, -1));
    printf("wait %d\n", clWaitForEvents(1, &doomed));
    REQUIRE(status_of(doomed) < 0);
}

static void CL_CALLBACK launch_more(cl_event event, cl_int status, void *other_queue) {
    REQUIRE(status == CL_COMPLETE && status_of(event) == CL_COMPLETE);
    launch(other_queue, decrement, NULL, NULL);
    CHECK(clReleaseEvent(event));
    sem_post(&called_back);
}

/* Even rounds are called back on the driver's thread. Odd ones may be inside clSetEventCallback. */
static void callbacks(void) {
    cl_command_queue other = new_queue(s, 0);
    sem_init(&called_back, 0, 0);
    for (int round = 0; round < 10; round++) {
        cl_event gate = CREATE(clCreateUserEvent, s.context), event;
        launch(queue, increment, round % 2 ? NULL : gate, &event);
        if (round % 2) CHECK(clFinish(queue));
        CHECK(clSetEventCallback(event, CL_COMPLETE, launch_more, other));
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        CHECK(clFinish(queue));
        sem_wait(&called_back);
        CHECK(clFinish(other));
    }
}

/* The queue and the kernel are released with work pending, which is then waited for by its event. */
static void released(void) {
    cl_command_queue brief = new_queue(s, 0);
    cl_event last;
    for (int i = 0; i < 10; i++) launch(brief, increment, NULL, i == 9 ? &last : NULL);
    CHECK(clReleaseKernel(increment));
    CHECK(clReleaseCommandQueue(brief));
    CHECK(clWaitForEvents(1, &last));
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    s = set_up();
    bool out_of_order = !strcmp(argv[1], "independent") || !strcmp(argv[1], "overtaken");
    queue = new_queue(s, out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    counter = new_counter(s);
    increment = new_kernel(s, "increment", counter);
    decrement = new_kernel(s, "decrement", counter);
#define SCENE(name) if (!strcmp(argv[1], #name)) name()
    SCENE(independent);
    SCENE(overtaken);
    SCENE(gated);
    SCENE(failed);
    SCENE(callbacks);
    SCENE(released);
    CHECK(clFinish(queue));
    printf("result %d\n", read_counter(queue, counter));
}
