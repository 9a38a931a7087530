"""Each self-checking program in programs/, with the kernels that it runs, in order."""

from dataclasses import dataclass, field
from pathlib import Path

import pytest

from level_zero import builds
from level_zero.environment import BUILT_IN, LOADERS


@dataclass(frozen=True)
class Case:
    line: str
    kernels: list[str]
    loaders: list[str] = field(default_factory=lambda: LOADERS)
    # The runs whose timestamps it prints, counted over kernels and spans as they end.
    prints: list[int] = field(default_factory=list)

    def quickly(self) -> dict[str, str]:
        """Spares the OpenCL runtime's start, where the driver can do without it."""
        return BUILT_IN if set(self.kernels) <= {"increment", "decrement", "twice"} else {}

    def command(self) -> list[str | Path]:
        name, *arguments = self.line.split()
        return [builds.program(name), *arguments]


INCREMENT, TWICE = ["increment"], ["twice"]
CURRENT = ["1.33"]
GRAPH = (INCREMENT + TWICE) * 3 + INCREMENT

CASES = [
    Case("no_signal_event 3", INCREMENT * 3),
    Case("pool_events", INCREMENT * 6, prints=[3, 4]),
    Case("counter_events pool", INCREMENT * 3 + TWICE, prints=[3]),
    Case("counter_events intel", INCREMENT * 3 + TWICE, prints=[3]),
    Case("counter_events core", INCREMENT * 3 + TWICE, CURRENT, prints=[3]),
    Case("dependencies", INCREMENT + TWICE),
    Case("regular_list 4", INCREMENT * 12 + TWICE),
    Case("regular_copies", []),
    Case("regular_counters", INCREMENT * 5, CURRENT),
    Case("reused_timestamps", INCREMENT * 3, prints=[2]),
    Case("gated_list", INCREMENT * 3),
    Case("query_timestamps", INCREMENT * 3, prints=[0, 1, 2]),
    Case("append_lists", (INCREMENT + TWICE) * 3, CURRENT, prints=[8]),
    Case("launch_forms", INCREMENT * 4 + TWICE),
    Case("newer_forms", [*INCREMENT * 2, "reverse"], CURRENT),
    Case("kernel_properties", ["reverse"]),
    Case("linked_module", ["add_seven"]),
    Case("copy_forms", []),
    Case("image_copies", []),
    Case("handle_reuse", ["increment", "twice", "decrement"]),
    Case("graph intel", GRAPH, CURRENT, prints=[8]),
    Case("graph core", GRAPH, CURRENT, prints=[8]),
    Case("graph_replays", (INCREMENT + TWICE) * 6, CURRENT, prints=[16]),
    Case("graph_replays waited", (INCREMENT + TWICE) * 6, CURRENT),
    Case("intel_forms", INCREMENT + TWICE, CURRENT),
    Case("mutable_list", INCREMENT + TWICE, CURRENT, prints=[0, 1]),
    Case("default_context", INCREMENT * 2, CURRENT),
    Case("every_engine", INCREMENT * 2),
    Case("doubtful_events", INCREMENT * 6, prints=list(range(6))),
    Case("by_dlopen", INCREMENT * 3),
]

# Runs a test once for each case on each loader that has its calls.
every_case = pytest.mark.parametrize(
    ("case", "loader"),
    [pytest.param(case, loader, id=f"{case.line}-{loader}") for case in CASES for loader in case.loaders],
)
on_current_loader = pytest.mark.parametrize("loader", CURRENT)
