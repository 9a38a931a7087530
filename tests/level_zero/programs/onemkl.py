"""onemkl.py vm|blas|fft|lapack: one call into that part of oneMKL, through dpnp, checked against NumPy."""

import sys

import dpnp
import numpy as np

matrix = np.random.default_rng(0).random((32, 32), dtype=np.float32) + 8 * np.eye(32, dtype=np.float32)
calls = {
    "vm": lambda xp, a: xp.exp(a),
    "blas": lambda xp, a: xp.matmul(a, a),
    "fft": lambda xp, a: xp.fft.fft(a[0]),
    "lapack": lambda xp, a: xp.linalg.inv(a),
}
call = calls[sys.argv[1]]
result = call(dpnp, dpnp.asarray(matrix, device="level_zero:gpu"))
np.testing.assert_allclose(dpnp.asnumpy(result), call(np, matrix), rtol=1e-3, atol=1e-4)
