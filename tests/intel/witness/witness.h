/* The witness is preloaded on both sides of xpuprof, around Intel's driver. It logs each call and each wait,
 * stands in for the GPU, and looks for writes after free. docs/internals/intel-driver-check.md says why. For x86-64.
 *
 *   INTEL_TEST_LOG=FILE     where it logs
 *   INTEL_TEST_PACE=slow    the GPU runs only while the host waits for it; otherwise work ends as it is
 * submitted INTEL_TEST_QUARANTINE=1 freed memory is poisoned, kept and checked */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))
/* Other models allocate on a thread's first use. */
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* log.c: one line, which starts with the thread's id. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The witness itself cannot go on. */
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* tables.c: what `dlsym` gives to one side. The program's calls pass ABOVE xpuprof, and then BELOW. */
enum side { ABOVE, BELOW };
EXPORTED void *witness_lookup(enum side side, void *library, const char *name, void *found);

/* calls.c */
struct entry_point {
    const char *name;
    const char *table; /* NULL for a function that is only looked up by name */
    int index;
    enum { STATUS, HANDLE, NOTHING } returns;
    int status_argument; /* `errcode_ret`, or -1 */
};
typedef void after_call(enum side side, const long *arguments, long *result);
/* A function that logs each call and passes it on. The first `real` that is given for a name stays. */
void *thunk_for(enum side side, const struct entry_point *entry, void *real, after_call *after);
/* The thunk that stands for `real`, or `real` if there is none. */
void *thunk_in_place_of(enum side side, void *real);
/* Numbers this thread's call of the program's that is in progress; 0 outside any. */
uint64_t program_call(void);

/* spins.c */
struct spin {
    const char *call, *within; /* `within` is the program's call, if xpuprof added this one */
    unsigned turns;
    bool noted;
    int64_t skipped_ns;
};
extern PER_THREAD struct spin *current_spin;
void waited_for_gpu(struct spin *spin);

/* driver.c */
void take_over_driver(const void *any_address_in_it);
bool is_in_driver(const void *address);
/* Writes to a table of the driver's, which may be a constant. */
void overwrite(void **slot, void *function);

/* gpu.c */
void gpu_map(uint64_t gpu_address, size_t size, void *memory);
void gpu_submit(const void *engine, uint64_t batch, bool wide_timestamps);
/* Runs the oldest work that can run, and what the same call of the program's submitted with it. */
bool gpu_step(void);
/* Runs all that can run, unless the pace is slow. */
void gpu_keep_pace(void);
bool gpu_is_busy(void);
/* The program's call that submitted the oldest unfinished work; UINT64_MAX if there is none. */
uint64_t gpu_oldest_call(void);
void gpu_report(void);

/* commands.c: one engine's command streamer. */
struct engine {
    uint64_t next, return_to; /* GPU addresses; `next` is 0 between batches */
    bool wide_timestamps;
    bool is_computing;      /* nothing has made it wait for its last kernel */
    uint64_t kernel_signal, kernel_signal_bytes; /* what that kernel writes to as it ends */
    uint32_t registers[32]; /* the general-purpose ones, in halves */
};
/* Runs until the batch ends or a semaphore holds it. Returns whether anything ran. */
bool run_commands(struct engine *engine);
/* Kernels after which the GPU makes its writes visible to the host, flushes of its data cache, and kernels
 * that a real GPU could start while the one before still runs. */
extern uint64_t system_memory_fences, cache_flushes, overlapping_kernels;
void *gpu_memory(uint64_t gpu_address);
uint64_t host_ns(void);
uint64_t gpu_ticks(uint64_t ns);

/* threads.c */
extern _Atomic unsigned threads_started;

/* quarantine.c */
enum { POISON = 0xa5 };
void quarantine_report(void);
