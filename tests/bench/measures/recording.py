"""What `xpuprof record` costs, on the first OpenCL device that the environment offers."""

import sys
from functools import partial

from harness.compiler import build
from harness.places import PROGRAMS
from harness.shell import Word, finish, read_line
from measures.bench import Bench, Prefix, header, row
from measures.device_time import LENGTHS_US, calibrate
from measures.memory import child_running, peak_mb

TARGET = 1.5
TRAINING_STEPS = 30
STEPS, STEP_BYTES = 1_000, 64 * 1024


def training(bench: Bench, record: Prefix) -> None:
    """Recording turns tinygrad's compile cache off, so the bare run is timed with it and without."""
    program: list[Word] = [sys.executable, PROGRAMS / "train.py", TRAINING_STEPS]
    runs: dict[str, Prefix] = {
        "bare": ["env", "--unset=CCACHE"],
        "bare, CCACHE=0": ["env", "CCACHE=0"],
        "recorded": ["env", "--unset=CCACHE", *record],
    }
    trials = {name: partial(bench.seconds, *runs[name], *program, env={"DEV": "CL"}) for name in runs}
    found = bench.interleave(trials)
    header(
        f"train.py {TRAINING_STEPS}", "Seconds, median (range)", "Over bare", "Over bare, CCACHE=0", "Target"
    )
    for name, spread in found.items():
        ratios = (f"{spread.median / found[base].median:.3f}" for base in ("bare", "bare, CCACHE=0"))
        row(name, spread.show(), *ratios, TARGET if name == "recorded" else "")


def peaks_mb(bench: Bench, prefix: Prefix, steps: int) -> tuple[float, float]:
    """Of the process that is started, and of the program."""
    program = build("replay/stream.c")
    run = bench.shell.start(*prefix, program, steps, STEP_BYTES, "fresh")
    while read_line(run) != "done":
        pass
    peaks = peak_mb(run.pid), peak_mb(child_running(program, run.pid) if prefix else run.pid)
    finish(run)
    return peaks


def measure(bench: Bench) -> None:
    calibrate(bench, LENGTHS_US[:1])
    path = bench.shell.folder / "bench.rec"
    record: Prefix = [bench.binary, "record", "-o", path, "--"]
    training(bench, record)

    print(f"\nPeak memory, with {STEP_BYTES // 1024} KiB of new data read in each step\n")
    # The first run pays for the compiler, whose memory would hide any growth.
    peaks_mb(bench, [], 1)
    header("Steps", "Program alone, MB", "Program recorded, MB", "CLI, MB", "Recording, MB")
    for steps in (STEPS, 10 * STEPS):
        _, alone = peaks_mb(bench, [], steps)
        cli, recorded = peaks_mb(bench, record, steps)
        row(f"{steps:,}", *(f"{mb:.1f}" for mb in (alone, recorded, cli, path.stat().st_size / 1e6)))
        path.unlink()
