/* memory.h on OpenCL. The kinds are "buffer", "parts" (halves are sub-buffers), "svm" and "usm". The traits are
 * "shared", and for the first two kinds "read-only", "write-only", "hidden" (from the host) and "zeroed". */
#include "opencl/setup.h"
/* After setup.h, which chooses the API's version. */
#include <CL/cl_ext.h>
#include <string.h>

#include "memory.h"

#define NO_EVENTS 0, NULL, NULL
#define INTEL(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

static const char SOURCE[] = "kernel void increment(global int *x) { x[0]++; }\n"
                             "kernel void decrement(global int *x) { x[0]--; }\n"
                             "kernel void idle(global int *x) { if (x[0] == 12345) x[1] = 0; }\n"
                             "kernel void store(global int *x) { x[0] = 7; }\n"
                             "kernel void look(global const int *x) { if (x[0] == 12345) printf(\"!\"); }\n"
                             "kernel void cheat(global const int *x) { ((global int *)x)[0]++; }\n";

static const char *kind;
static cl_platform_id platform;
static cl_device_id devices[2];
static cl_context context;
static cl_program program;
static cl_command_queue queues[2], queue;
static cl_event gate;
static int current;
static cl_mem objects[BUFFERS];
/* References that last until the next wait. PoCL 7 may crash if a sub-buffer is released with a command in flight. */
static cl_mem held[1024];
static size_t held_count;
static char *pointers[BUFFERS], lent[BUFFERS][SIZE] __attribute__((aligned(4096)));

static bool is(const char *name) { return !strcmp(kind, name); }

static bool has_pointers(void) { return is("svm") || is("usm"); }

void memory_open(const char *name) {
    cl_uint count;
    kind = name;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count));
    context = CREATE(clCreateContext, NULL, count, devices, NULL, NULL);
    program = CREATE(clCreateProgramWithSource, context, 1, (const char *[]){SOURCE}, NULL);
    CHECK(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    while (count--) queue = queues[count] = CREATE(clCreateCommandQueue, context, devices[count], 0);
}

void memory_close(void) { CHECK(clReleaseProgram(program)); }

void memory_wait(void) {
    CHECK(clFinish(queue));
    while (held_count) CHECK(clReleaseMemObject(held[--held_count]));
}

void memory_use(int device) {
    memory_wait();
    queue = queues[current = device];
}

void memory_new(int buffer, const char *trait) {
    static const struct {
        const char *name;
        cl_mem_flags flags;
    } traits[] = {{"", 0}, {"read-only", CL_MEM_READ_ONLY}, {"write-only", CL_MEM_WRITE_ONLY},
                  {"hidden", CL_MEM_HOST_WRITE_ONLY}, {"zeroed", CL_MEM_COPY_HOST_PTR},
                  {"shared", CL_MEM_USE_HOST_PTR}};
    int index = 0;
    while (strcmp(traits[index].name, trait)) REQUIRE(++index < 6);
    cl_mem_flags flags = traits[index].flags;
    bool shared = flags == CL_MEM_USE_HOST_PTR;
    if (is("svm"))
        pointers[buffer] = clSVMAlloc(context, CL_MEM_READ_WRITE | shared * CL_MEM_SVM_FINE_GRAIN_BUFFER, SIZE, 0);
    else if (is("usm"))
        pointers[buffer] = CREATE((shared ? INTEL(clSharedMemAllocINTEL) : INTEL(clDeviceMemAllocINTEL)), context,
                                  devices[current], NULL, SIZE, 0);
    else
        objects[buffer] = CREATE(clCreateBuffer, context, flags, SIZE, index >= 4 ? lent[buffer] : NULL);
}

void memory_free(int buffer) {
    memory_wait();
    if (is("svm")) clSVMFree(context, pointers[buffer]);
    else if (is("usm")) CHECK(INTEL(clMemFreeINTEL)(context, pointers[buffer]));
    else CHECK(clReleaseMemObject(objects[buffer]));
}

static char *at(struct range range) { return pointers[range.buffer] + range.offset; }

