"""Shows whether the cost of an item grows with the number of items, along each axis of a program."""

import re
import resource
import statistics
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness.compiler import build
from harness.places import PROGRAMS
from harness.runtimes import opencl
from harness.shell import Word, finish
from level_zero import builds
from level_zero.environment import BUILT_IN, on_test_driver
from measures.bench import Bench, header, row
from measures.memory import peak_mb

TIMES, TARGET = 10, 1.5
COMMANDS = ["bare", "run", "export", "record", "replay"]
# What is added to an empty run counts as at least this much, since less is noise.
LEAST_SECONDS, LEAST_MB = 0.005, 1.0

# Each axis, and its usual number of launches.
OPENCL = {
    **dict.fromkeys(["plain", "shapes", "queues"], 15_000),
    **dict.fromkeys(["names", "kernels", "queues-nosync", "queues-live", "queues-events"], 3_000),
    **dict.fromkeys(["contexts", "programs", "buffers", "buffers-live", "sizes", "parts"], 3_000),
    **dict.fromkeys(["events-live", "events-chain"], 3_000),
    **{"slow": 1_000, "threads": 500, "threads-live": 50, "forks": 100, "forks-live": 50, "execs": 50},
}
LEVEL_ZERO = {
    **dict.fromkeys(["plain", "long-list", "host-big"], 10_000),
    **dict.fromkeys(["lists", "lists-live", "regular", "regular-live", "events", "events-live"], 2_000),
    **dict.fromkeys(["memory", "memory-live", "host-live", "host-indirect", "device-indirect"], 2_000),
    **{"contexts": 300, "host-exposed": 200},
}


@dataclass(frozen=True)
class Axis:
    name: str
    program: list[Word]
    env: Mapping[str, str]
    usual: int


@dataclass(frozen=True)
class Cost:
    """CPU time is that of all processes."""

    seconds: float
    cli_mb: float
    program_mb: float


def axes() -> Iterator[Axis]:
    for name, usual in OPENCL.items():
        yield Axis(f"cl {name}", [build("bench/cl_axes.c"), name], opencl("null"), usual)
    test_driver = on_test_driver() | BUILT_IN | {"ZE_TEST_NO_THREADS": "1"}
    for name, usual in LEVEL_ZERO.items():
        yield Axis(f"ze {name}", [builds.program(PROGRAMS / "bench/ze_axes.c"), name], test_driver, usual)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(bench: Bench, words: list[Word], env: Mapping[str, str]) -> Cost:
    """The kernel keeps one peak for a process and its children, so the CLI's own is read as it runs."""
    before, cli_mb = children_seconds(), 0.0
    process = bench.shell.start(*words, env=env, stderr=subprocess.DEVNULL)
    while words[0] == bench.binary and process.poll() is None:
        # A process that is ending has no peak to read.
        with suppress(ValueError, OSError):
            cli_mb = peak_mb(process.pid)
        time.sleep(0.002)
    kibibytes = finish(process).stdout.strip() or 0
    return Cost(children_seconds() - before, cli_mb, int(kibibytes) * 1024 / 1e6)


def costs(bench: Bench, axis: Axis, items: int, commands: list[str]) -> dict[str, Cost]:
    """The median of each figure. `export` reads what `run` wrote, and `replay` what `record` wrote."""
    program: list[Word] = [*axis.program, items]
    files = trace, exported, recording = [Path(f"scale.{end}") for end in ("xpuprof", "json", "rec")]
    lines: dict[str, list[Word]] = {
        "bare": program,
        "run": [bench.binary, "run", "-o", trace, "--", *program],
        "export": [bench.binary, "export", trace, "-o", exported],
        "record": [bench.binary, "record", "-o", recording, "--", *program],
        "replay": [bench.binary, "replay", recording, "--", *program],
    }
    rounds = []
    for _ in range(bench.rounds):
        rounds.append({command: cost(bench, lines[command], axis.env) for command in commands})
        for file in files:
            (bench.shell.folder / file).unlink(missing_ok=True)
    figures = {command: [vars(found[command]).values() for found in rounds] for command in commands}
    return {name: Cost(*map(statistics.median, zip(*figures[name], strict=True))) for name in commands}


def growth(empty: float, usual: float, large: float, least: float) -> float:
    """The cost of an item at the large size, over that at the usual one."""
    return max(large - empty, least) / TIMES / max(usual - empty, least)


def measure(bench: Bench) -> None:
    print(f"Devices: the tests' drivers. Costs are those beyond a run with no item. Target: {TARGET}\n")
    header(
        *("Axis", "Items", "Command", "CPU for each, µs", f"At {TIMES} times", "Growth"),
        *("CLI, MB", "Program, MB", "Growth for each", ""),
    )
    worst: dict[str, list[tuple[float, float, str]]] = {}
    for axis in axes():
        wanted = [name for name in COMMANDS if re.search(bench.only, f"{axis.name} {name}")]
        needed = {*wanted, *({"export": "run", "replay": "record"}.get(name) for name in wanted)}
        items = max(1, round(axis.usual * bench.size))
        commands = [name for name in COMMANDS if name in needed]
        found = [costs(bench, axis, count, commands) for count in (0, items, TIMES * items)]
        for command in commands:
            empty, usual, large = (at_size[command] for at_size in found)
            cpu = growth(empty.seconds, usual.seconds, large.seconds, LEAST_SECONDS)
            memory = max(
                growth(empty.cli_mb, usual.cli_mb, large.cli_mb, LEAST_MB),
                growth(empty.program_mb, usual.program_mb, large.program_mb, LEAST_MB),
            )
            worst.setdefault(command, []).append((cpu, memory, axis.name))
            row(
                *(axis.name, f"{items:,}", command),
                f"{1e6 * (usual.seconds - empty.seconds) / items:.1f}",
                f"{1e6 * (large.seconds - empty.seconds) / items / TIMES:.1f}",
                f"{cpu:.2f}",
                f"{usual.cli_mb:.0f} to {large.cli_mb:.0f}" if usual.cli_mb else "",
                f"{usual.program_mb:.0f} to {large.program_mb:.0f}" if usual.program_mb else "",
                *(f"{memory:.2f}", "missed" if max(cpu, memory) > TARGET else ""),
            )
    print()
    header("Command", "Median growth of CPU time", "Worst", "Worst growth of memory", "Axes that miss")
    for command, rows in worst.items():
        slowest, largest = max(rows), max(rows, key=lambda found: found[1])
        row(
            *(command, f"{statistics.median(cpu for cpu, _, _ in rows):.2f}"),
            *(f"{slowest[0]:.2f} ({slowest[2]})", f"{largest[1]:.2f} ({largest[2]})"),
            ", ".join(name for *ratios, name in rows if max(ratios) > TARGET) or "none",
        )
