"""Shows that memory does not grow with the length of a run."""

import re
import time
from pathlib import Path

from harness.compiler import build_on_opencl
from harness.profiler import Profiler
from harness.runtimes import opencl
from harness.shell import finish, read_line
from measures.bench import Bench, header, row


def peak_mb(pid: int) -> float:
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def child_running(program: Path, parent: int) -> int:
    lists = Path(f"/proc/{parent}/task").glob("*/children")
    children = [int(pid) for path in lists for pid in path.read_text().split()]
    [child] = [pid for pid in children if Path(f"/proc/{pid}/exe").samefile(program)]
    return child


def long_run(xpuprof: Profiler, waiting: str, launches: int) -> None:
    program = build_on_opencl("hazards/long_run.c")
    alone = xpuprof.shell.start(program, waiting, launches, env=opencl("null"))
    read_line(alone)
    alone_mb = peak_mb(alone.pid)
    finish(alone)

    started = time.monotonic()
    run = xpuprof.start(program, waiting, launches, env=opencl("null"))
    read_line(run)
    added_mb = peak_mb(child_running(program, run.pid)) - alone_mb
    cli_mb = peak_mb(run.pid)
    profile = xpuprof.finish(run)
    seconds = time.monotonic() - started

    profile.assert_complete({"increment": launches})
    trace_mb = profile.path.stat().st_size / 1e6
    profile.path.unlink()
    row(waiting, f"{launches:,}", *(f"{value:.1f}" for value in (added_mb, cli_mb, trace_mb, seconds)))


def measure(bench: Bench) -> None:
    print("Device: the tests' null OpenCL driver\n")
    header("Waits", "Launches", "Added to the program, MB", "CLI, MB", "Trace, MB", "Seconds")
    for waiting in ("sync", "poll", "never"):
        for launches in (1_000_000, 10_000_000):
            long_run(bench.xpuprof, waiting, launches)
