/* Holds 1, 3, 7, 6, 14, 12, 4 and 0 MiB of device memory in turn. */
#include "setup.h"

enum { MIB = 1 << 20 };

int main(void) {
    struct setup s = set_up();
    cl_mem one = CREATE(clCreateBuffer, s.context, 0, 1 * MIB, NULL);
    cl_image_format four_bytes = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1024, .image_height = 512};
    cl_mem two = CREATE(clCreateImage, s.context, 0, &four_bytes, &shape, NULL);
    cl_mem four = CREATE(clCreateBufferWithProperties, s.context, NULL, 0, 4 * MIB, NULL);

    /* Neither a sub-buffer nor a second reference is new memory. The sub-buffer keeps its parent alive. */
    cl_mem part =
        CREATE(clCreateSubBuffer, four, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, MIB});
    CHECK(clReleaseMemObject(four));
    CHECK(clRetainMemObject(two));
    CHECK(clReleaseMemObject(two));

    CHECK(clReleaseMemObject(one));
    void *eight = clSVMAlloc(s.context, 0, 8 * MIB, 0);
    REQUIRE(eight);
    CHECK(clReleaseMemObject(two));
    clSVMFree(s.context, eight);
    CHECK(clReleaseMemObject(part));
}
