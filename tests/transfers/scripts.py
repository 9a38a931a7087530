"""Runs programs/transfers/script.c on each kind of memory, and reads the verdicts of `--check-transfers`."""

from collections import Counter
from dataclasses import dataclass

import pytest

from harness.compiler import build
from harness.places import PROGRAMS
from harness.profiler import Profile, Profiler
from harness.runtimes import opencl
from level_zero.builds import PROGRAMS as LEVEL_ZERO
from level_zero.builds import program
from level_zero.environment import BUILT_IN, on_test_driver

SOURCE = PROGRAMS / "transfers/script.c"
CHECK = ["--check-transfers"]
COPIES = ("up", "down", "copy")


@dataclass(frozen=True)
class Memory:
    driver: str
    kind: str

    def run(self, xpuprof: Profiler, steps: list[str], *options: str, **env: str) -> Profile:
        """The program must print what it does alone."""
        if self.driver == "level-zero":
            built, env = program(SOURCE, LEVEL_ZERO / "memory.c"), on_test_driver() | BUILT_IN | env
        else:
            built, env = build(SOURCE, "transfers/opencl.c"), opencl(self.driver) | env
        return xpuprof.run_unchanged(built, self.kind, *steps, env=env, options=[*CHECK, *options])


def on(*memories: str) -> pytest.MarkDecorator:
    """Runs a test once for each `DRIVER/KIND`, which it gets as `memory`."""
    cases = [
        pytest.param(Memory(*name.split("/")), id=name, marks=[] if "pocl3" in name else [pytest.mark.large])
        for name in memories
    ]
    return pytest.mark.parametrize("memory", cases)


def kinds(profile: Profile) -> Counter[str]:
    assert "panicked" not in profile.stderr
    return Counter(
        event["args"]["kind"] for event in profile.trace.of_phase("M") if event["name"] == "xpuprof_waste"
    )


def verdicts(profile: Profile, steps: list[str]) -> list[str]:
    """The steps, with each wasted copy's verdict after it, as the trace has them."""
    events = profile.trace.of_phase("M")
    kinds = {
        event["args"]["flow"]: event["args"]["kind"] for event in events if event["name"] == "xpuprof_waste"
    }
    flows = [event["id"] for event in profile.trace.of_phase("s") if event["cat"] == "ac2g"]
    work = [event for event in profile.trace.of_phase("X") if event["cat"].startswith(("gpu_", "kernel"))]
    # A peek at a Level Zero allocation is a copy of one byte.
    copies = sorted(
        flow
        for flow, one in zip(flows, work, strict=True)
        if one["cat"] == "gpu_memcpy" and one["args"]["bytes"] > 1
    )
    places = [place for place, step in enumerate(steps) if step.split()[0] in COPIES]
    judged = list(steps)
    for place, flow in zip(places, copies, strict=True):
        judged[place] += f" = {kinds.pop(flow)}" if flow in kinds else ""
    assert kinds == {}
    return judged


def assert_judged(xpuprof: Profiler, memory: Memory, *scenes: str, **env: str) -> Profile:
    """A scene is steps with commas between them. A copy that is wasted has ` = VERDICT` after it."""
    expected = [step.strip() for scene in scenes for step in scene.split(",")]
    steps = [step.partition(" = ")[0] for step in expected]
    profile = memory.run(xpuprof, steps, **env)
    judged = verdicts(profile, steps)
    assert judged == expected
    return profile
