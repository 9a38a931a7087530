"""openvino_inference.py [RUNS]: runs a small convolutional network on OpenVINO's GPU plugin."""

import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops

random = np.random.default_rng(0)
image = layer = ops.parameter([1, 3, 224, 224], np.float32)
channels = 3
for width, stride in [(32, 2), (32, 1), (64, 2), (64, 1), (128, 2), (128, 1), (256, 2), (256, 1)]:
    weights = random.normal(0, (2 / (9 * channels)) ** 0.5, (width, channels, 3, 3)).astype(np.float32)
    layer = ops.relu(ops.convolution(layer, weights, [stride, stride], [1, 1], [1, 1], [1, 1]))
    channels = width
classes = random.normal(0, 0.1, (channels, 10)).astype(np.float32)
scores = ops.softmax(ops.matmul(ops.reduce_mean(layer, [2, 3]), classes, False, False), 1)

request = ov.Core().compile_model(ov.Model([scores], [image]), "GPU").create_infer_request()
pixels = random.random((1, 3, 224, 224), np.float32)
for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 2000):
    result = request.infer([pixels])[0]
print(f"class {result.argmax()} at {result.max():.4f}")
