/* A command streamer for Xe-HPG, Xe-HPC and Xe2. It carries out the commands by which the driver learns that
 * work has ended, and when: stores, semaphores, register arithmetic and post-sync writes. A kernel or a copy
 * takes a microsecond and does nothing. The layouts are those of hw_cmds_generated_*.inl in
 * intel/compute-runtime. */
#include "witness.h"
#include <string.h>

enum { MI = 0, BLITTER = 2, PIPELINE = 3 };
enum {
    MI_SET_PREDICATE = 0x01,
    MI_BATCH_BUFFER_END = 0x0a,
    MI_MATH = 0x1a,
    MI_SEMAPHORE_WAIT = 0x1c,
    MI_STORE_DATA_IMM = 0x20,
    MI_LOAD_REGISTER_IMM = 0x22,
    MI_STORE_REGISTER_MEM = 0x24,
    MI_FLUSH_DW = 0x26,
    MI_LOAD_REGISTER_MEM = 0x29,
    MI_LOAD_REGISTER_REG = 0x2a,
    MI_ATOMIC = 0x2f,
    MI_BATCH_BUFFER_START = 0x31,
};
enum { RESOURCE_BARRIER = 0xac, PIPELINE_SELECT = 0x6904, COMPUTE_WALKER = 0x7208, PIPE_CONTROL = 0x7a00 };
enum {
    GLOBAL_TIMESTAMP = 0x358,
    CONTEXT_TIMESTAMP = 0x3a8,
    QUEUE_TIMESTAMP = 0x4c0,
    GENERAL_REGISTERS = 0x600
};
enum { WRITE_IMMEDIATE = 1, WRITE_TIMESTAMP = 3 };

uint64_t system_memory_fences, cache_flushes, overlapping_kernels;

static uint32_t bits(uint32_t word, int low, int high) { return word >> low & ((2u << (high - low)) - 1); }
static uint64_t quadword(const uint32_t *words) { return words[0] | (uint64_t)words[1] << 32; }
static uint64_t now(void) { return gpu_ticks(host_ns()); }

static bool is_freed(const uint32_t *word) { return *word == POISON * 0x01010101u; }

static void *data_at(uint64_t address) {
    uint32_t *data = gpu_memory(address);
    if (is_freed(data))
        note("the GPU ran into freed data");
    return data;
}

static void *target(const uint32_t *words) { return data_at(quadword(words) & ~3ull); }

static void store(void *to, uint64_t value, bool is_wide) { memcpy(to, &value, is_wide ? 8 : 4); }

static uint64_t work_a_microsecond(void) {
    for (uint64_t end = host_ns() + 1000; host_ns() < end;)
        ;
    return now();
}

/* Each engine has the same registers at its own base. */
static uint32_t in_engine(uint32_t address) { return address & 0x7fc; }

static uint32_t *general_register(struct engine *engine, uint32_t address) {
    uint32_t index = (in_engine(address) - GENERAL_REGISTERS) / 4;
    return index < 32 ? &engine->registers[index] : NULL;
}

static uint32_t read_register(struct engine *engine, uint32_t address) {
    uint32_t pair = in_engine(address) & ~4;
    if (pair == GLOBAL_TIMESTAMP || pair == CONTEXT_TIMESTAMP || pair == QUEUE_TIMESTAMP)
        return now() >> (address & 4 ? 32 : 0);
    return general_register(engine, address) ? *general_register(engine, address) : 0;
}

static void write_register(struct engine *engine, uint32_t address, uint32_t value) {
    if (general_register(engine, address))
        *general_register(engine, address) = value;
}

