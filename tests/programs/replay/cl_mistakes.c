/* Scenes in which the program errs, or uses memory in ways that are legal and rare. INPUT is what `written_map` writes. */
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
    *mapped = getenv("INPUT") ? atoi(getenv("INPUT")) : 1;
    clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL);
    clFinish(queue);
}

int main(int argc, char **argv) {
    if (argc < 2) return 64;
    open_stage();
    return play(argv + 1, (struct scene[]){SCENE(refused_calls), SCENE(constant_memory), SCENE(lent_twice),
                                           SCENE(written_map), {0}});
}
