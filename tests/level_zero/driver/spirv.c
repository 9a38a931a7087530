/* One pass over a 64-bit module. SPIR-V puts decorations before types, and types before functions. */
#include "spirv.h"

enum {
    MAGIC = 0x07230203, HEADER_WORDS = 5,
    OP_ENTRY_POINT = 15, OP_EXECUTION_MODE = 16, OP_TYPE_BOOL = 20, OP_TYPE_INT = 21, OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23, OP_TYPE_ARRAY = 28, OP_TYPE_STRUCT = 30, OP_TYPE_POINTER = 32,
    OP_TYPE_FORWARD_POINTER = 39, OP_CONSTANT = 43, OP_SPEC_CONSTANT_TRUE = 48, OP_SPEC_CONSTANT_FALSE = 49,
    OP_SPEC_CONSTANT = 50, OP_FUNCTION = 54, OP_FUNCTION_PARAMETER = 55, OP_DECORATE = 71,
    OP_EXECUTION_MODE_ID = 331, OP_TYPE_UNTYPED_POINTER = 4417,
    MODE_LOCAL_SIZE = 17, MODE_SUBGROUP_SIZE = 35, DECORATION_SPEC_ID = 1, DECORATION_PACKED = 10,
    DECORATION_LINKAGE = 41, LINKAGE_IMPORT = 1, STORAGE_WORKGROUP = 4, STORAGE_FUNCTION = 7,
};

/* What is known of one result id. */
struct id {
    size_t size, alignment;
    bool packed, pointer, specialised;
    uint32_t storage, pointee, value, spec_id;
    uint32_t kernel; /* index + 1, for an entry point's function */
};

struct reader {
    struct spirv *module;
    struct id *ids; /* ids[0] stands in for any id out of bounds */
    uint32_t bound, in_kernel;
};

static struct id *id(struct reader *reader, uint32_t number) {
    return &reader->ids[number < reader->bound ? number : 0];
}

static size_t round_up(size_t size, size_t alignment) {
    return alignment ? (size + alignment - 1) / alignment * alignment : size;
}

static void set_scalar(struct id *type, size_t size) { type->size = type->alignment = size; }

static void lay_out_struct(struct reader *reader, struct id *type, const uint32_t *members, uint32_t count) {
    type->alignment = 1;
    for (uint32_t i = 0; i < count; i++) {
        struct id *member = id(reader, members[i]);
        size_t alignment = type->packed ? 1 : member->alignment;
        type->size = round_up(type->size, alignment) + member->size;
        type->alignment = MAX(type->alignment, alignment);
    }
    type->size = round_up(type->size, type->alignment);
}

static void add_parameter(struct reader *reader, struct signature *kernel, struct id *type) {
    struct parameter parameter = {BY_VALUE, type->size, kernel->block_size};
    if (type->pointer && type->storage == STORAGE_FUNCTION) /* a structure by value */
        parameter.size = id(reader, type->pointee)->size;
    else if (type->pointer)
        parameter.passed = type->storage == STORAGE_WORKGROUP ? LOCAL_MEMORY : POINTER;
    kernel->block_size += round_up(parameter.size, 8);
    kernel->parameters = reallocarray(kernel->parameters, kernel->count + 1, sizeof parameter);
    kernel->parameters[kernel->count++] = parameter;
}