static void calculate(struct engine *engine, const uint32_t *steps, unsigned count) {
    enum {
        LOAD = 0x80,
        ADD = 0x100,
        SUB,
        AND,
        OR,
        STORE = 0x180,
        SOURCE_A = 0x20,
        ACCUMULATOR = 0x31,
        ZERO,
        CARRY
    };
    uint64_t sources[2] = {0}, result = 0;
    for (const uint32_t *step = steps; step < steps + count; step++) {
        uint32_t operation = bits(*step, 20, 31), first = bits(*step, 10, 19), second = bits(*step, 0, 9);
        if (operation == LOAD && second < 16)
            sources[first != SOURCE_A] = quadword(&engine->registers[2 * second]);
        else if (operation == STORE && first < 16 && second == ACCUMULATOR)
            store(&engine->registers[2 * first], result, true);
        else if (operation == STORE && first < 16 && (second == ZERO || second == CARRY))
            store(&engine->registers[2 * first], -(second == ZERO ? !result : sources[0] < sources[1]), true);
        else if (operation == ADD || operation == SUB)
            result = operation == ADD ? sources[0] + sources[1] : sources[0] - sources[1];
        else if (operation == AND || operation == OR)
            result = operation == AND ? sources[0] & sources[1] : sources[0] | sources[1];
        else
            give_up("the GPU does not know the arithmetic step %#x", *step);
    }
}

static void update_atomically(const uint32_t *command) {
    enum { MOVE = 4, INCREMENT, DECREMENT, ADD };
    bool is_wide = bits(command[0], 19, 20), has_operand = bits(command[0], 18, 18);
    uint64_t value = 0, operand = has_operand ? command[3] | (uint64_t)command[5] << 32 : 0;
    memcpy(&value, target(command + 1), is_wide ? 8 : 4);
    uint32_t operation = bits(command[0], 8, 12);
    if (operation < MOVE || operation > ADD)
        give_up("the GPU does not know the atomic command %#x", command[0]);
    uint64_t results[] = {operand, value + 1, value - 1, value + operand};
    store(target(command + 1), results[operation - MOVE], is_wide);
}

static bool is_released(struct engine *engine, const uint32_t *command) {
    if (bits(command[0], 16, 16))
        give_up("the GPU does not know the semaphore %#x", command[0]);
    bool is_indirect = bits(command[0], 17, 17);
    uint64_t wanted = is_indirect ? quadword(engine->registers) : command[1];
    uint64_t value = is_indirect ? quadword(target(command + 2)) : *(uint32_t *)target(command + 2);
    bool comparisons[8] = {value > wanted,  value >= wanted, value < wanted,
                           value <= wanted, value == wanted, value != wanted};
    return comparisons[bits(command[0], 12, 14)];
}

static void post_sync(uint32_t operation, uint64_t address, const uint32_t *data) {
    if (operation == WRITE_IMMEDIATE || operation == WRITE_TIMESTAMP)
        store(data_at(address), operation == WRITE_IMMEDIATE ? quadword(data) : now(), true);
}

/* Its timestamps are the context's and the global one at the start, and then both at the end. */
static void run_kernel(struct engine *engine, const uint32_t *command, unsigned length) {
    enum { FROM_POST_SYNC_TO_END = 13 };
    const uint32_t *sync = command + length - FROM_POST_SYNC_TO_END;
    overlapping_kernels += engine->is_computing;
    engine->is_computing = true;
    engine->kernel_signal = quadword(sync + 1);
    engine->kernel_signal_bytes = bits(sync[0], 0, 1) == WRITE_TIMESTAMP && engine->wide_timestamps ? 32 : 16;
    system_memory_fences += bits(sync[0], 11, 11);
    uint64_t start = now(), end = work_a_microsecond();
    /* Its group's size and the number of groups tell a program's kernel from one of the driver's. */
    note("kernel %ux%u %lu", bits(command[6], 0, 9) + 1, command[7], start + (end - start) / 2);
    if (bits(sync[0], 0, 1) != WRITE_TIMESTAMP)
        return post_sync(bits(sync[0], 0, 1), quadword(sync + 1), sync + 3);
    char *packet = target(sync + 1);
    for (int i = 0; i < 4; i++)
        store(packet + i * (engine->wide_timestamps ? 8 : 4), i < 2 ? start : end, engine->wide_timestamps);
}

