/* Handles. Their memory is never freed: a stale one is recognised until its address is reused, and
 * reuse is immediate, so that whoever keys a table by handle meets the hard case at once. */
#include "call.h"
#include <unistd.h>

static struct {
    struct object *free;
    unsigned created, alive;
} kinds[KINDS];
static pid_t owner;

/* Differs between two loaded copies of the driver, so that neither accepts the other's handles. */
static uint64_t tag_of(enum kind kind) { return ~(uintptr_t)&kinds[kind]; }

void *object_new(enum kind kind, size_t size) {
    struct object *object = kinds[kind].free;
    if (object)
        kinds[kind].free = object->next_free;
    else
        object = malloc(size);
    memset(object, 0, size);
    tables_attach(object);
    object->tag = tag_of(kind);
    object->id = ++kinds[kind].created;
    kinds[kind].alive++;
    if (kind == DRIVER)
        owner = getpid();
    return object;
}

void object_destroy(enum kind kind, void *handle) {
    struct object *object = handle;
    object->tag = 0;
    object->next_free = kinds[kind].free;
    kinds[kind].free = object;
    kinds[kind].alive--;
}

bool object_is(enum kind kind, const void *handle) {
    return handle && ((const struct object *)handle)->tag == tag_of(kind);
}

__attribute__((destructor)) static void log_survivors(void) {
    if (owner != getpid())
        return;
    lock();
    log_record("exit", "\"events\":%u,\"pools\":%u,\"lists\":%u,\"events_created\":%u,\"pools_created\":%u,"
               "\"lists_created\":%u",
               kinds[EVENT].alive, kinds[POOL].alive, kinds[LIST].alive, kinds[EVENT].created,
               kinds[POOL].created, kinds[LIST].created);
    unlock();
}
