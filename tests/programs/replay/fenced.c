/* Takes answers of several kinds into buffers that each end at a page that cannot be touched, and trusts none of
 * them. It exits 70 if a byte before one has changed. tests/replay/format-1.rec holds its calls, so they must stay. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 1 << 16, COUNT = 16, FENCE = 0x5a };
static struct { unsigned char *page; size_t size; } buffers[16];
static size_t used;

static void *fenced(size_t size) {
    unsigned char *page = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(page + PAGE, PAGE, PROT_NONE);
    memset(page, FENCE, PAGE - size);
    buffers[used].page = page;
    buffers[used++].size = size;
    return page + PAGE - size;
}

static void CL_CALLBACK on_end(cl_event event, cl_int status, void *text) {
    (void)event;
    printf("%s %d\n", (const char *)text, status);
}

int main(void) {
    cl_platform_id *platform = fenced(sizeof *platform);
    cl_device_id *device = fenced(sizeof *device);
    cl_int *status = fenced(sizeof *status), *all = fenced(COUNT * sizeof *all), *box = fenced(6 * sizeof *box);
    cl_event *event = fenced(sizeof *event);
    char *profile = fenced(16);
    clGetPlatformIDs(1, platform, NULL);
    clGetDeviceIDs(*platform, CL_DEVICE_TYPE_ALL, 1, device, NULL);
    clGetDeviceInfo(*device, CL_DEVICE_PROFILE, 16, profile, fenced(sizeof(size_t)));
    cl_context context = clCreateContext(NULL, 1, device, NULL, NULL, status);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, *device, NULL, status);

    cl_int squares[COUNT];
    for (int i = 0; i < COUNT; i++) squares[i] = i * i;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof squares, squares, status);
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof squares, all, 0, NULL, event);
    size_t origin[3] = {0}, region[3] = {2 * sizeof *box, 2, 1};
    clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, region, 32, 0, 16, 0, box, 0, NULL, NULL);
    cl_int *lent = fenced(sizeof squares), one = 1;
    cl_mem over = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof squares, lent, status);
    clEnqueueFillBuffer(queue, over, &one, sizeof one, 0, sizeof squares, 0, NULL, NULL);
    clEnqueueMapBuffer(queue, over, CL_TRUE, CL_MAP_READ, 16, 48, 0, NULL, NULL, status);
    clSetEventCallback(*event, CL_COMPLETE, on_end, "ended");
    clFinish(queue);
    printf("%.16s %d %d %d\n", profile, all[COUNT - 1], box[5], lent[COUNT - 1]);

    for (size_t i = 0; i < used; i++)
        for (size_t at = 0; at < PAGE - buffers[i].size; at++)
            if (buffers[i].page[at] != FENCE) return 70;
    return 0;
}
