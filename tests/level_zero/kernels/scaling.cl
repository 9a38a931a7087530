kernel void scale(global int *to, global int *from, int by) {
    to[get_global_id(0)] = from[get_global_id(0)] * by;
}

// Writes to memory that none of its arguments points at.
kernel void triple_indirectly(global ulong *address) { ((global int *)*address)[get_global_id(0)] *= 3; }
