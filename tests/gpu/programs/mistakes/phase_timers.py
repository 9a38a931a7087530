"""Trains a transformer, with a wait after each phase of the step that is left over from timing them."""

import torch
from torch import nn
from twins import DEVICE, main

with torch.device(DEVICE):
    layer = nn.TransformerEncoderLayer(512, 8, 2048, batch_first=True)
    model = nn.TransformerEncoder(layer, 8, enable_nested_tensor=False)
optimizer = torch.optim.AdamW(model.parameters())
tokens = torch.randn(32, 256, 512, device=DEVICE)
module = torch.get_device_module(DEVICE)


def run(steps, is_mended):
    def end_phase():
        if not is_mended:
            module.synchronize()  # planted: needless-sync

    for _ in range(steps):
        loss = nn.functional.mse_loss(model(tokens), tokens)
        end_phase()
        loss.backward()
        end_phase()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        end_phase()
        optimizer.step()
        optimizer.zero_grad()
        end_phase()


main(run, steps=40)
