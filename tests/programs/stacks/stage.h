/* What each library exports: it enqueues on its caller's queue after one event, and hands another back. */
#pragma once
#include "opencl/setup.h"
#include <dlfcn.h>

typedef cl_event stage(struct setup s, cl_command_queue queue, cl_mem counter, cl_event after);

static inline stage *stage_of(void *library) {
    REQUIRE(library);
    stage *run = (stage *)dlsym(library, "run_stage");
    REQUIRE(run);
    return run;
}
