"""Runs a model of two layers five times on OpenVINO's CPU plugin."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops

shape = [8, 64]
source = ops.parameter(shape, np.float32)
product = ops.matmul(source, np.ones((64, 64), np.float32), False, False)
model = ov.Core().compile_model(ov.Model([ops.softmax(product, 1)], [source]), "CPU")
for _ in range(5):
    result = model(np.ones(shape, np.float32))[0]
print(round(float(result.sum())))
