"""Segments batches of images, and empties PyTorch's cache after each to keep its memory low."""

import torch
from torch import nn
from twins import DEVICE, main

with torch.device(DEVICE):
    blocks = [(nn.Conv2d(64, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU()) for _ in range(3)]
    model = nn.Sequential(nn.Conv2d(3, 64, 3), *sum(blocks, ()), nn.Conv2d(64, 21, 1)).eval()
images = torch.randn(16, 3, 256, 256, device=DEVICE)
areas = torch.zeros(21, device=DEVICE)


@torch.no_grad()
def run(steps, is_mended):
    for _ in range(steps):
        areas.add_(model(images).softmax(1).sum((0, 2, 3)))
        if not is_mended:
            torch.cuda.empty_cache()  # planted: alloc-churn


main(run, steps=80)
