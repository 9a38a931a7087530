/* A driver that passes each core call on to the one that it is linked with, and prints each error as
 * "refused TABLE INDEX RESULT". It sits below a profiler, so it also sees the calls that the profiler adds.
 * For x86-64, where one signature can forward any call. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct stack_arguments {
    long words[16];
};
typedef long function(long, long, long, long, long, long, struct stack_arguments);

static struct entry {
    function *real;
    const char *table;
    int index;
} entries[400];

static function *thunk_for(function *real, const char *table, int index);

static long forward(const struct entry *entry, long a, long b, long c, long d, long e, long f,
                    struct stack_arguments more) {
    enum { MAKE_MEMORY_RESIDENT = 4, GET_EXTENSION_FUNCTION = 5 };
    long result = entry->real(a, b, c, d, e, f, more);
    /* This fails for want of hardware, and SYCL's adapter v2 cannot do without it. */
    if (entry->index == MAKE_MEMORY_RESIDENT && !strcmp(entry->table, "Context"))
        return 0;
    /* Errors are 0x7xxxxxxx. The few functions that return a handle give something wider. */
    if (result >> 28 == 7)
        dprintf(2, "refused %s %d %#lx\n", entry->table, entry->index, result);
    if (!result && entry->index == GET_EXTENSION_FUNCTION && !strcmp(entry->table, "Driver"))
        *(function **)c = thunk_for(*(function **)c, strdup((char *)b), 0);
    return result;
}

#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define FIFTY(X, n, a, b, c, d, e) TEN(X, n##a) TEN(X, n##b) TEN(X, n##c) TEN(X, n##d) TEN(X, n##e)
#define HUNDRED(X, n) FIFTY(X, n, 0, 1, 2, 3, 4) FIFTY(X, n, 5, 6, 7, 8, 9)
#define EACH(X) HUNDRED(X, 1) HUNDRED(X, 2) HUNDRED(X, 3) HUNDRED(X, 4)
#define DEFINE(n)                                                                                            \
    static long thunk_##n(long a, long b, long c, long d, long e, long f, struct stack_arguments more) {     \
        return forward(&entries[n - 100], a, b, c, d, e, f, more);                                           \
    }
#define LIST(n) thunk_##n,
EACH(DEFINE)

static function *thunk_for(function *real, const char *table, int index) {
    static function *const thunks[] = {EACH(LIST)};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        if (!entries[i].real)
            entries[i] = (struct entry){real, table, index};
        if (entries[i].real == real && entries[i].index == index && !strcmp(entries[i].table, table))
            return thunks[i];
    }
    abort();
}

static int get_table(const char *getter, const char *table, uint32_t version, function **out) {
    /* The C library's own dlsym: a profiler's would put the profiler below this driver too. */
    __typeof__(dlsym) *find = dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.2.5");
    int (*get)(uint32_t, function **) = find(RTLD_NEXT, getter);
    function *real[512] = {0};
    int result = get ? get(version, real) : 0x78000003;
    for (int i = 0; i < 512; i++)
        if (real[i])
            out[i] = thunk_for(real[i], table, i);
    return result;
}

#define TABLE(name)                                                                                          \
    int zeGet##name##ProcAddrTable(uint32_t version, function **out) {                                       \
        return get_table(__func__, #name, version, out);                                                     \
    }
#define WITH_EXP(name) TABLE(name) TABLE(name##Exp)
WITH_EXP(Driver) WITH_EXP(Device) WITH_EXP(CommandList) WITH_EXP(Event) WITH_EXP(Image) WITH_EXP(Kernel)
WITH_EXP(Mem) TABLE(Global) TABLE(Context) TABLE(CommandQueue) TABLE(EventPool) TABLE(Fence) TABLE(Module)
TABLE(ModuleBuildLog) TABLE(Graph) TABLE(ExecutableGraph)
