/* Counts the threads that the process starts. A driver may start one for a call that xpuprof adds, and then
 * unload itself from under it. */
#include "witness.h"
#include <dlfcn.h>
#include <pthread.h>

_Atomic unsigned threads_started;

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                            void *argument) {
    __typeof__(pthread_create) *real = dlvsym(RTLD_NEXT, "pthread_create", "GLIBC_2.2.5");
    threads_started++;
    return real(thread, attributes, run, argument);
}
