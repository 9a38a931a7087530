"""Measures what xpuprof costs, beside the bare program and any peers. docs/performance.md has the results."""

import argparse
import os
import shlex
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from measures import (
    call_log,
    command_line,
    device_time,
    documents,
    instructions,
    live,
    memory,
    older,
    python_stacks,
    recording,
    savings,
    scale,
    transfers,
)
from measures.bench import Bench

from harness import places
from harness.shell import Shell

MEASURES = {
    "launches": device_time.launches,
    "sampling": device_time.sampling,
    "programs": device_time.programs,
    "savings": savings.measure,
    "held-out-savings": savings.held_out,
    "opencl": instructions.on_opencl,
    "level-zero": instructions.on_level_zero,
    "python-instructions": python_stacks.instructions,
    "python-tinygrad": python_stacks.tinygrad,
    "python-tinygrad-instructions": python_stacks.tinygrad_instructions,
    "python-memory": python_stacks.memory,
    "python-sampler": python_stacks.sampler,
    "hashing": transfers.measure,
    "logging": call_log.measure,
    "start": command_line.start,
    "throughput": command_line.throughput,
    "capture": command_line.capture,
    "older": older.measure,
    "memory": memory.measure,
    "page": documents.page,
    "sqlite": documents.sqlite,
    "top": live.top,
    "keep-last": live.keep_last,
    "snapshot": live.snapshot,
    "recording": recording.measure,
    "scale": scale.measure,
}


def absolute(path: str) -> Path:
    return Path(path).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("measures", nargs="*", help=f"any of {', '.join(MEASURES)}; all by default")
    add("--cliloader", type=Path, help="the Intercept Layer's cliloader, to run as a peer")
    add("--peer", action="append", default=[], metavar="NAME=COMMAND", help="any other tool's command prefix")
    add("--program", action="append", default=[], help="a command line for `programs` to time")
    add("--older", type=absolute, metavar="BINARY", help="the xpuprof whose `report` `older` compares with")
    add(
        "--trace", type=absolute, action="append", default=[], help="a trace for `older`, in place of its own"
    )
    add("--rounds", type=int, default=7)
    add("--only", default="", metavar="REGEX", help="rows of `scale` or of a `python-` measure")
    add("--size", type=float, default=1, help="a factor on the sizes of the long measures")
    args = parser.parse_args()
    if unknown := set(args.measures) - set(MEASURES):
        parser.error(f"there is no measure called {', '.join(unknown)}")

    peers = {name: shlex.split(words) for name, _, words in (peer.partition("=") for peer in args.peer)}
    with tempfile.TemporaryDirectory() as folder:
        if args.cliloader:
            timing = ["--device-timing", "--host-timing", "--chrome-call-logging", "--chrome-device-timeline"]
            # It writes nothing to a relative folder.
            peers["cliloader"] = [str(args.cliloader.resolve()), "--quiet", *timing, "--dump-dir", folder]
        shell = Shell(Path(folder), os.environ)
        programs = [shlex.split(line) for line in args.program]
        bench = Bench(
            shell, places.binary(), peers, args.rounds, programs, args.only, args.size, args.older, args.trace
        )
        try:
            for name in args.measures or MEASURES:
                print(f"\n## {name}\n", flush=True)
                MEASURES[name](bench)
        finally:
            shell.close()


if __name__ == "__main__":
    main()
