/* Scenes in which the program errs, or uses memory in ways that are legal and rare. INPUT is what the last three write. */
#include "cl_stage.h"

static void refused_calls(void) {
    int *values = calloc(64, sizeof *values);
    values[63] = getpid();
    cl_mem small = clCreateBuffer(s.context, 0, 16, NULL, NULL);
    cl_event none = NULL;
    printf("too long: %d\n", clEnqueueWriteBuffer(queue, small, CL_TRUE, 0, 256, values, 0, NULL, NULL));
    printf("too many events: %d\n", clEnqueueWriteBuffer(queue, small, CL_TRUE, 0, 16, values, 1 << 20, &none, NULL));
}

static void constant_memory(void) {
    static const int table[1024] __attribute__((aligned(4096))) = {4, 5};
    cl_mem over = clCreateBuffer(s.context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, sizeof table, (void *)table, NULL);
    int *mapped = clEnqueueMapBuffer(queue, over, CL_TRUE, CL_MAP_READ, 0, 16, 0, NULL, NULL, NULL);
    printf("constant: %d\n", mapped[1]);
}

static void lent_twice(void) {
    int *memory = memset(aligned_alloc(4096, 8192), 0, 8192), seven = 7;
    cl_mem whole = clCreateBuffer(s.context, CL_MEM_USE_HOST_PTR, 8192, memory, NULL);
    clReleaseMemObject(clCreateBuffer(s.context, CL_MEM_USE_HOST_PTR, 128, memory, NULL));
    clEnqueueFillBuffer(queue, whole, &seven, sizeof seven, 0, 8192, 0, NULL, NULL);
    clEnqueueMapBuffer(queue, whole, CL_TRUE, CL_MAP_READ, 0, 8192, 0, NULL, NULL, NULL);
    printf("lent: %d %d\n", memory[0], memory[2047]);
}

static void written_map(void) {
    cl_mem buffer = clCreateBuffer(s.context, 0, sizeof(int), NULL, NULL);
    int *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, sizeof(int), 0, NULL, NULL, NULL);
    *mapped = setting("INPUT", 1);
    clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL);
    clFinish(queue);
}

static const size_t ORIGIN[] = {1, 1, 0}, EXTENT[] = {2, 2, 1};

static cl_mem new_image(void) {
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
    return CREATE(clCreateImage, s.context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &desc, NULL);
}

static void written_image(void) {
    cl_mem image = new_image();
    size_t pitch;
    char *mapped = CREATE(clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_WRITE, ORIGIN, EXTENT, &pitch, NULL, NO_EVENTS);
    mapped[pitch + 7] = setting("INPUT", 1);
    CHECK(clEnqueueUnmapMemObject(queue, image, mapped, NO_EVENTS));
    CHECK(clFinish(queue));
}

static void filled_image(void) {
    CHECK(clEnqueueFillImage(queue, new_image(), ((int[]){0, 0, 0, setting("INPUT", 1)}), ORIGIN, EXTENT, NO_EVENTS));
    CHECK(clFinish(queue));
}

int main(int argc, char **argv) {
    if (argc < 2) return 64;
    open_stage();
    return play(argv + 1, (struct scene[]){SCENE(refused_calls), SCENE(constant_memory), SCENE(lent_twice),
                                           SCENE(written_map), SCENE(written_image), SCENE(filled_image), {0}});
}
