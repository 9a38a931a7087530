"""Takes an array through NumPy and back five times. In two of them, NumPy changes its last element."""

import dpnp

values = dpnp.arange(1000, dtype="int32")
for step in range(5):
    on_host = dpnp.asnumpy(values := values + values)
    on_host[-1] += step % 2
    values = dpnp.asarray(on_host)
assert dpnp.asnumpy(values)[-1] == 999 * 32 + 8 + 2
