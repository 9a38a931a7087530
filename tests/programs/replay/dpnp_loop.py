"""dpnp_loop.py STEPS KIND: a loop whose temporaries, in USM of that kind, are freed by SYCL's own threads."""

import sys

import dpnp
import numpy

steps, kind = int(sys.argv[1]), sys.argv[2]
heat = dpnp.zeros((192, 192), dtype="f4", usm_type=kind)
for step in range(steps):
    source = dpnp.asarray(numpy.full(heat.shape, step, "f4"), usm_type=kind)
    heat[1:-1, 1:-1] += (heat[:-2, 1:-1] + source[2:, 1:-1] + 1) * 0.25
    print(step, float(heat[1, 1]))
