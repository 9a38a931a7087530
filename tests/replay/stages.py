"""The programs of programs/replay that exist for both APIs, and the drivers that they are recorded on."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.compiler import build
from harness.places import PROGRAMS
from harness.runtimes import opencl
from level_zero import builds
from level_zero.environment import BUILT_IN, on_test_driver


def cl_program(name: str, *flags: str) -> Path:
    return build(f"replay/cl_{name}.c", flags=[*flags, "-lOpenCL"])


def ze_program(name: str, *flags: str) -> Path:
    return builds.program(PROGRAMS / f"replay/ze_{name}.c", libraries=flags)


@dataclass(frozen=True)
class Stage:
    name: str
    program: Callable[..., Path]
    # A driver that runs any kernel, and one that may run only the counting kernels but starts sooner.
    machine: Callable[[], dict[str, str]]
    quick_machine: Callable[[], dict[str, str]]


OPENCL = Stage("opencl", cl_program, lambda: opencl("pocl3"), lambda: opencl("pocl3"))
LEVEL_ZERO = Stage("level-zero", ze_program, on_test_driver, lambda: on_test_driver() | BUILT_IN)
STAGES = [
    pytest.param(OPENCL, id="opencl"),
    pytest.param(LEVEL_ZERO, id="level-zero", marks=pytest.mark.large),
]


def played(stdout: str) -> list[str]:
    """The scenes that ran to their end."""
    return [line.removeprefix("played ") for line in stdout.splitlines() if line.startswith("played ")]
