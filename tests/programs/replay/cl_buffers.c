/* How the contents of OpenCL buffers and images reach the host. */
#include "cl_stage.h"

enum { SIDE = 8, ROW = SIDE * sizeof(int) };

static void reads(void) {
    cl_mem buffer = new_ramp(100);
    show_buffer("blocking", buffer, 100);

    int first[COUNT] = {0}, second[COUNT] = {0}, part[COUNT];
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, first, NO_EVENTS));
    run("add", buffer, 100);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, second, NO_EVENTS));
    CHECK(clFinish(queue));
    show_ramp("before the kernel", first, 100, 1);
    show_ramp("after it", second, 200, 1);

    /* A blocking call completes the reads before it, and the later of two reads wins. */
    set_ramp(part, UNTOUCHED, 0);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, first, NO_EVENTS));
    run("add", buffer, 100);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, first, NO_EVENTS));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, ROW, ROW, part, NO_EVENTS));
    show_ramp("read twice", first, 300, 1);
    require_ramp("a part", part, SIDE, 300 + SIDE, 1);
    require_ramp("after the part", part + SIDE, COUNT - SIDE, UNTOUCHED, 0);

    /* A read is delivered once. */
    set_ramp(first, UNTOUCHED, 0);
    CHECK(clFinish(queue));
    show_ramp("reused by the host", first, UNTOUCHED, 0);
}

static void gated_read(void) {
    struct gated_read read;
    start_gated_read(&read, 400);
    CHECK(clFinish(new_queue(s, 0)));
    open_gate(&read);
    CHECK(clWaitForEvents(1, &read.done));
    show_ramp("after the wait", read.values, 400, 1);
}

/* What the gaps hold differs from run to run, so a replay that restores them shows. */
static int gap(void) { return -getpid(); }

/* Rows 1 and 2 of `values`, from column 1, hold the 3 by 2 block at (2, 4) of a ramp. The rest is gap. */
static void show_block(const char *label, const int *values, int first) {
    for (int i = 0; i < COUNT; i++) {
        int x = i % SIDE - 1, y = i / SIDE - 1;
        bool inside = x >= 0 && x < 3 && y >= 0 && y < 2;
        require_ramp(label, &values[i], 1, inside ? first + (4 + y) * SIDE + 2 + x : gap(), 0);
    }
    printf("%s: %d to %d\n", label, values[SIDE + 1], values[2 * SIDE + 3]);
}

static void rectangles(void) {
    const size_t from[] = {2 * sizeof(int), 4, 0}, to[] = {sizeof(int), 1, 0};
    const size_t block[] = {3 * sizeof(int), 2, 1};
    cl_mem buffer = new_ramp(500), copy = new_ramp(0);
    int values[COUNT];
    for (cl_bool blocking = 0; blocking < 2; blocking++) {
        set_ramp(values, gap(), 0);
        CHECK(clEnqueueReadBufferRect(queue, buffer, blocking, from, to, block, ROW, 0, ROW, 0, values,
                                      NO_EVENTS));
        if (!blocking) CHECK(clFinish(queue));
        show_block("a rectangle", values, 500);
    }
    /* Nor are the gaps part of what is uploaded. */
    CHECK(clEnqueueWriteBufferRect(queue, copy, CL_TRUE, from, to, block, ROW, 0, ROW, 0, values, NO_EVENTS));
}

static void images(void) {
    const size_t zero[] = {0, 0, 0}, whole[] = {SIDE, SIDE, 1}, from[] = {2, 4, 0}, block[] = {3, 2, 1};
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
    cl_mem image = CREATE(clCreateImage, s.context, CL_MEM_READ_WRITE, &format, &desc, NULL);
    CHECK(clEnqueueCopyBufferToImage(queue, new_ramp(600), image, 0, zero, whole, NO_EVENTS));

    int values[COUNT] = {0};
    CHECK(clEnqueueReadImage(queue, image, CL_TRUE, zero, whole, 0, 0, values, NO_EVENTS));
    show_ramp("a whole image", values, 600, 1);
    set_ramp(values, gap(), 0);
    CHECK(clEnqueueReadImage(queue, image, CL_FALSE, from, block, ROW, 0, values + SIDE + 1, NO_EVENTS));
    CHECK(clFinish(queue));
    show_block("a part of it", values, 600);

    size_t pitch = 0;
    char *mapped =
        CREATE(clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ, from, block, &pitch, NULL, NO_EVENTS);
    for (int y = 0; y < 2; y++)
        require_ramp("a mapped row", (int *)(mapped + y * pitch), 3, 600 + (4 + y) * SIDE + 2, 1);
    printf("mapped: %d, with a pitch of %zu\n", *(int *)mapped, pitch);
    CHECK(clEnqueueUnmapMemObject(queue, image, mapped, NO_EVENTS));
    CHECK(clFinish(queue));
}

static int *map(cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset) {
    return CREATE(clEnqueueMapBuffer, queue, buffer, blocking, flags, offset, SIZE - offset, NO_EVENTS);
}

/* The buffer holds a ramp from `first`. If it lives in the program's memory, that is at `home`. */
static void map_in_every_way(cl_mem buffer, int first, const int *home) {
    int *mapped = map(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0);
    REQUIRE(!home || mapped == home);
    show_ramp("mapped", mapped, first, 1);
    set_ramp(mapped, 7, 1);
    CHECK(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));

    run("add", buffer, 10);
    mapped = map(buffer, CL_FALSE, CL_MAP_READ, ROW);
    CHECK(clFinish(queue));
    REQUIRE(!home || mapped == home + SIDE);
    require_ramp("mapped from an offset", mapped, COUNT - SIDE, 17 + SIDE, 1);
    CHECK(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));

    mapped = map(buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0);
    set_ramp(mapped, 9, 1);
    CHECK(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
    show_buffer("written through a map", buffer, 9);
}

static void maps(void) { map_in_every_way(new_ramp(700), 700, NULL); }

static void host_pointer(void) {
    int *home = aligned_alloc(4096, 4096);
    set_ramp(home, 800, 1);
    cl_mem buffer = CREATE(clCreateBuffer, s.context, CL_MEM_USE_HOST_PTR, SIZE, home);
    REQUIRE(INFO(void *, clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR) == home);
    run("add", buffer, 1);
    map_in_every_way(buffer, 801, home);
}

int main(int argc, char **argv) {
    REQUIRE(argc > 1);
    open_stage();
    return play(argv + 1, (struct scene[]){SCENE(reads), SCENE(gated_read), SCENE(rectangles), SCENE(images),
                                           SCENE(maps), SCENE(host_pointer), {0}});
}