static void read_instruction(struct reader *reader, const uint32_t *word, uint32_t length) {
    struct spirv *module = reader->module;
    uint32_t operand[6] = {0};
    memcpy(operand, word + 1, MIN(length - 1, COUNT(operand)) * sizeof *word);
    struct id *first = id(reader, operand[0]), *second = id(reader, operand[1]);
    switch (word[0] & 0xffff) {
    case OP_ENTRY_POINT:
        module->kernels = reallocarray(module->kernels, module->kernel_count + 1, sizeof *module->kernels);
        module->kernels[module->kernel_count++] = (struct signature){
            strndup((const char *)(word + 3), length > 3 ? (length - 3) * sizeof *word : 0)};
        second->kernel = module->kernel_count;
        break;
    case OP_EXECUTION_MODE:
        if (first->kernel && operand[1] == MODE_LOCAL_SIZE)
            memcpy(module->kernels[first->kernel - 1].required_group, operand + 2, 3 * sizeof *word);
        if (first->kernel && operand[1] == MODE_SUBGROUP_SIZE)
            module->kernels[first->kernel - 1].required_simd = operand[2];
        break;
    case OP_DECORATE:
        first->packed |= operand[1] == DECORATION_PACKED;
        if (operand[1] == DECORATION_SPEC_ID) {
            first->specialised = true;
            first->spec_id = operand[2];
        }
        break;
    case OP_TYPE_BOOL:
        set_scalar(first, 1);
        break;
    case OP_TYPE_INT:
    case OP_TYPE_FLOAT:
        set_scalar(first, operand[1] / 8);
        break;
    case OP_TYPE_VECTOR:
        set_scalar(first, second->size * (operand[2] == 3 ? 4 : operand[2]));
        break;
    case OP_TYPE_ARRAY:
        first->size = second->size * id(reader, operand[2])->value;
        first->alignment = second->alignment;
        break;
    case OP_TYPE_STRUCT:
        lay_out_struct(reader, first, word + 2, length > 2 ? length - 2 : 0);
        break;
    case OP_TYPE_POINTER:
    case OP_TYPE_FORWARD_POINTER:
    case OP_TYPE_UNTYPED_POINTER:
        *first = (struct id){8, 8, .pointer = true, .storage = operand[1], .pointee = operand[2]};
        break;
    case OP_CONSTANT:
    case OP_SPEC_CONSTANT:
    case OP_SPEC_CONSTANT_TRUE:
    case OP_SPEC_CONSTANT_FALSE:
        second->value = operand[2];
        if (second->specialised) {
            module->constants =
                reallocarray(module->constants, module->constant_count + 1, sizeof *module->constants);
            module->constants[module->constant_count++] = (struct constant){second->spec_id, first->size};
        }
        break;
    case OP_FUNCTION:
        reader->in_kernel = second->kernel;
        break;
    case OP_FUNCTION_PARAMETER:
        if (reader->in_kernel)
            add_parameter(reader, &module->kernels[reader->in_kernel - 1], first);
        break;
    }
}

bool spirv_read(const void *bytes, size_t size, struct spirv *out) {
    *out = (struct spirv){0};
    size_t total = size / sizeof(uint32_t), at = HEADER_WORDS;
    if (total < HEADER_WORDS)
        return false;
    uint32_t *words = memcpy(malloc(size), bytes, size); /* the caller's bytes need not be aligned */
    struct reader reader = {out, words[0] == MAGIC ? calloc(words[3] + 1ull, sizeof(struct id)) : NULL,
                            words[3]};
    for (uint32_t length; reader.ids && at < total && (length = words[at] >> 16) && length <= total - at;
         at += length)
        read_instruction(&reader, words + at, length);
    bool whole = reader.ids && at == total;
    free(reader.ids);
    free(words);
    return whole;
}

/* Entry points come first, so `*function` is known by the time that the rest is judged. */
static bool needed_by(const char *kernel, uint32_t *function, const uint32_t *word, uint32_t length) {
    switch (word[0] & 0xffff) {
    case OP_ENTRY_POINT:
        if (strcmp((const char *)(word + 3), kernel))
            return false;
        *function = word[2];
        return true;
    case OP_EXECUTION_MODE:
    case OP_EXECUTION_MODE_ID:
        return word[1] == *function;
    case OP_DECORATE:
        return word[2] != DECORATION_LINKAGE || word[length - 1] == LINKAGE_IMPORT ||
               !strcmp((const char *)(word + 3), kernel);
    default:
        return true;
    }
}

void *spirv_only(const char *kernel, const void *bytes, size_t *size) {
    uint32_t *words = memcpy(malloc(*size), bytes, *size), function = 0;
    size_t kept = HEADER_WORDS;
    for (size_t at = HEADER_WORDS, length; at < *size / sizeof *words; at += length) {
        length = words[at] >> 16;
        if (needed_by(kernel, &function, words + at, length)) {
            memmove(words + kept, words + at, length * sizeof *words);
            kept += length;
        }
    }
    *size = kept * sizeof *words;
    return words;
}

void spirv_free(struct spirv *module) {
    for (uint32_t i = 0; i < module->kernel_count; i++) {
        free(module->kernels[i].name);
        free(module->kernels[i].parameters);
    }
    free(module->kernels);
    free(module->constants);
}
