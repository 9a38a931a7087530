"""jax_train.py: trains a small network for five steps on the device that JAX_PLATFORMS names, and then sorts
and smooths its predictions. Prints the losses and the predictions as lines of JSON, unless there is no
hardware to compute them."""

import json
import os

import jax
import jax.numpy as jnp
import numpy as np

random = np.random.default_rng(0)
inputs = jnp.asarray(random.standard_normal((64, 32), dtype=np.float32))
labels = jnp.asarray(np.eye(8, dtype=np.float32)[random.integers(0, 8, 64)])
weights = [jnp.asarray(random.standard_normal(shape, dtype=np.float32) / 8) for shape in [(32, 64), (64, 8)]]


def predict(weights):
    return jax.nn.log_softmax(jnp.tanh(inputs @ weights[0]) @ weights[1])


def loss(weights):
    """The host takes the mean to print: Intel's CPU runtime miscompiles XLA's kernel for so short a sum."""
    of_each = -(predict(weights) * labels).sum(axis=1)
    return of_each.mean(), of_each


@jax.jit
def step(weights):
    slopes, of_each = jax.grad(loss, has_aux=True)(weights)
    return of_each, [weight - 0.5 * slope for weight, slope in zip(weights, slopes, strict=True)]


@jax.jit
def smoothed(weights):
    ordered = jnp.sort(predict(weights)[:, 0])
    return jax.lax.fori_loop(0, 3, lambda _, x: (x + jnp.roll(x, 1)) / 2, ordered)


losses = []
for _ in range(5):
    of_each, weights = step(weights)
    losses.append(float(np.asarray(of_each).mean()))
predictions = smoothed(weights).tolist()
if "ZE_TEST_NO_HARDWARE" not in os.environ:
    print(json.dumps(losses))
    print(json.dumps(predictions))
