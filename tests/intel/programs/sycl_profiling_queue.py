"""More launches on a SYCL profiling queue than xpuprof lets go by before it collects, and then one wait."""

import dpctl
import dpnp
from dpnp.tensor._tensor_elementwise_impl import _add

queue = dpctl.SyclQueue("gpu", property="enable_profiling")
values = dpnp.empty(64, dtype="int32", sycl_queue=queue).get_array()
doubled = dpnp.empty(64, dtype="int32", sycl_queue=queue).get_array()
# dpnp's public calls keep their events to themselves.
events = [_add(values, values, doubled, queue)[1] for _ in range(300)]
queue.wait()
print("has a duration:", 0 < events[-1].profiling_info_start < events[-1].profiling_info_end)
