"""Trains a transformer, and prints as JSON its losses, its steps' times and what torch.profiler saw."""

import argparse
import contextlib
import json
import os
import tempfile
import time
from itertools import repeat

import torch
from transformer import BATCH, DEVICE, mark, synchronize, transformer

parser = argparse.ArgumentParser()
parser.add_argument("--steps", type=int, default=5)
parser.add_argument("--layers", type=int, default=2)
parser.add_argument(
    "--windows", type=int, default=0, help="further runs of some steps, each between two marks"
)
parser.add_argument("--window-steps", type=int, default=5)
parser.add_argument("--profiler", action="store_true", help="runs torch.profiler in each window")
parser.add_argument("--compile", action="store_true")
parser.add_argument("--loader", action="store_true")
parser.add_argument("--nvtx", action="store_true")
args = parser.parse_args()

os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"
torch.use_deterministic_algorithms(not args.compile)
model = transformer(args.layers)
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
target = torch.randn(BATCH).to(DEVICE)
if args.compile:
    model = torch.compile(model, mode="reduce-overhead")
if args.loader:
    samples = torch.randn(args.steps * BATCH[0], *BATCH[1:])
    batches = iter(torch.utils.data.DataLoader(samples, BATCH[0], num_workers=2, pin_memory=True))
else:
    batches = repeat(torch.randn(BATCH))
losses, starts_ns = [], []


def step():
    starts_ns.append(time.perf_counter_ns())
    batch = next(batches).to(DEVICE, non_blocking=True)
    optimizer.zero_grad()
    loss = (model(batch) - target).square().mean()
    loss.backward()
    optimizer.step()
    losses.append(loss.item())


def window():
    if not args.profiler:
        for _ in range(args.window_steps):
            step()
        return None
    with torch.profiler.profile() as profiler:
        # torch.profiler drops a kernel that its clock puts just outside its window.
        time.sleep(0.05)
        for _ in range(args.window_steps):
            step()
        synchronize()
        time.sleep(0.05)
    with tempfile.TemporaryDirectory() as folder:
        profiler.export_chrome_trace(f"{folder}/trace.json")
        with open(f"{folder}/trace.json") as file:
            kernels = [event for event in json.load(file)["traceEvents"] if event.get("cat") == "kernel"]
    return {"kernels": len(kernels), "kernel_ns": 1000 * sum(event["dur"] for event in kernels)}


for _ in range(args.steps):
    with torch.cuda.nvtx.range("train step") if args.nvtx else contextlib.nullcontext():
        step()
windows = []
for _ in range(args.windows):
    mark()
    windows.append(window())
    mark()
reserved = torch.cuda.max_memory_reserved() if DEVICE.type == "cuda" else 0
print(json.dumps({"losses": losses, "windows": windows, "reserved": reserved, "starts_ns": starts_ns}))
