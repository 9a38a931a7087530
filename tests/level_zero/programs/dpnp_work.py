"""A SYCL program: integer and float arithmetic, reductions and copies in dpnp, each checked against NumPy.

It ends with one kernel on a profiling queue, and prints that event's times in nanoseconds as JSON.
"""

import json

import dpctl
import dpnp
import numpy as np
from dpnp.tensor._tensor_elementwise_impl import _add

device = dpctl.SyclDevice("level_zero:gpu")
queue = dpctl.SyclQueue(device)

integers = np.arange(10_000, dtype=np.int32)
on_device = dpnp.asarray(integers, sycl_queue=queue)
doubled = on_device + on_device
np.testing.assert_array_equal(dpnp.asnumpy(doubled), integers + integers)
np.testing.assert_equal(int(dpnp.sum(doubled)), int(np.sum(integers + integers)))

floats = np.linspace(-1, 1, 4096, dtype=np.float32)
on_device = dpnp.asarray(floats, sycl_queue=queue)
squares = on_device * on_device
np.testing.assert_array_equal(dpnp.asnumpy(squares), floats * floats)
np.testing.assert_equal(float(dpnp.max(squares)), float(np.max(floats * floats)))
np.testing.assert_array_equal(dpnp.asnumpy(dpnp.copy(squares)), floats * floats)
np.testing.assert_array_equal(dpnp.asnumpy(dpnp.zeros(100, dtype=np.int32, sycl_queue=queue)), np.zeros(100))
queue.wait()

profiling = dpctl.SyclQueue(device, property="enable_profiling")
on_device = dpnp.asarray(integers, sycl_queue=profiling)
doubled = dpnp.empty_like(on_device)
profiling.wait()
# dpnp's public calls keep their events to themselves.
_, event = _add(on_device.get_array(), on_device.get_array(), doubled.get_array(), profiling)
profiling.wait()
np.testing.assert_array_equal(dpnp.asnumpy(doubled), integers + integers)
print(json.dumps({"start_ns": event.profiling_info_start, "end_ns": event.profiling_info_end}))
