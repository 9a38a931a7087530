"""What logging every call to a file costs, on a driver that takes no time. The CLI's work counts too."""

import shutil
from functools import partial

from harness.compiler import build_on_opencl
from harness.runtimes import opencl
from measures.bench import Bench, Prefix, header, row

CALLS = 200_000


def measure(bench: Bench) -> None:
    tools: dict[str, Prefix] = {
        "bare": [],
        "xpuprof --log-calls": [bench.binary, "run", "-o", "out.xpuprof", "--log-calls=logs/calls.log", "--"],
    }
    if peer := bench.peers.get("cliloader"):
        options = ["--call-logging", "--tid", "--output-to-file", "--dump-dir", f"{bench.shell.folder}/logs"]
        tools["cliloader --call-logging"] = [peer[0], *options]
    logs, program = bench.shell.folder / "logs", build_on_opencl("bench/repeat.c")

    def microseconds(prefix: Prefix, what: str) -> float:
        shutil.rmtree(logs, ignore_errors=True)
        logs.mkdir()
        seconds = bench.seconds(*prefix, program, what, CALLS, env=opencl("null"))
        lines = sum(path.read_bytes().count(b"\n") for path in logs.iterdir())
        if prefix and lines < CALLS:
            raise SystemExit(f"{prefix[0]!r} logged {lines} lines for {CALLS} calls")
        return seconds / CALLS * 1e6

    header("Call", "Run", "µs a call, median (range)")
    for what in ("cheap", "launch"):
        trials = {name: partial(microseconds, prefix, what) for name, prefix in tools.items()}
        for name, spread in bench.interleave(trials).items():
            row(what, name, spread.show())
