/* As a library, the null driver with every function made to refuse. As a program, one call to each.
 * A test writes entry_points.inc from the headers. */
#include "null_driver/objects.c"

#include "entry_points.inc"

/* The null driver has this among its commands, which are left out. */
void delay(const char *call) { (void)call; }

__attribute__((constructor)) static void refuse_everything(void) {
#define REFUSE(name) dispatch.name = refuse_##name;
    EACH(REFUSE)
}

int main(void) {
    cl_platform_id handle;
    CHECK(clGetPlatformIDs(1, &handle, NULL));
#define TRY(name) try_##name(handle);
    EACH(TRY)
}
