"""Filters an image through OpenCV's transparent API."""

import zlib

import cv2
import numpy as np

assert cv2.ocl.useOpenCL()
image = cv2.UMat(np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8))
for _ in range(3):
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    _, mask = cv2.threshold(cv2.flip(grey, 1), 100, 255, cv2.THRESH_BINARY)
    print("crc", zlib.crc32(mask.get().tobytes()))
