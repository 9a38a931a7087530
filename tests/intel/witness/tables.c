/* Puts thunks wherever a loader finds the functions of Intel's driver: in what a getter fills, in the tables
 * that handles lead to, and in what a lookup by name returns. xpuprof does the same in between. */
#include "witness.h"
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* `known` and `carried_tables`, which entry_points.py writes from the upstream headers. */
#include "entry_points.h"

#define COUNT(array) (sizeof array / sizeof *array)
enum { LONGEST_TABLE = 512 };

static void *wrap(enum side side, const struct entry_point *entry, void *real);

static const struct entry_point *entry_named(const char *name) {
    for (size_t i = 0; i < COUNT(known); i++)
        if (!strcmp(known[i].name, name))
            return &known[i];
    static struct entry_point others[300];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    struct entry_point *entry = others;
    while (entry->name && strcmp(entry->name, name))
        if (++entry == others + COUNT(others))
            give_up("too many functions that no header declares");
    if (!entry->name)
        *entry = (struct entry_point){strdup(name), .returns = strstr(name, "clCreate") ? HANDLE : STATUS,
                                      .status_argument = -1};
    pthread_mutex_unlock(&lock);
    return entry;
}

static bool is_in(const struct entry_point *entry, const char *table) {
    return entry->table && !strcmp(entry->table, table);
}

/* A driver's handle starts with the address of a word of version, which the tables' addresses follow. */
static void patch_carried_tables(enum side side, const long *arguments, long *result) {
    void ****const *drivers = (void *)arguments[1];
    if ((int)*result || !drivers || !*(uint32_t *)arguments[0])
        return;
    for (size_t t = 0; t < COUNT(carried_tables); t++) {
        void **table = (**drivers)[1 + t];
        for (size_t i = 0; table && i < COUNT(known); i++)
            if (is_in(&known[i], carried_tables[t]))
                overwrite(&table[known[i].index], thunk_in_place_of(side, table[known[i].index]));
    }
}

static void patch_dispatch_table(enum side side, const long *arguments, long *result) {
    void ***const *platforms = (void *)arguments[1];
    static bool patched[2];
    if ((int)*result || !platforms || patched[side])
        return;
    patched[side] = true;
    void **table = **platforms;
    for (size_t i = 0; i < COUNT(known); i++)
        if (is_in(&known[i], "icd") && table[known[i].index])
            overwrite(&table[known[i].index], wrap(side, &known[i], table[known[i].index]));
}

static void *wrap_named(enum side side, long name, void *real) {
    return real ? wrap(side, entry_named((char *)name), real) : NULL;
}

static void wrap_level_zero_extension(enum side side, const long *arguments, long *result) {
    void **function = (void **)arguments[2];
    if (!(int)*result)
        *function = wrap_named(side, arguments[1], *function);
}

static void wrap_opencl_extension(enum side side, const long *arguments, long *result) {
    *result = (long)wrap_named(side, arguments[0], (void *)*result);
}

static void wrap_platforms_extension(enum side side, const long *arguments, long *result) {
    wrap_opencl_extension(side, arguments + 1, result);
}

/* This fails for want of hardware, and SYCL's adapter v2 cannot do without it. */
static void let_succeed(enum side side, const long *arguments, long *result) {
    if (side == BELOW)
        *result = 0;
}

static void *wrap(enum side side, const struct entry_point *entry, void *real) {
    static const struct {
        const char *name;
        after_call *after;
    } special[] = {
        {"zeDriverGet", patch_carried_tables},
        {"zeInitDrivers", patch_carried_tables},
        {"zeDriverGetExtensionFunctionAddress", wrap_level_zero_extension},
        {"zeContextMakeMemoryResident", let_succeed},
        {"clIcdGetPlatformIDsKHR", patch_dispatch_table},
        {"clGetExtensionFunctionAddress", wrap_opencl_extension},
        {"clGetExtensionFunctionAddressForPlatform", wrap_platforms_extension},
    };
    for (size_t i = 0; i < COUNT(special); i++)
        if (!strcmp(entry->name, special[i].name))
            return thunk_for(side, entry, real, special[i].after);
    return thunk_for(side, entry, real, NULL);
}

static struct getter {
    int (*real)(uint32_t version, void **table);
} getters[2][COUNT(carried_tables)];

/* A table's length depends on the version, so a blank one shows which entries the driver fills. */
static int fill_table(enum side side, size_t t, uint32_t version, void **table) {
    void *filled[LONGEST_TABLE] = {0};
    int result = getters[side][t].real(version, table);
    if (result || getters[side][t].real(version, filled))
        return result;
    for (size_t i = 0; i < COUNT(known); i++)
        if (is_in(&known[i], carried_tables[t]) && filled[known[i].index])
            table[known[i].index] = wrap(side, &known[i], filled[known[i].index]);
    return result;
}

#define DEFINE(t)                                                                                            \
    static int fill_above_##t(uint32_t version, void **table) {                                              \
        return fill_table(ABOVE, t, version, table);                                                         \
    }                                                                                                        \
    static int fill_below_##t(uint32_t version, void **table) { return fill_table(BELOW, t, version, table); }
#define LIST(t) {fill_above_##t, fill_below_##t},
EACH_TABLE(DEFINE)

static void *wrap_getter(enum side side, const char *name, void *real) {
    static void *const fillers[][2] = {EACH_TABLE(LIST)};
    for (size_t t = 0; t < COUNT(carried_tables); t++) {
        if (!strcmp(name, carried_tables[t])) {
            getters[side][t].real = real;
            return fillers[t][side];
        }
    }
    return real;
}

void *witness_lookup(enum side side, void *library, const char *name, void *found) {
    /* A handle of glibc's is the library's link map. */
    const struct link_map *map = library;
    bool is_level_zero = strstr(map->l_name, "libze_intel_gpu"), is_opencl = strstr(map->l_name, "libigdrcl");
    if (is_level_zero || is_opencl)
        take_over_driver(map->l_ld);
    if (is_level_zero)
        return wrap_getter(side, name, found);
    if (is_opencl &&
        (!strcmp(name, "clGetExtensionFunctionAddress") || !strcmp(name, "clIcdGetPlatformIDsKHR")))
        return wrap(side, entry_named(name), found);
    return found;
}
