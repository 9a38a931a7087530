/* intel_habits SCENE [NAME...]: uses what Intel's GPU driver does in a way of its own. */
#include <string.h>
#include <unistd.h>

#include "setup.h"

static struct setup s;
static cl_command_queue queue;
static cl_mem counter;
static cl_kernel increment;
static char **names;

static void *look_up(const char *name) {
    void *function = clGetExtensionFunctionAddressForPlatform(s.platform, name);
    REQUIRE(function);
    return function;
}

static void launch_many(int count) {
    while (count--) launch(queue, increment, NULL, NULL);
}

/* Three temporaries of 1 MiB in turn, each released while a launch has yet to use it. */
static void temporaries(void) {
    for (int i = 0; i < 3; i++) {
        cl_mem temporary = CREATE(clCreateBuffer, s.context, 0, 1 << 20, NULL);
        CHECK(clSetKernelArg(increment, 0, sizeof temporary, &temporary));
        launch_many(1);
        CHECK(clReleaseMemObject(temporary));
    }
    CHECK(clFinish(queue));
}

static void backlog(void) {
    launch_many(20000);
    CHECK(clFinish(queue));
}

/* Enough launches for a tool to ask for one callback. */
static void short_backlog(void) { launch_many(2100); }

static void short_backlog_finished(void) {
    short_backlog();
    CHECK(clFinish(queue));
}

/* Waits for every 50th of 200 launches, while the rest are behind it. It leaves with no exit handler. */
static void pipeline(void) {
    cl_event events[200];
    for (int i = 0; i < 200; i++) launch(queue, increment, NULL, &events[i]);
    for (int i = 49; i < 200; i += 50) CHECK(clWaitForEvents(1, &events[i]));
    fflush(stdout);
    _exit(0);
}

/* Its only wait is in a command that may have no device time. */
static void mapped(void) {
    launch_many(10);
    CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, clSVMAlloc(s.context, 0, 64, 0), 64, 0, NULL, NULL));
    fflush(stdout);
    _exit(0);
}

/* Waits for its launches only by way of another queue. */
static void indirect(void) {
    cl_command_queue other = new_queue(s, 0);
    cl_event last;
    launch_many(9);
    launch(queue, increment, NULL, &last);
    launch(other, increment, last, NULL);
    CHECK(clFinish(other));
    fflush(stdout);
    _exit(0);
}

static void many_waits(void) {
    for (int i = 0; i < 100; i++) {
        launch_many(1);
        CHECK(clFinish(queue));
    }
}

static void released_at_the_end(void) {
    launch_many(10);
    CHECK(clReleaseCommandQueue(queue));
}

/* The handler is older than any that a tool registers at the first launch, and so runs later. */
static void release_queue(void) { CHECK(clReleaseCommandQueue(queue)); }

static void released_by_the_exit(void) {
    atexit(release_queue);
    launch_many(10);
}

static void released(void) {
    released_at_the_end();
    fflush(stdout);
    _exit(0);
}

/* Releases its queue with a launch that can never start. */
static void abandoned(void) {
    cl_event event;
    launch(queue, increment, CREATE(clCreateUserEvent, s.context), &event);
    CHECK(clReleaseCommandQueue(queue));
    cl_uint references;
    CHECK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL));
    printf("%u\n", references);
}

static void unsynced(void) { launch_many(10); }

static void unsynced_on_two_queues(void) {
    launch_many(10);
    launch(new_queue(s, 0), increment, NULL, NULL);
}

