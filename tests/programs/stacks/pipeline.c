/* pipeline ENGINE COMPILER: the two libraries take three turns each on one out-of-order queue, in a chain of
 * events. The program reads the result on a second queue, behind a barrier that waits for the first turn
 * and the last. */
#include "stage.h"

int main(int argc, char **argv) {
    REQUIRE(argc == 3);
    stage *stages[] = {stage_of(dlopen(argv[1], RTLD_NOW)), stage_of(dlopen(argv[2], RTLD_NOW))};
    struct setup s = set_up();
    cl_command_queue shared = new_queue(s, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), own = new_queue(s, 0);
    cl_mem counter = new_counter(s);
    cl_event start = CREATE(clCreateUserEvent, s.context), last = start;
    CHECK(clRetainEvent(start));
    cl_event first = last = stages[0](s, shared, counter, last);
    CHECK(clRetainEvent(first));
    for (int turn = 1; turn < 6; turn++)
        last = stages[turn % 2](s, shared, counter, last);
    CHECK(clSetUserEventStatus(start, CL_COMPLETE));
    CHECK(clFlush(shared));
    CHECK(clEnqueueBarrierWithWaitList(own, 2, ((cl_event[]){first, last}), NULL));
    printf("result %d\n", read_counter(own, counter));
    CHECK(clFinish(shared));
}
