/* transfers buffers|images|svm|usm: submits each form of command once. For each it prints the call, what
 * the command is and its size, as a profiler should report them. A checksum of the data comes last. */
#include "setup.h"
/* After setup.h, which chooses the API's version. */
#include <CL/cl_ext.h>
#include <string.h>

enum { SIZE = 1 << 16 };

static struct setup s;
static cl_command_queue queue;
static unsigned char in[SIZE], out[SIZE];
static const size_t zero[3];
static const cl_uint pattern[4] = {1, 2, 3, 4};

static void expect(const char *call, const char *what, size_t bytes) {
    printf("%s %s %zu\n", call, what, bytes);
}

#define ENQUEUE(what, bytes, call, ...)                                                                      \
    (expect(#call, what, bytes), CHECK(call(queue, __VA_ARGS__, 0, NULL, NULL)))
#define MAP(bytes, call, ...) (expect(#call, "map", bytes), CREATE(call, queue, __VA_ARGS__, 0, NULL, NULL))
#define REGION(...) ((size_t[]){__VA_ARGS__})
#define LOOK_UP(name) name##_fn name = (name##_fn)clGetExtensionFunctionAddressForPlatform(s.platform, #name)

static cl_mem new_buffer(void) { return CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, SIZE, in); }

static void buffers(void) {
    cl_mem a = new_buffer(), b = new_buffer();
    ENQUEUE("HtoD", 1000, clEnqueueWriteBuffer, a, CL_TRUE, 8, 1000, in);
    ENQUEUE("HtoD", 1100, clEnqueueWriteBuffer, a, CL_FALSE, 2000, 1100, in);
    ENQUEUE("HtoD", 30, clEnqueueWriteBufferRect, a, CL_FALSE, zero, zero, REGION(5, 3, 2), 16, 64, 0, 0,
            in + 9);
    ENQUEUE("DtoD", 4000, clEnqueueCopyBuffer, a, b, 0, 16, 4000);
    ENQUEUE("DtoD", 42, clEnqueueCopyBufferRect, a, b, zero, zero, REGION(7, 3, 2), 16, 64, 32, 128);
    ENQUEUE("fill", 512, clEnqueueFillBuffer, b, pattern, 16, 1024, 512);
    ENQUEUE("migrate", 2 * SIZE, clEnqueueMigrateMemObjects, 2, (cl_mem[]){a, b}, 0);
    ENQUEUE("migrate", SIZE, clEnqueueMigrateMemObjects, 1, &b, CL_MIGRATE_MEM_OBJECT_HOST);
    char *mapped = MAP(300, clEnqueueMapBuffer, b, CL_TRUE, CL_MAP_WRITE, 128, 300);
    memset(mapped, 9, 300);
    ENQUEUE("unmap", 300, clEnqueueUnmapMemObject, b, mapped);
    ENQUEUE("DtoH", 5000, clEnqueueReadBuffer, b, CL_FALSE, 0, 5000, out);
    ENQUEUE("DtoH", 66, clEnqueueReadBufferRect, b, CL_TRUE, zero, zero, REGION(11, 3, 2), 16, 64, 0, 0,
            out + 6000);
}

static cl_mem new_image(void) {
    cl_image_format four_bytes = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_image_desc square = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 64};
    return CREATE(clCreateImage, s.context, CL_MEM_COPY_HOST_PTR, &four_bytes, &square, in);
}

static void images(void) {
    cl_mem a = new_image(), b = new_image(), buffer = new_buffer();
    ENQUEUE("HtoD", 4 * 200, clEnqueueWriteImage, a, CL_FALSE, zero, REGION(20, 10, 1), 0, 0, in + 3);
    ENQUEUE("DtoD", 4 * 210, clEnqueueCopyImage, a, b, zero, zero, REGION(21, 10, 1));
    ENQUEUE("DtoD", 4 * 220, clEnqueueCopyImageToBuffer, b, buffer, zero, REGION(22, 10, 1), 0);
    ENQUEUE("DtoD", 4 * 230, clEnqueueCopyBufferToImage, buffer, a, 0, zero, REGION(23, 10, 1));
    ENQUEUE("fill", 4 * 24, clEnqueueFillImage, a, pattern, zero, REGION(12, 2, 1));
    size_t pitch;
    void *mapped =
        MAP(4 * 250, clEnqueueMapImage, a, CL_TRUE, CL_MAP_READ, zero, REGION(25, 10, 1), &pitch, NULL);
    ENQUEUE("unmap", 4 * 250, clEnqueueUnmapMemObject, a, mapped);
    ENQUEUE("DtoH", 4 * 260, clEnqueueReadImage, a, CL_TRUE, zero, REGION(26, 10, 1), 0, 0, out);
}

