/* Logs each call of the program's with its result, and each error that the driver gives to a call which
 * xpuprof added. On x86-64 one signature can forward any call. */
#include "witness.h"
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { THUNKS = 1000, NOT_READY = 1 };
/* This many polls of one object in a row are a wait. */
enum { POLLS_OF_A_WAIT = 16 };

struct stack_arguments {
    long words[16];
};
typedef long function(long, long, long, long, long, long, struct stack_arguments);

static struct thunk {
    const struct entry_point *entry;
    enum side side;
    function *real;
    after_call *after;
    bool polls, waits;
} thunks[THUNKS];
static size_t thunks_used;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The same call on the same object, and how many times in a row it was made. */
struct streak {
    const struct entry_point *entry;
    int object;
    unsigned length;
};

/* A call of the program's. One that a callback makes lies inside another. */
struct call {
    struct streak made, added;
    uint64_t number;
};
static PER_THREAD struct call *current;

uint64_t program_call(void) { return current ? current->number : 0; }

/* Only half of the first argument is compared, as the other half of a 32-bit argument is undefined. */
static bool is_same(struct streak streak, const struct thunk *thunk, const long *arguments) {
    return streak.entry == thunk->entry && streak.object == (int)arguments[0];
}

static bool is_poll_loop(struct streak *streak, const struct thunk *thunk, const long *arguments) {
    unsigned before = is_same(*streak, thunk, arguments) ? streak->length : 0;
    *streak = (struct streak){thunk->entry, arguments[0], before + 1};
    return thunk->polls && streak->length % POLLS_OF_A_WAIT == 0;
}

static long pass_on(const struct thunk *thunk, const long *arguments) {
    struct stack_arguments more;
    memcpy(&more, arguments + 6, sizeof more);
    const long *a = arguments;
    long result = thunk->real(a[0], a[1], a[2], a[3], a[4], a[5], more);
    if (thunk->after)
        thunk->after(thunk->side, arguments, &result);
    return result;
}

/* A failure that has no code, such as a null pointer from clSVMAlloc, is -1. */
static int status_of(const struct entry_point *entry, const long *arguments, long result) {
    if (entry->returns != HANDLE)
        return entry->returns == STATUS ? result : 0;
    const int *status = entry->status_argument < 0 ? NULL : (int *)arguments[entry->status_argument];
    return status ? *status : result ? 0 : -1;
}

static long call_from_program(const struct thunk *thunk, const long *arguments) {
    static PER_THREAD struct streak streak;
    static uint64_t calls;
    if (is_poll_loop(&streak, thunk, arguments))
        gpu_step();
    struct call call = {streak, .number = __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED)}, *outer = current;
    current = &call;
    long result = pass_on(thunk, arguments);
    current = outer;
    if (thunk->waits)
        note("unfinished from call %lu", gpu_oldest_call());
    int status = status_of(thunk->entry, arguments, result);
    note(status < 0 ? "%s gave %d" : "%s gave %#x", thunk->entry->name, status);
    return result;
}

static long call_to_driver(const struct thunk *thunk, const long *arguments) {
    struct spin spin = {thunk->entry->name}, *outer = current_spin;
    if (!current || !is_same(current->made, thunk, arguments))
        spin.within = current ? current->made.entry->name : "no call";
    static PER_THREAD struct streak outside_calls;
    if (spin.within && is_poll_loop(current ? &current->added : &outside_calls, thunk, arguments) &&
        gpu_is_busy())
        waited_for_gpu(&spin);
    current_spin = &spin;
    long result = pass_on(thunk, arguments);
    current_spin = outer;
    /* The call may have released a semaphore. */
    gpu_keep_pace();
    int status = status_of(thunk->entry, arguments, result);
    if (spin.within && status != 0 && status != NOT_READY)
        note(status < 0 ? "refused %s with %d, added in %s" : "refused %s with %#x, added in %s", spin.call,
             status, spin.within);
    if (spin.within && !strcmp(spin.call, "zeCommandListAppendQueryKernelTimestamps"))
        note("total timestamp_queries 1");
    return result;
}

__attribute__((noinline)) static long enter(const struct thunk *thunk, const long *registers,
                                            const struct stack_arguments *more) {
    long arguments[6 + sizeof *more / sizeof(long)];
    memcpy(arguments, registers, 6 * sizeof(long));
    memcpy(arguments + 6, more, sizeof *more);
    return (thunk->side == ABOVE ? call_from_program : call_to_driver)(thunk, arguments);
}

#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define FIFTY(X, n, a, b, c, d, e) TEN(X, n##a) TEN(X, n##b) TEN(X, n##c) TEN(X, n##d) TEN(X, n##e)
#define HUNDRED(X, n) FIFTY(X, n, 0, 1, 2, 3, 4) FIFTY(X, n, 5, 6, 7, 8, 9)
#define FIVE_HUNDRED(X, a, b, c, d, e) HUNDRED(X, a) HUNDRED(X, b) HUNDRED(X, c) HUNDRED(X, d) HUNDRED(X, e)
#define EACH(X) FIVE_HUNDRED(X, 10, 11, 12, 13, 14) FIVE_HUNDRED(X, 15, 16, 17, 18, 19)
#define DEFINE(n)                                                                                            \
    static long thunk_##n(long a, long b, long c, long d, long e, long f, struct stack_arguments more) {     \
        return enter(&thunks[n - THUNKS], (long[]){a, b, c, d, e, f}, &more);                                \
    }
#define LIST(n) thunk_##n,
EACH(DEFINE)
static function *const code[THUNKS] = {EACH(LIST)};

static bool can_poll(const char *name) {
    return strstr(name, "QueryStatus") || strstr(name, "Synchronize") || strstr(name, "zeEventQueryKernel") ||
           !strcmp(name, "clGetEventInfo");
}

/* The calls that a program makes in order to wait. To destroy an immediate list, or to release a queue,
 * is to wait for it. */
static bool is_a_wait(const char *name) {
    return strstr(name, "Synchronize") || !strcmp(name, "zeCommandListDestroy") ||
           !strcmp(name, "clFinish") || !strcmp(name, "clWaitForEvents") ||
           !strcmp(name, "clReleaseCommandQueue");
}

void *thunk_for(enum side side, const struct entry_point *entry, void *real, after_call *after) {
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < thunks_used && (thunks[i].entry != entry || thunks[i].side != side))
        i++;
    if (i == THUNKS)
        give_up("out of thunks");
    if (i == thunks_used)
        thunks[thunks_used++] =
            (struct thunk){entry, side, real, after, can_poll(entry->name), is_a_wait(entry->name)};
    pthread_mutex_unlock(&lock);
    return code[i];
}

void *thunk_in_place_of(enum side side, void *real) {
    for (size_t i = 0; i < thunks_used; i++)
        if (thunks[i].side == side && thunks[i].real == real)
            return code[i];
    return real;
}