/* A reference to the object that holds `range`, whose offset becomes one in that object. */
static cl_mem hold(struct range *range) {
    cl_mem whole = objects[range->buffer];
    cl_buffer_region region = {range->offset, range->bytes};
    REQUIRE(held_count < sizeof held / sizeof *held);
    if (!is("parts") || range->bytes == SIZE) return CHECK(clRetainMemObject(whole)), held[held_count++] = whole;
    range->offset = 0;
    return held[held_count++] = CREATE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

static void copy_pointers(void *to, const void *from, size_t bytes, bool blocks) {
    CHECK((is("svm") ? clEnqueueSVMMemcpy : INTEL(clEnqueueMemcpyINTEL))(queue, blocks, to, from, bytes, NO_EVENTS));
}

void memory_up(struct range to, const void *from, bool blocks) {
    if (has_pointers()) return copy_pointers(at(to), from, to.bytes, blocks);
    cl_mem object = hold(&to);
    CHECK(clEnqueueWriteBuffer(queue, object, blocks, to.offset, to.bytes, from, NO_EVENTS));
}

void memory_down(void *to, struct range from, bool blocks) {
    if (has_pointers()) return copy_pointers(to, at(from), from.bytes, blocks);
    cl_mem object = hold(&from);
    CHECK(clEnqueueReadBuffer(queue, object, blocks, from.offset, from.bytes, to, NO_EVENTS));
}

void memory_copy(struct range to, struct range from) {
    if (has_pointers()) return copy_pointers(at(to), at(from), to.bytes, false);
    cl_mem target = objects[to.buffer], source = objects[from.buffer];
    CHECK(clEnqueueCopyBuffer(queue, source, target, from.offset, to.offset, to.bytes, NO_EVENTS));
}

void memory_fill(struct range to) {
    static const int zero;
    if (has_pointers())
        CHECK((is("svm") ? clEnqueueSVMMemFill : INTEL(clEnqueueMemFillINTEL))(queue, at(to), &zero, 4, to.bytes,
                                                                               NO_EVENTS));
    else
        CHECK(clEnqueueFillBuffer(queue, objects[to.buffer], &zero, 4, to.offset, to.bytes, NO_EVENTS));
}

void memory_peek(void *to, int buffer) {
    if (has_pointers()) {
        CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, pointers[buffer], 1, NO_EVENTS));
        memcpy(to, pointers[buffer], 1);
        CHECK(clEnqueueSVMUnmap(queue, pointers[buffer], NO_EVENTS));
    } else {
        void *mapped = CREATE(clEnqueueMapBuffer, queue, objects[buffer], CL_TRUE, CL_MAP_READ, 0, 1, NO_EVENTS);
        memcpy(to, mapped, 1);
        CHECK(clEnqueueUnmapMemObject(queue, objects[buffer], mapped, NO_EVENTS));
    }
}

void memory_map(int buffer) {
    static bool mapped[BUFFERS];
    if ((mapped[buffer] ^= 1)) CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, pointers[buffer], SIZE, NO_EVENTS));
    else CHECK(clEnqueueSVMUnmap(queue, pointers[buffer], NO_EVENTS));
}

void memory_launch(const char *name, int buffer, bool indirect) {
    cl_kernel kernel = CREATE(clCreateKernel, program, name);
    if (is("svm")) CHECK(clSetKernelArgSVMPointer(kernel, 0, pointers[buffer]));
    else if (is("usm")) CHECK(INTEL(clSetKernelArgMemPointerINTEL)(kernel, 0, pointers[buffer]));
    else CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &objects[buffer]));
    if (indirect && is("svm"))
        CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof *pointers, pointers));
    if (indirect && is("usm"))
        CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof(cl_bool),
                                  &(cl_bool){CL_TRUE}));
    launch(queue, kernel, NULL, NULL);
    CHECK(clReleaseKernel(kernel));
}

void memory_shut_gate(void) {
    gate = CREATE(clCreateUserEvent, context);
    CHECK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
}

void memory_open_gate(void) { CHECK(clSetUserEventStatus(gate, CL_COMPLETE)); }
