"""Compares the speed of `report` with that of an older binary, on traces that both can read."""

import gzip
import json
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import foreign
from harness.compiler import build_on_opencl
from harness.profiler import Profiler
from harness.runtimes import opencl
from harness.shell import Word
from measures.bench import Bench, Prefix, Spread, header, row
from measures.scale import children_seconds

TARGET = 0.85
# The format, how the program waits, and its launches. If it never waits, each launch is a step.
RUNS = [
    ("xpuprof", "sync", 180_000),
    ("xpuprof", "sync", 3_000_000),
    ("xpuprof", "never", 180_000),
    ("pftrace", "sync", 180_000),
    ("json", "sync", 180_000),
]
TORCH_STEPS, TORCH_KERNELS = 200, 100


def write_torch_trace(path: Path) -> None:
    """A training loop, as torch.profiler would write it."""
    events = []
    for step in range(TORCH_STEPS):
        first = step * TORCH_KERNELS
        events.append(foreign.annotation(f"ProfilerStep#{step}", 20 * first, 20 * TORCH_KERNELS))
        for launch in range(first, first + TORCH_KERNELS):
            events += [
                foreign.call(f"aten::op{launch % 10}", 20 * launch + 1, 15, cat="cpu_op"),
                foreign.call("cudaLaunchKernel", 20 * launch + 5, 5, launch + 1),
                foreign.kernel(f"kernel{launch % 30}", 20 * launch + 12, 5 + launch % 7, launch + 1),
            ]
    path.write_bytes(gzip.compress(json.dumps(foreign.torch(events), indent=1).encode()))


def traces(bench: Bench, older: Path) -> Iterator[Path]:
    """The older binary writes them, since it may not know today's formats."""
    program, writer = build_on_opencl("hazards/long_run.c"), Profiler(older, bench.shell)
    for extension, waiting, count in RUNS:
        launches = round(count * bench.size)
        path = bench.shell.folder / f"{launches}-launches-{waiting}.{extension}"
        writer.run(program, waiting, launches, options=["-o", path], env=opencl("null"))
        yield path
        path.unlink()
    write_torch_trace(path := bench.shell.folder / "torch.json.gz")
    yield path


def cpu_seconds(bench: Bench, *words: Word) -> float:
    before = children_seconds()
    bench.shell.run(*words)
    return children_seconds() - before


def measure(bench: Bench) -> None:
    if not bench.older:
        print("There is nothing to compare with: give --older BINARY.")
        return
    print(f"Speed over that of {bench.older}, round by round. Target: {TARGET}\n")
    header("Trace", "MB", "On one core, by CPU time", "On all cores, by wall time", "")
    one_core: Prefix = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    clocks: list[Callable[..., float]] = [partial(cpu_seconds, bench, *one_core), bench.seconds]
    for path in bench.traces or traces(bench, bench.older):
        speeds = []
        for clock in clocks:
            binaries = {"older": bench.older, "newer": bench.binary}
            found = bench.interleave(
                {
                    name: partial(clock, at, "report", path, "--format", "json")
                    for name, at in binaries.items()
                }
            )
            pairs = zip(found["older"].values, found["newer"].values, strict=True)
            speeds.append(Spread([older / newer for older, newer in pairs]))
        verdict = "missed" if min(speed.median for speed in speeds) < TARGET else ""
        row(path.name, f"{path.stat().st_size / 1e6:.1f}", *(speed.show() for speed in speeds), verdict)