static void moves(void) {
    void *svm = clSVMAlloc(s.context, 0, 4096, 0);
    CHECK(clEnqueueMigrateMemObjects(queue, 1, &counter, 0, 0, NULL, NULL));
    CHECK(clEnqueueSVMMigrateMem(queue, 1, (const void **)&svm, NULL, 0, 0, NULL, NULL));
    cl_map_flags uses[] = {CL_MAP_WRITE, CL_MAP_READ};
    for (int i = 0; i < 2; i++) {
        for (int times = 0; times < 2; times++)
            CHECK(clEnqueueSVMMap(queue, CL_FALSE, uses[i], svm, 4096, 0, NULL, NULL));
        CHECK(clEnqueueSVMUnmap(queue, svm, 0, NULL, NULL));
    }
    CHECK(clFinish(queue));
}

static void extensions(void) {
    __typeof__(clEnqueueNDRangeKernel) *by_count = look_up("clEnqueueNDCountKernelINTEL");
    __typeof__(clCreateImageWithProperties) *create_image = look_up("clCreateImageWithPropertiesINTEL");
    size_t groups[] = {4, 3}, local[] = {16, 2};
    for (int i = 0; i < 10; i++) CHECK(by_count(queue, increment, 2, NULL, groups, local, 0, NULL, NULL));
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 256, .image_height = 256};
    cl_mem image = CREATE(create_image, s.context, NULL, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, NULL);
    for (char **name = names; *name; name++) {
        cl_int (*hand_over)(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *, cl_event *) =
            look_up(*name);
        CHECK(hand_over(queue, 1, &image, 0, NULL, NULL));
    }
    CHECK(clFinish(queue));
}

/* Calls OpenCL 3.1's function as a loader of that version does, and then by its name. */
static void suggestion(void) {
    void *ways[] = {(*(void ***)queue)[149], look_up("clGetKernelSuggestedLocalWorkSize")};
    for (int i = 0; i < 2; i++) {
        cl_int (*suggest)(cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *, size_t *) = ways[i];
        size_t global = 1024, local;
        CHECK(suggest(queue, increment, 1, NULL, &global, &local));
        printf("%zu\n", local);
    }
}

static void lookups(void) {
    for (char **name = names; *name; name++) clGetExtensionFunctionAddressForPlatform(s.platform, *name);
    launch_many(1);
    CHECK(clFinish(queue));
}

static void show_list(cl_command_queue shown) {
    cl_queue_properties list[8];
    size_t size;
    CHECK(clGetCommandQueueInfo(shown, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
    for (size_t i = 0; i < size / sizeof *list; i++) printf("%#lx ", (unsigned long)list[i]);
    printf("; in 4 bytes: %d\n", clGetCommandQueueInfo(shown, CL_QUEUE_PROPERTIES_ARRAY, 4, list, NULL));
}

static void lists(void) {
    show_list(queue);
    show_list(CREATE(clCreateCommandQueueWithProperties, s.context, s.device, NULL));
    show_list(CREATE(clCreateCommandQueueWithProperties, s.context, s.device, (cl_queue_properties[]){0}));
    cl_queue_properties no_flags[] = {CL_QUEUE_PROPERTIES, 0, 0};
    show_list(CREATE(clCreateCommandQueueWithProperties, s.context, s.device, no_flags));
}

int main(int argc, char **argv) {
    REQUIRE(argc >= 2);
    s = set_up();
    queue = new_queue(s, getenv("OUT_OF_ORDER") ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    counter = new_counter(s);
    increment = new_kernel(s, "increment", counter);
    names = argv + 2;
#define SCENE(name) if (!strcmp(argv[1], #name)) return name(), 0
    SCENE(temporaries);
    SCENE(backlog);
    SCENE(short_backlog);
    SCENE(short_backlog_finished);
    SCENE(pipeline);
    SCENE(mapped);
    SCENE(indirect);
    SCENE(many_waits);
    SCENE(released);
    SCENE(released_at_the_end);
    SCENE(released_by_the_exit);
    SCENE(abandoned);
    SCENE(unsynced);
    SCENE(unsynced_on_two_queues);
    SCENE(moves);
    SCENE(extensions);
    SCENE(suggestion);
    SCENE(lookups);
    SCENE(lists);
    return 64;
}
