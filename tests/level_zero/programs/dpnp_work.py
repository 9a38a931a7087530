"""A SYCL program: integer and float arithmetic, reductions and copies in dpnp, each checked against NumPy.

It ends with one kernel on a profiling queue, and prints that event's times in nanoseconds as JSON.
ZE_TEST_NO_HARDWARE=1 leaves out that ending and the checks, for a driver that runs nothing.
"""

import json
import os
import sys

import dpctl
import dpnp
import numpy as np
from dpnp.tensor._tensor_elementwise_impl import _add

no_hardware = "ZE_TEST_NO_HARDWARE" in os.environ
expect_equal = np.array_equal if no_hardware else np.testing.assert_array_equal
device = dpctl.SyclDevice("level_zero:gpu")
queue = dpctl.SyclQueue(device)

integers = np.arange(10_000, dtype=np.int32)
on_device = dpnp.asarray(integers, sycl_queue=queue)
doubled = on_device + on_device
expect_equal(dpnp.asnumpy(doubled), integers + integers)
expect_equal(int(dpnp.sum(doubled)), int(np.sum(integers + integers)))

floats = np.linspace(-1, 1, 4096, dtype=np.float32)
on_device = dpnp.asarray(floats, sycl_queue=queue)
squares = on_device * on_device
expect_equal(dpnp.asnumpy(squares), floats * floats)
expect_equal(float(dpnp.max(squares)), float(np.max(floats * floats)))
expect_equal(dpnp.asnumpy(dpnp.copy(squares)), floats * floats)
expect_equal(dpnp.asnumpy(dpnp.zeros(100, dtype=np.int32, sycl_queue=queue)), np.zeros(100))
queue.wait()
if no_hardware:
    sys.exit()

profiling = dpctl.SyclQueue(device, property="enable_profiling")
on_device = dpnp.asarray(integers, sycl_queue=profiling)
doubled = dpnp.empty_like(on_device)
profiling.wait()
# dpnp's public calls keep their events to themselves.
_, event = _add(on_device.get_array(), on_device.get_array(), doubled.get_array(), profiling)
profiling.wait()
expect_equal(dpnp.asnumpy(doubled), integers + integers)
print(json.dumps({"start_ns": event.profiling_info_start, "end_ns": event.profiling_info_end}))
