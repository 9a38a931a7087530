"""The implementations of programs/queue.h. Every hazard test runs once for each entry of a list here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.compiler import build
from harness.places import PROGRAMS
from harness.runtimes import opencl
from level_zero import builds
from level_zero.environment import BUILT_IN, on_test_driver


@dataclass(frozen=True)
class Api:
    name: str
    # Takes a source, and more flags for the compiler.
    build_with: Callable[[str, Sequence[str]], Path]
    env: Callable[[], dict[str, str]]
    launch_call: str
    sync_call: str
    large: bool = False
    # Whether a forked child's work on its parent's queue is followed. Level Zero leaves that undefined.
    inherits_queues: bool = True

    def build(self, source: str) -> Path:
        return self.build_with(source, ())

    def __str__(self) -> str:
        return self.name


def _with_opencl(source: str, flags: Sequence[str]) -> Path:
    return build(source, "opencl/queue.c", flags=["-lOpenCL", *flags])


def _with_level_zero(source: str, flags: Sequence[str]) -> Path:
    return builds.program(PROGRAMS / source, builds.PROGRAMS / "queue.c", libraries=flags)


def _opencl_on(driver: str) -> Api:
    return Api(f"opencl-{driver}", _with_opencl, lambda: opencl(driver), "clEnqueueNDRangeKernel", "clFinish")


def _level_zero(name: str, switches: dict[str, str]) -> Api:
    calls = "zeCommandListAppendLaunchKernel", "zeEventHostSynchronize"
    return Api(
        name,
        _with_level_zero,
        lambda: on_test_driver() | BUILT_IN | switches,
        *calls,
        large=True,
        inherits_queues=False,
    )


def as_parameters(apis: list[Api]) -> list[object]:
    return [pytest.param(api, id=api.name, marks=[pytest.mark.large] if api.large else []) for api in apis]


REAL = [_opencl_on("pocl3"), _level_zero("level-zero", {})]
LIGHT = [_opencl_on("null"), _level_zero("level-zero-no-threads", {"ZE_TEST_NO_THREADS": "1"})]
