/* Somebody else's preloaded library. It wraps getppid through RTLD_NEXT, which finds the wrapper itself
 * if dlsym mistakes its caller, and calls it at exit. TAG tells two copies apart. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

pid_t getppid(void) {
    static int depth;
    if (depth++) _exit(71);
    pid_t (*next)(void) = dlsym(RTLD_NEXT, "getppid");
    if (!strcmp(program_invocation_short_name, "launches")) dprintf(1, "through %d\n", TAG);
    pid_t parent = next();
    depth--;
    return parent;
}

__attribute__((destructor)) static void unload(void) { getppid(); }
