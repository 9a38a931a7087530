"""The implementations of programs/queue.h. Every hazard test runs once for each entry of a list here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.compiler import build_on_opencl
from harness.runtimes import opencl
from level_zero.builds import on_queue
from level_zero.environment import BUILT_IN, on_test_driver


@dataclass(frozen=True)
class Api:
    name: str
    build: Callable[[str], Path]
    env: Callable[[], dict[str, str]]
    launch_call: str
    sync_call: str
    large: bool = False
    # Whether a forked child's work on its parent's queue is followed. Level Zero leaves that undefined.
    inherits_queues: bool = True

    def __str__(self) -> str:
        return self.name


def _opencl_on(driver: str) -> Api:
    return Api(
        f"opencl-{driver}", build_on_opencl, lambda: opencl(driver), "clEnqueueNDRangeKernel", "clFinish"
    )


def _level_zero(name: str, switches: dict[str, str]) -> Api:
    calls = "zeCommandListAppendLaunchKernel", "zeEventHostSynchronize"
    return Api(
        name,
        on_queue,
        lambda: on_test_driver() | BUILT_IN | switches,
        *calls,
        large=True,
        inherits_queues=False,
    )


def as_parameters(apis: list[Api]) -> list[object]:
    return [pytest.param(api, id=api.name, marks=[pytest.mark.large] if api.large else []) for api in apis]


REAL = [_opencl_on("pocl3"), _level_zero("level-zero", {})]
LIGHT = [_opencl_on("null"), _level_zero("level-zero-no-threads", {"ZE_TEST_NO_THREADS": "1"})]
