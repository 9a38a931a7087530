"""Shows that memory does not grow with the length of a run. docs/testing.md says how to run it."""

import argparse
import os
import re
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from harness import places
from harness.compiler import build_on_opencl
from harness.profiler import Profiler
from harness.runtimes import opencl
from harness.shell import Shell, finish, read_line


def peak_mb(pid: int) -> float:
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def child_running(program: Path, parent: int) -> int:
    lists = Path(f"/proc/{parent}/task").glob("*/children")
    children = [int(pid) for path in lists for pid in path.read_text().split()]
    [child] = [pid for pid in children if Path(f"/proc/{pid}/exe").samefile(program)]
    return child


def measure(xpuprof: Profiler, waiting: str, launches: int) -> str:
    program = build_on_opencl("hazards/long_run.c")
    alone = xpuprof.shell.start(program, waiting, launches)
    read_line(alone)
    alone_mb = peak_mb(alone.pid)
    finish(alone)

    started = time.monotonic()
    run = xpuprof.start(program, waiting, launches)
    read_line(run)
    added_mb = peak_mb(child_running(program, run.pid)) - alone_mb
    cli_mb = peak_mb(run.pid)
    profile = xpuprof.finish(run)
    seconds = time.monotonic() - started

    profile.assert_complete({"increment": launches})
    trace_mb = profile.path.stat().st_size / 1e6
    profile.path.unlink()
    return f"| {waiting} | {launches:,} | {added_mb:.1f} | {cli_mb:.1f} | {trace_mb:.0f} | {seconds:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("launches", type=int, nargs="*", default=[1_000_000, 10_000_000])
    counts = parser.parse_args().launches
    with tempfile.TemporaryDirectory() as folder:
        shell = Shell(Path(folder), os.environ | opencl("null"))
        print("Device: the tests' null OpenCL driver\n")
        print("| Waits | Launches | Added to the program, MB | CLI, MB | Trace, MB | Seconds |")
        print("|---|--:|--:|--:|--:|--:|")
        try:
            for waiting in ("sync", "poll", "never"):
                for launches in counts:
                    print(measure(Profiler(places.binary(), shell), waiting, launches), flush=True)
        finally:
            shell.close()


if __name__ == "__main__":
    main()
