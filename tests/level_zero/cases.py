"""Each self-checking program in programs/, with the kernels that it runs, in order."""

from dataclasses import dataclass, field
from pathlib import Path

import pytest

from level_zero import builds
from level_zero.environment import LOADERS


@dataclass(frozen=True)
class Case:
    line: str
    kernels: list[str]
    loaders: list[str] = field(default_factory=lambda: LOADERS)

    def command(self) -> list[str | Path]:
        name, *arguments = self.line.split()
        return [builds.program(name), *arguments]


INCREMENT, TWICE = ["increment"], ["twice"]
CURRENT = ["1.33"]

CASES = [
    Case("no_signal_event 3", INCREMENT * 3),
    Case("pool_events", INCREMENT * 6),
    Case("counter_events pool", INCREMENT * 3 + TWICE),
    Case("counter_events intel", INCREMENT * 3 + TWICE),
    Case("counter_events core", INCREMENT * 3 + TWICE, CURRENT),
    Case("dependencies", INCREMENT + TWICE),
    Case("regular_list 4", INCREMENT * 12 + TWICE),
    Case("query_timestamps", INCREMENT * 3),
    Case("append_lists", (INCREMENT + TWICE) * 3, CURRENT),
    Case("launch_forms", INCREMENT * 4 + TWICE),
    Case("newer_forms", [*INCREMENT * 2, "reverse"], CURRENT),
    Case("kernel_properties", ["reverse"]),
    Case("linked_module", ["add_seven"]),
    Case("copy_forms", []),
    Case("image_copies", []),
    Case("handle_reuse", ["increment", "twice", "decrement"]),
    Case("graph intel", (INCREMENT + TWICE) * 3 + INCREMENT),
    Case("graph core", (INCREMENT + TWICE) * 3 + INCREMENT, CURRENT),
    Case("mutable_list", INCREMENT + TWICE, CURRENT),
    Case("default_context", INCREMENT * 2, CURRENT),
    Case("every_engine", INCREMENT * 2),
    Case("doubtful_events", INCREMENT * 6),
    Case("by_dlopen", INCREMENT * 3),
]

# Runs a test once for each case on each loader that has its calls.
every_case = pytest.mark.parametrize(
    ("case", "loader"),
    [pytest.param(case, loader, id=f"{case.line}-{loader}") for case in CASES for loader in case.loaders],
)
