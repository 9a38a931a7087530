"""What the CLI itself takes: around a program, to drain launches, and to read a trace."""

import os
import sys
from pathlib import Path

from harness.compiler import build_on_opencl
from harness.runtimes import opencl
from harness.shell import Word, finish, read_line
from measures.bench import Bench, header, row

# The larger makes a trace of about 1 GB.
LAUNCHES = [150_000, 1_500_000]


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
