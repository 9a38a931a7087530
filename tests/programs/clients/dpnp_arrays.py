"""SYCL kernels and USM copies, through dpnp. Its float arithmetic would stay on the host."""

import dpnp

values = dpnp.arange(1000, dtype="int32")
for _ in range(5):
    values = values + values
print("sum", dpnp.asnumpy(values.sum()))
