"""Reads the test driver's log, whose format README.md gives, and the times that the programs print."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True)
class DriverLog:
    path: Path

    def records(self, *types: str) -> list[Record]:
        records = map(json.loads, self.path.read_text().splitlines())
        return [record for record in records if record["type"] in types]

    def runs(self, *kinds: str) -> list[Record]:
        """What the engines ran, in the order in which it ended."""
        return [run for run in self.records("run") if run["kind"] in kinds]

    def kernel_names(self) -> list[str]:
        return [run["name"] for run in self.runs("kernel")]

    def calls(self) -> Counter[str]:
        """Needs ZE_TEST_LOG_CALLS=1."""
        return Counter(record["call"] for record in self.records("call"))

    def tick_ns(self) -> float:
        return 1e9 / self.records("init")[0]["ticks_per_second"]

    def complaints(self) -> list[Record]:
        return self.records("refused", "misuse")

    def hazards(self) -> list[tuple[str, str]]:
        """Lawful calls that would go wrong on Intel's driver: how, and which."""
        return [(record["kind"], record["call"]) for record in self.records("hazard")]

    def leaked(self) -> dict[str, int]:
        """Events and pools alive at exit, over every process and driver."""
        exits = self.records("exit")
        assert exits, "no process that used the driver reached its exit"
        return {kind: sum(record[kind] for record in exits) for kind in ("events", "pools")}


def ticks_of(runs: Iterable[Record]) -> list[tuple[int, int]]:
    return [(run["start_ticks"], run["end_ticks"]) for run in runs]


def printed(label: str, stdout: str) -> list[tuple[int, ...]]:
    """The numbers on each line that starts with `label`."""
    lines = map(str.split, stdout.splitlines())
    return [tuple(map(int, words[1:])) for words in lines if words[0] == label]
