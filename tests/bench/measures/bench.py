"""What every measure works with: the tools to compare, interleaved rounds, and tables."""

import random
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness.profiler import Profiler
from harness.shell import Env, Shell, Word

Prefix = Sequence[Word]


@dataclass(frozen=True)
class Spread:
    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    def show(self, digits: int = 2) -> str:
        return f"{self.median:.{digits}f} ({min(self.values):.{digits}f} to {max(self.values):.{digits}f})"


@dataclass(frozen=True)
class Bench:
    shell: Shell
    binary: Path
    peers: Mapping[str, Prefix]
    rounds: int
    programs: list[list[str]]
    only: str
    size: float
    older: Path | None
    traces: list[Path]

    @property
    def xpuprof(self) -> Profiler:
        return Profiler(self.binary, self.shell)

    def tools(self) -> dict[str, Prefix]:
        """The words to put before a program, for each way of running it."""
        run: Prefix = [self.binary, "run", "-o", "out.json"]
        return {"bare": [], "xpuprof": [*run, "--"], "--sample": [*run, "--sample", "--"], **self.peers}

    def interleave(self, trials: Mapping[str, Callable[[], float]], repeat: int = 1) -> dict[str, Spread]:
        """Runs each trial once to warm up and then once a round, in an order that changes."""
        values: dict[str, list[float]] = {name: [] for name in trials}
        for _ in range(1 + self.rounds * repeat):
            for name in random.sample(list(trials), len(trials)):
                values[name].append(trials[name]())
        return {name: Spread(found[1:]) for name, found in values.items()}

    def seconds(self, *words: Word, env: Env = None) -> float:
        started = time.perf_counter()
        self.shell.run(*words, env=env)
        return time.perf_counter() - started

    def time_under(self, tools: Mapping[str, Prefix], program: Prefix, repeat: int = 1) -> dict[str, Spread]:
        trials = {name: partial(self.seconds, *prefix, *program) for name, prefix in tools.items()}
        return self.interleave(trials, repeat)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")
