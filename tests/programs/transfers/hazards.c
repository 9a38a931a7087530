/* hazards CASE: copies that a check could trip over, or take for waste. Prints what the driver answered. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "opencl/setup.h"

#define NO_EVENTS 0, NULL, NULL
enum { ROUNDS = 5, SIZE = 64 << 10 };

static struct setup s;
static cl_command_queue queue;
static int host[SIZE / sizeof(int)] __attribute__((aligned(4096)));

static cl_int up(cl_mem to, const void *from, size_t bytes) {
    return clEnqueueWriteBuffer(queue, to, CL_TRUE, 0, bytes, from, NO_EVENTS);
}

/* Two writes from memory with a hole in it, which the driver refuses: one is too large, and one has a bad wait list. */
static void hole(void) {
    size_t page = sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 3 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(!mprotect(pages + page, page, PROT_NONE));
    cl_mem small = CREATE(clCreateBuffer, s.context, 0, page, NULL);
    cl_mem large = CREATE(clCreateBuffer, s.context, 0, 3 * page, NULL);
    printf("%d\n", up(small, pages, 3 * page));
    printf("%d\n", clEnqueueWriteBuffer(queue, large, CL_TRUE, 0, 3 * page, pages, 1, NULL, NULL));
}

/* The driver refuses a suspect write, whose event never completes. */
static void refused(void) {
    cl_mem hidden = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, SIZE, host);
    cl_event never = CREATE(clCreateUserEvent, s.context);
    printf("%d\n", clEnqueueWriteBuffer(queue, hidden, CL_FALSE, 0, SIZE, host, 1, &never, NULL));
    alarm(20);
}

/* Each copy brings a buffer and the memory that was lent to it into step. */
static void lent(void) {
    cl_mem buffer = CREATE(clCreateBuffer, s.context, CL_MEM_USE_HOST_PTR, SIZE, host);
    cl_kernel increment = new_kernel(s, "increment", buffer);
    for (int round = 0; round < ROUNDS; round++) {
        host[0] += 7;
        CHECK(up(buffer, host, SIZE));
        launch(queue, increment, NULL, NULL);
        CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, NO_EVENTS));
        CHECK(clFinish(queue));
    }
    printf("%d\n", host[0]);
}

/* A flag that a kernel happens never to set is reset from a constant, from where it was read to, and from a buffer. */
static void flag(void) {
    static const int zero;
    cl_program program = build_program(s.context, "kernel void test(global int *x) { if (x[0] == 9) x[0] = 1; }");
    cl_mem cleared = new_counter(s);
    for (int way = 0; way < 3; way++) {
        cl_mem raised = CREATE(clCreateBuffer, s.context, 0, sizeof zero, NULL);
        cl_kernel test = CREATE(clCreateKernel, program, "test");
        CHECK(clSetKernelArg(test, 0, sizeof raised, &raised));
        for (int round = 0; round < ROUNDS; round++) {
            host[way] = 0;
            CHECK(way < 2 ? up(raised, way ? &host[way] : &zero, sizeof zero)
                          : clEnqueueCopyBuffer(queue, cleared, raised, 0, 0, sizeof zero, NO_EVENTS));
            launch(queue, test, NULL, NULL);
            CHECK(clEnqueueReadBuffer(queue, raised, CL_TRUE, 0, sizeof zero, &host[way], NO_EVENTS));
        }
    }
}

/* Few bytes are waste all the same if no kernel could have changed them: a second upload, and a counter sent back. */
static void counter(void) {
    cl_mem count = new_counter(s);
    CHECK(up(count, host, sizeof *host));
    launch(queue, new_kernel(s, "increment", count), NULL, NULL);
    CHECK(clEnqueueReadBuffer(queue, count, CL_TRUE, 0, sizeof *host, host, NO_EVENTS));
    CHECK(up(count, host, sizeof *host));
}

/* A migration makes a buffer's contents undefined, between two equal uploads. */
static void discarded(void) {
    cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, SIZE, NULL);
    CHECK(up(buffer, host, SIZE));
    CHECK(clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, NO_EVENTS));
    CHECK(up(buffer, host, SIZE));
}

/* The same, between a copy to another buffer and the copy back. */
static void discarded_origin(void) {
    cl_mem buffer = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, SIZE, host);
    cl_mem spare = CREATE(clCreateBuffer, s.context, 0, SIZE, NULL);
    CHECK(clEnqueueCopyBuffer(queue, buffer, spare, 0, 0, SIZE, NO_EVENTS));
    CHECK(clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, NO_EVENTS));
    CHECK(clEnqueueCopyBuffer(queue, spare, buffer, 0, 0, SIZE, NO_EVENTS));
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    s = set_up();
    queue = new_queue(s, 0);
#define CASE(name) if (!strcmp(argv[1], #name)) return name(), clFinish(queue)
    CASE(hole);
    CASE(refused);
    CASE(lent);
    CASE(flag);
    CASE(counter);
    CASE(discarded);
    CASE(discarded_origin);
    return 2;
}
