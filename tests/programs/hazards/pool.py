"""pool.py METHOD: four multiprocessing workers launch 25 times each through pyopencl."""

import multiprocessing
import sys


def work(launches):
    import numpy as np
    import pyopencl as cl

    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    counter = np.zeros(1, np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=counter)
    kernel = cl.Program(context, "kernel void increment(global int *x) { ++*x; }").build().increment
    for _ in range(launches):
        kernel(queue, (1,), None, buffer)
    cl.enqueue_copy(queue, counter, buffer)
    return int(counter[0])


if __name__ == "__main__":
    with multiprocessing.get_context(sys.argv[1]).Pool(2, maxtasksperchild=1) as pool:
        print("result", sum(pool.map(work, [25] * 4, chunksize=1)))
