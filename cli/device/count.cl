// The kernel of `doctor --self-test`. Its results tell how often it ran, even if its launches overlap.
// count.spv is this file as SPIR-V: see docs/internals/extending.md.

kernel void count(global uint *cells, global uint *seen, uint rounds) {
    size_t item = get_global_id(0);
    if (item == 0) {
        // Each round needs the one before, so this takes about as long on a large device as on a small one.
        uint hash = 0;
        for (uint round = 0; round < rounds; round++)
            hash = (hash ^ hash >> 15) * 2654435761u + round;
        atomic_add(&cells[get_global_size(0)], hash);
    }
    seen[item] = atomic_inc(&cells[item]) + 1;
}
