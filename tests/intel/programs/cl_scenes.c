/* cl_scenes SCENE: uses of OpenCL in which Intel's GPU driver would treat a program differently, had a
 * profiler added a flag or a callback to its objects, and work that a profiler could miss or mistime. */
#include "opencl/setup.h"
#include <string.h>
#include <unistd.h>

static struct setup s;
static cl_command_queue queue;

static cl_mem large_buffer(void) { return CREATE(clCreateBuffer, s.context, 0, 16 << 20, NULL); }

static void *extension(const char *name) {
    void *function = clGetExtensionFunctionAddressForPlatform(s.platform, name);
    REQUIRE(function);
    return function;
}

/* The driver waits in the release of a busy buffer if it has a destructor callback. */
static void release_busy_buffer(void) {
    cl_mem buffer = large_buffer();
    cl_kernel increment = new_kernel(s, "increment", buffer);
    launch(queue, increment, NULL, NULL);
    CHECK(clReleaseKernel(increment));
    CHECK(clReleaseMemObject(buffer));
}

static void CL_CALLBACK do_nothing(cl_mem buffer, void *unused) { (void)buffer, (void)unused; }

/* The same, with the harm that a profiler could do, to show that the witness sees it. */
static void harm_itself(void) {
    cl_mem buffer = large_buffer();
    CHECK(clSetMemObjectDestructorCallback(buffer, do_nothing, NULL));
    cl_kernel increment = new_kernel(s, "increment", buffer);
    launch(queue, increment, NULL, NULL);
    CHECK(clReleaseKernel(increment));
    CHECK(clReleaseMemObject(buffer));
    volatile char *volatile block = malloc(100);
    free((void *)block);
    block[42] = 0;
}

/* Neither a poll nor a long run of launches waits. */
static void poll_and_launch(void) {
    cl_kernel increment = new_kernel(s, "increment", new_counter(s));
    cl_event first;
    launch(queue, increment, NULL, &first);
    printf("status %d\n", status_of(first));
    for (int i = 0; i < 600; i++)
        launch(queue, increment, NULL, NULL);
    while (status_of(first) != CL_COMPLETE) {
    }
    CHECK(clReleaseEvent(first));
}

/* Commands that give the GPU nothing to do, so that the driver stamps them when the host next looks. */
static void host_stamped(void) {
    cl_mem buffer = large_buffer();
    void *shared = clSVMAlloc(s.context, CL_MEM_READ_WRITE, 4096, 0);
    CHECK(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, NULL, NULL));
    CHECK(clEnqueueSVMMap(queue, CL_FALSE, CL_MAP_WRITE, shared, 4096, 0, NULL, NULL));
    CHECK(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
    usleep(50000); /* the program's own work, which is no command's time */
}

/* The release waits for the queue, but not for what another has been given since. */
static void release_busy_queue(void) {
    cl_kernel increment = new_kernel(s, "increment", new_counter(s));
    cl_command_queue brief = new_queue(s, 0);
    launch(brief, increment, NULL, NULL);
    CHECK(clFlush(brief));
    for (int i = 0; i < 10; i++)
        launch(queue, increment, NULL, NULL);
    CHECK(clReleaseCommandQueue(brief));
}

/* The driver has not noticed that the queue is no longer held up, so the release does not wait. */
static void release_opened_queue(void) {
    cl_kernel increment = new_kernel(s, "increment", new_counter(s));
    cl_command_queue brief = new_queue(s, 0);
    cl_event gate = CREATE(clCreateUserEvent, s.context), last;
    for (int i = 0; i < 10; i++)
        launch(brief, increment, i == 0 ? gate : NULL, i == 9 ? &last : NULL);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseCommandQueue(brief));
    CHECK(clWaitForEvents(1, &last));
}

static void intel_extensions(void) {
    cl_int (*launch_groups)(cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *,
                            const size_t *, cl_uint, const cl_event *, cl_event *) =
        extension("clEnqueueNDCountKernelINTEL");
    cl_mem (*create_image)(cl_context, const cl_ulong *, cl_mem_flags, const cl_image_format *,
                           const cl_image_desc *, void *, cl_int *) =
        extension("clCreateImageWithPropertiesINTEL");
    cl_kernel increment = new_kernel(s, "increment", new_counter(s));
    for (int i = 0; i < 3; i++)
        CHECK(launch_groups(queue, increment, 1, NULL, &(size_t){2}, &(size_t){32}, 0, NULL, NULL));
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 64};
    cl_int status;
    create_image(s.context, NULL, CL_MEM_READ_WRITE, &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, NULL,
                 &status);
    printf("image %d\n", status); /* Data Center Max has none */
}

/* The entry that OpenCL 3.1 added to the dispatch table, which these headers and the loader lack. */
static void opencl_3_1(void) {
    cl_int (*suggest)(cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *, size_t *) =
        (*(void ***)queue)[149];
    size_t local = 0;
    CHECK(suggest(queue, new_kernel(s, "increment", new_counter(s)), 1, NULL, &(size_t){512}, &local));
    printf("local size %zu\n", local);
}

int main(int argc, char **argv) {
    s = set_up();
    queue = new_queue(s, 0);
#define SCENE(name)                                                                                          \
    if (!strcmp(argv[argc - 1], #name))                                                                      \
    return name(), clFinish(queue)
    SCENE(release_busy_buffer);
    SCENE(harm_itself);
    SCENE(poll_and_launch);
    SCENE(host_stamped);
    SCENE(release_opened_queue);
    SCENE(release_busy_queue);
    SCENE(intel_extensions);
    SCENE(opencl_3_1);
    return 2;
}
