"""train.py [STEPS [WIDTH]]: trains a small network to tell two spirals apart. Run it with DEV=CL."""

import sys

import numpy as np
from tinygrad import Context, Tensor, nn

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 200
width = int(sys.argv[2]) if len(sys.argv) > 2 else 512
random = np.random.default_rng(0)


def spirals(count):
    labels = random.integers(0, 2, count)
    radius = random.uniform(0.1, 1, count)
    angle = 5 * radius + np.pi * labels
    points = np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)
    return Tensor(points.astype(np.float32)), Tensor(labels.astype(np.float32).reshape(-1, 1))


def weights(rows, columns):
    return Tensor(random.normal(0, rows**-0.5, (rows, columns)).astype(np.float32)).realize()


layers = [weights(2, width), weights(width, width), weights(width, 1)]
optimizer = nn.optim.SGD(layers, lr=0.05, momentum=0.9)

with Context(TRAINING=1):
    for step in range(steps):
        points, labels = spirals(2 * width)
        optimizer.zero_grad()
        scores = ((points @ layers[0]).relu() @ layers[1]).relu() @ layers[2]
        loss = (scores.sigmoid() - labels).square().mean().backward()
        loss.realize(*optimizer.schedule_step())
        value = loss.item()
        if step % 50 == 0 or step == steps - 1:
            print(f"step {step}: loss {value:.6f}")
