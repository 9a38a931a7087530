"""The implementations of programs/queue.h. Every hazard test runs once for each entry of a list here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.compiler import build_on_opencl
from harness.runtimes import opencl


@dataclass(frozen=True)
class Api:
    name: str
    build: Callable[[str], Path]
    env: Callable[[], dict[str, str]]
    launch_call: str
    sync_call: str

    def __str__(self) -> str:
        return self.name


def _opencl_on(driver: str) -> Api:
    return Api(
        f"opencl-{driver}", build_on_opencl, lambda: opencl(driver), "clEnqueueNDRangeKernel", "clFinish"
    )


REAL = [_opencl_on("pocl3")]
LIGHT = [_opencl_on("null")]
