"""Drives the binary under test as a user does, and reads back what it wrote."""

import json
import subprocess
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.shell import Env, Shell, Word, finish
from harness.trace import Trace


class Profiler:
    def __init__(self, binary: Path, shell: Shell) -> None:
        self.binary = binary
        self.shell = shell

    def __call__(self, *words: Word, **how: Any) -> subprocess.CompletedProcess[str]:
        """Any command line, as `Shell.run` takes it."""
        return self.shell.run(self.binary, *words, **how)

    def start(
        self, *program: Word, options: Sequence[Word] = (), env: Env = None, **popen: Any
    ) -> subprocess.Popen[str]:
        return self.shell.start(self.binary, "run", *options, "--", *program, env=env, **popen)

    def finish(self, process: subprocess.Popen[str], status: int | None = 0, stdin: str = "") -> "Profile":
        """Waits for a run that `start` began, and that writes the default file."""
        return Profile(self, self.shell.folder / "out.json", finish(process, status, stdin))

    def run(self, *program: Word, status: int | None = 0, stdin: str = "", **how: Any) -> "Profile":
        return self.finish(self.start(*program, **how), status, stdin)

    def run_unchanged(self, *program: Word, env: Env = None, **how: Any) -> "Profile":
        """Runs a program alone and then profiled. It must succeed, and print the same."""
        alone = self.shell.run(*program, env=env)
        profile = self.run(*program, env=env, **how)
        assert profile.stdout == alone.stdout
        return profile

    def report(self, *words: Word) -> Any:
        return json.loads(self("report", *words, "--format", "json").stdout)


class Profile:
    """A finished `xpuprof run`. Its file is read on first use."""

    def __init__(self, profiler: Profiler, path: Path, result: subprocess.CompletedProcess[str]) -> None:
        self._profiler = profiler
        self.path = path
        self.status = result.returncode
        self.stdout = result.stdout
        self.stderr = result.stderr

    @cached_property
    def report(self) -> Any:
        return self._profiler.report(self.path)

    @cached_property
    def trace(self) -> Trace:
        return Trace(self.path)

    @property
    def launches(self) -> dict[str, int]:
        """Launches by kernel name, over all devices."""
        return self.sums("kernels", "name", "count")

    @property
    def timed(self) -> dict[str, int]:
        return self.sums("kernels", "name", "timed")

    @property
    def calls(self) -> dict[str, int]:
        return self.sums("calls", "name", "count")

    def sums(self, table: str, key: str, column: str) -> dict[Any, int]:
        totals: Counter[Any] = Counter()
        for row in self.report[table]:
            totals[row[key]] += row[column]
        return dict(totals)

    def assert_complete(self, launches: dict[str, int]) -> None:
        """Exactly these launches are in the report, all were timed, and nothing was lost."""
        assert self.launches == launches
        assert self.timed == launches
        assert (self.report["lost"]["records"], self.report["lost"]["untimed"]) == (0, 0)