static void svm(void) {
    char *a = clSVMAlloc(s.context, 0, SIZE, 0), *b = clSVMAlloc(s.context, 0, SIZE, 0);
    REQUIRE(a && b);
    ENQUEUE("HtoD", 4000, clEnqueueSVMMemcpy, CL_FALSE, a + 100, in, 4000);
    ENQUEUE("DtoD", 3000, clEnqueueSVMMemcpy, CL_FALSE, b, a + 200, 3000);
    ENQUEUE("fill", 512, clEnqueueSVMMemFill, b + 1024, pattern, 16, 512);
    ENQUEUE("migrate", 384, clEnqueueSVMMigrateMem, 2, (const void *[]){a, b}, REGION(128, 256), 0);
    ENQUEUE("map", 300, clEnqueueSVMMap, CL_TRUE, CL_MAP_WRITE, b, 300);
    memset(b, 9, 300);
    ENQUEUE("unmap", 300, clEnqueueSVMUnmap, b);
    ENQUEUE("HtoH", 700, clEnqueueSVMMemcpy, CL_FALSE, out + 4000, in, 700);
    ENQUEUE("DtoH", 2000, clEnqueueSVMMemcpy, CL_TRUE, out, b + 10, 2000);
}

static void usm(void) {
    LOOK_UP(clDeviceMemAllocINTEL);
    LOOK_UP(clHostMemAllocINTEL);
    LOOK_UP(clSharedMemAllocINTEL);
    LOOK_UP(clEnqueueMemcpyINTEL);
    LOOK_UP(clEnqueueMemFillINTEL);
    LOOK_UP(clEnqueueMigrateMemINTEL);
    LOOK_UP(clMemBlockingFreeINTEL);
    char *a = CREATE(clDeviceMemAllocINTEL, s.context, s.device, NULL, SIZE, 0);
    char *b = CREATE(clDeviceMemAllocINTEL, s.context, s.device, NULL, SIZE, 0);
    char *host = CREATE(clHostMemAllocINTEL, s.context, NULL, SIZE, 0);
    char *shared = CREATE(clSharedMemAllocINTEL, s.context, s.device, NULL, SIZE, 0);
    ENQUEUE("HtoH", 5000, clEnqueueMemcpyINTEL, CL_FALSE, host, in, 5000);
    ENQUEUE("HtoD", 4000, clEnqueueMemcpyINTEL, CL_FALSE, a + 100, host + 1, 4000);
    ENQUEUE("DtoD", 3000, clEnqueueMemcpyINTEL, CL_FALSE, b, a + 200, 3000);
    ENQUEUE("fill", 512, clEnqueueMemFillINTEL, b + 1024, pattern, 16, 512);
    ENQUEUE("migrate", 384, clEnqueueMigrateMemINTEL, shared, 384, CL_MIGRATE_MEM_OBJECT_HOST);
    ENQUEUE("DtoH", 2000, clEnqueueMemcpyINTEL, CL_TRUE, out, b + 10, 2000);
    CHECK(clMemBlockingFreeINTEL(s.context, a));
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    s = set_up();
    queue = new_queue(s, 0);
    for (int i = 0; i < SIZE; i++) in[i] = i * 31 + i / 256;
    if (!strcmp(argv[1], "buffers")) buffers();
    if (!strcmp(argv[1], "images")) images();
    if (!strcmp(argv[1], "svm")) svm();
    if (!strcmp(argv[1], "usm")) usm();
    CHECK(clFinish(queue));
    unsigned checksum = 0;
    for (int i = 0; i < SIZE; i++) checksum = checksum * 33 + out[i];
    printf("checksum %u\n", checksum);
}
