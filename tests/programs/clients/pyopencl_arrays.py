"""Element-wise arithmetic and a reduction through pyopencl's arrays."""

import os

import numpy as np
import pyopencl as cl
import pyopencl.array

enqueue = cl._cl.enqueue_nd_range_kernel


def enqueue_and_log(queue, kernel, *rest, **options):
    with open(os.environ["LAUNCH_LOG"], "a") as log:
        print(kernel.function_name, file=log)
    return enqueue(queue, kernel, *rest, **options)


# The wheel's loader takes no layers, so launches are logged where Python hands them over.
if "LAUNCH_LOG" in os.environ:
    cl._cl.enqueue_nd_range_kernel = enqueue_and_log

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
values = cl.array.to_device(queue, np.arange(1000, dtype=np.int32))
for _ in range(10):
    values = values + values - 1
print("sum", cl.array.sum(values).get())
