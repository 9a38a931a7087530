"""What tracing adds on the first OpenCL device that the environment offers. Use a GPU."""

import shlex
import statistics
import sys
from functools import partial

from harness.compiler import build
from harness.places import PROGRAMS
from harness.shell import Word
from measures.bench import Bench, header, row

LOOP = "bench/launch_loop.c"
LENGTHS_US = [7, 13, 58]
# Three kernels take turns, so each runs for several of these lengths, in a strict period.
MIXED_US = [8, 13, 30, 13, 13, 58, 8, 20, 500, 13, 13, 8]


def calibrate(bench: Bench, lengths_us: list[int]) -> dict[int, str]:
    """The spins that make a kernel of each length."""
    distinct = sorted(set(lengths_us))
    device, *spins = bench.shell.run(build(LOOP), "calibrate", *distinct).stdout.splitlines()
    print(f"Device: {device}\n")
    return dict(zip(distinct, spins, strict=True))


def launches(bench: Bench) -> None:
    def microseconds(*words: Word) -> float:
        return float(bench.shell.run(*words).stdout.split()[-1]) / 1000

    spins = calibrate(bench, LENGTHS_US)
    header("Kernel", "Run", "µs a launch, median (range)", "Over bare", "Over the floor")
    for length in LENGTHS_US:
        work: list[Word] = [400_000 // length // 100 * 100, spins[length]]
        trials = {
            name: partial(microseconds, *prefix, build(LOOP), "bare", *work)
            for name, prefix in bench.tools().items()
        }
        found = bench.interleave({"floor": partial(microseconds, build(LOOP), "floor", *work)} | trials)
        for name, spread in found.items():
            ratios = (f"{spread.median / found[base].median:.3f}" for base in ("bare", "floor"))
            row(f"{length} µs", name, spread.show(), *ratios)


def sampling(bench: Bench) -> None:
    """Sampled totals of a mixed, periodic workload beside those of full timing."""
    spins = calibrate(bench, MIXED_US)
    program: list[Word] = [build(LOOP), "bare", 24_000, *(spins[length] for length in MIXED_US)]
    runs = [
        [bench.xpuprof.run(*program, options=options).report["kernels"] for options in ([], ["--sample"])]
        for _ in range(bench.rounds)
    ]
    header("Kernel", "Full timing, ms", "Timed by --sample", "Stated error", "Median miss", "Worst miss")
    for name in sorted(kernel["name"] for kernel in runs[0][0]):
        full, sampled = ([k for run in runs for k in run[side] if k["name"] == name] for side in (0, 1))
        truth = statistics.median(kernel["total_ns"] for kernel in full)
        misses = [abs(kernel["total_ns"] / truth - 1) for kernel in sampled]
        timed = statistics.median(kernel["timed"] / kernel["count"] for kernel in sampled)
        stated = statistics.median(kernel["error_ns"] / truth for kernel in sampled)
        shares = (f"{share:.1%}" for share in (timed, stated, statistics.median(misses), max(misses)))
        row(name, f"{truth / 1e6:.1f}", *shares)


def programs(bench: Bench) -> None:
    """Whole processes, from start to the trace's being written."""
    calibrate(bench, LENGTHS_US[:1])
    header("Program", "Run", "Seconds, median (range)", "Over bare")
    for program in bench.programs or [["env", "DEV=CL", sys.executable, str(PROGRAMS / "train.py")]]:
        found = bench.time_under(bench.tools(), program)
        for name, spread in found.items():
            label = shlex.join(word.rpartition("/")[2] for word in program)
            row(label, name, spread.show(), f"{spread.median / found['bare'].median:.3f}")
