"""What the CLI itself takes: around a program, to drain launches, and to read a trace."""

import os
import sys
from pathlib import Path

from harness.compiler import build_on_opencl
from harness.runtimes import opencl
from harness.shell import Word, finish, read_line
from measures.bench import Bench, Prefix, Spread, header, row

# The larger makes a trace of over 1 GB.
LAUNCHES = [180_000, 1_800_000]
CAPTURED = [1_000_000, 10_000_000]


def start(bench: Bench) -> None:
    tools = {name: prefix for name, prefix in bench.tools().items() if name != "--sample"}
    found = bench.time_under(tools, ["true"], repeat=10)
    header("Run of `true`", "Milliseconds, median", "Added")
    for name, spread in found.items():
        row(name, f"{1000 * spread.median:.1f}", f"{1000 * (spread.median - found['bare'].median):.1f}")


def own_cpu_seconds(pid: int) -> float:
    """Time in user mode, of all threads and no children. Writing to the disk is in the kernel."""
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11]) / os.sysconf(
        "SC_CLK_TCK"
    )


def cost(bench: Bench, *words: Word) -> tuple[float, float]:
    """A command's seconds of CPU, and its peak memory in MB."""
    *_, kibibytes, user, system = bench.shell.run("time", "-f", "%M %U %S", *words).stderr.split()
    return float(user) + float(system), int(kibibytes) * 1024 / 1e6


def throughput(bench: Bench) -> None:
    print("Device: the tests' null OpenCL driver\n")
    program = build_on_opencl("hazards/long_run.c")
    header("Launches", "Drained a second", "Trace, MB", "report, MB/s", "report, MB", "Times json.load")
    for launches in LAUNCHES:
        run = bench.xpuprof.start(
            program, "sync", launches, options=["--max-size", "4GB"], env=opencl("null")
        )
        read_line(run)
        assert run.stdin
        run.stdin.close()
        run.stdin = None
        # Waits for its end without reaping it, so that its figures can still be read.
        os.waitid(os.P_PID, run.pid, os.WEXITED | os.WNOWAIT)
        drained = launches / own_cpu_seconds(run.pid)
        finish(run)
        trace = bench.shell.folder / "out.json"
        megabytes = trace.stat().st_size / 1e6
        seconds, peak = min(cost(bench, bench.binary, "report", trace) for _ in range(3))
        python, _ = cost(bench, sys.executable, "-c", "import json; json.load(open('out.json'))")
        speeds = (f"{value:,.0f}" for value in (launches, drained, megabytes, megabytes / seconds, peak))
        row(*speeds, f"{python / seconds:.1f}")
        trace.unlink()


def capture(bench: Bench) -> None:
    print("Device: the tests' null OpenCL driver\n")
    program, path = build_on_opencl("hazards/long_run.c"), bench.shell.folder / "out.xpuprof"
    header("Launches", "Bytes for each", "Millions reported a second", "On one core", "report, MB")
    for launches in CAPTURED:
        bench.xpuprof.run(program, "sync", launches, options=["-o", path], env=opencl("null"))
        report: Prefix = [bench.binary, "report", path]
        one_core: Prefix = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
        found = bench.time_under({"all": [], "one": one_core}, report)
        rates = (Spread([launches / 1e6 / seconds for seconds in spread.values]) for spread in found.values())
        size, (_, peak) = path.stat().st_size / launches, cost(bench, *report)
        row(f"{launches:,}", f"{size:.1f}", *(rate.show(1) for rate in rates), f"{peak:.0f}")
        path.unlink()
