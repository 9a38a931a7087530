/* Built once for each SIDE. Loaders find a driver's functions by `dlsym`, which xpuprof interposes too. */
#include "witness.h"
#include <dlfcn.h>

static __typeof__(dlsym) *next;

static void *look_up(void *library, const char *name) {
    void *found = next(library, name);
    return found ? witness_lookup(SIDE, library, name, found) : NULL;
}

/* At -O2 this jumps to the next `dlsym`, which takes the scope of RTLD_NEXT from the return address. */
EXPORTED void *dlsym(void *library, const char *name) {
    if (!next)
        next = ((__typeof__(dlsym) *)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5"))(RTLD_NEXT, "dlsym");
    return (library == RTLD_NEXT || library == RTLD_DEFAULT ? next : look_up)(library, name);
}
