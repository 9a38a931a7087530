/* Makes shared memory unreadable after a fill, until a fault, as a driver does that has moved it to the device.
 * MIGRATE turns that on, so a replay can do without. */
#include "ze_stage.h"
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>

enum { PAGE = 4096 };
static int *page;

static void fetch_back(int signal) {
    (void)signal;
    mprotect(page, PAGE, PROT_READ | PROT_WRITE);
}

int main(void) {
    open_stage();
    page = (int *)(((uintptr_t)shared_memory(3 * PAGE) + PAGE - 1) / PAGE * PAGE);
    int seven = 7;
    struct event done = plain_event(&gpu);
    CHECK(zeCommandListAppendMemoryFill(list, page, &seven, sizeof seven, PAGE, done.handle, 0, NULL));
    if (getenv("MIGRATE")) {
        while (((volatile int *)page)[PAGE / sizeof *page - 1] != 7 || ((volatile int *)page)[0] != 7) sched_yield();
        signal(SIGSEGV, fetch_back);
        mprotect(page, PAGE, PROT_NONE);
    }
    CHECK(zeEventHostSynchronize(done.handle, FOREVER));
    printf("%d\n", page[100]);
    return 0;
}