static void run_pipe_control(struct engine *engine, const uint32_t *command) {
    bool stalls = bits(command[1], 20, 20);
    engine->is_computing &= !stalls;
    cache_flushes += bits(command[1], 5, 5);
    post_sync(bits(command[1], 14, 15), quadword(command + 2), command + 4);
}

static void run_mi(struct engine *engine, const uint32_t *command, unsigned length) {
    switch (bits(command[0], 23, 28)) {
    case MI_BATCH_BUFFER_START:
        if (bits(command[0], 15, 15) || bits(command[0], 18, 18))
            give_up("the GPU does not know the conditional jump %#x", command[0]);
        if (bits(command[0], 22, 22))
            engine->return_to = engine->next;
        engine->next = quadword(command + 1);
        break;
    case MI_BATCH_BUFFER_END:
        engine->next = engine->return_to;
        engine->return_to = 0;
        break;
    case MI_SET_PREDICATE:
        if (bits(command[0], 0, 5))
            give_up("the GPU does not know the predicate %#x", command[0]);
        break;
    case MI_MATH: calculate(engine, command + 1, length - 1); break;
    case MI_ATOMIC: update_atomically(command); break;
    case MI_STORE_DATA_IMM: memcpy(target(command + 1), command + 3, bits(command[0], 21, 21) ? 8 : 4); break;
    case MI_FLUSH_DW: post_sync(bits(command[0], 14, 15), quadword(command + 1) & ~7ull, command + 3); break;
    case MI_STORE_REGISTER_MEM: store(target(command + 2), read_register(engine, command[1]), false); break;
    case MI_LOAD_REGISTER_MEM: write_register(engine, command[1], *(uint32_t *)target(command + 2)); break;
    case MI_LOAD_REGISTER_REG: write_register(engine, command[2], read_register(engine, command[1])); break;
    case MI_LOAD_REGISTER_IMM:
        for (unsigned i = 1; i < length; i += 2)
            write_register(engine, command[i], command[i + 1]);
    }
}

static unsigned length_of(uint32_t header) {
    uint32_t type = bits(header, 29, 31);
    if (type != MI && type != BLITTER && type != PIPELINE && header >> 24 != RESOURCE_BARRIER)
        give_up("the GPU ran into %#x, which is no command", header);
    if ((type == MI && bits(header, 23, 28) < 0x10) || header >> 16 == PIPELINE_SELECT)
        return 1;
    return bits(header, 0, 7) + 2;
}

/* A semaphore for anything else leaves that kernel running. */
static bool awaits_last_kernel(const struct engine *engine, const uint32_t *command) {
    return command[0] >> 23 == MI_SEMAPHORE_WAIT &&
           quadword(command + 2) - engine->kernel_signal < engine->kernel_signal_bytes;
}

bool run_commands(struct engine *engine) {
    bool ran = false;
    for (; engine->next; ran = true) {
        const uint32_t *command = gpu_memory(engine->next);
        if (is_freed(command)) {
            note("the GPU ran into freed commands");
            engine->next = engine->return_to = 0;
            return true;
        }
        unsigned length = length_of(command[0]);
        if (command[0] >> 23 == MI_SEMAPHORE_WAIT && !is_released(engine, command))
            break;
        engine->next += 4 * length;
        if (awaits_last_kernel(engine, command) || command[0] >> 24 == RESOURCE_BARRIER)
            engine->is_computing = false;
        if (bits(command[0], 29, 31) == MI)
            run_mi(engine, command, length);
        else if (bits(command[0], 29, 31) == BLITTER)
            work_a_microsecond();
        else if (command[0] >> 16 == COMPUTE_WALKER)
            run_kernel(engine, command, length);
        else if (command[0] >> 16 == PIPE_CONTROL)
            run_pipe_control(engine, command);
    }
    return ran;
}
