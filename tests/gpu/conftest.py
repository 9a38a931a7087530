"""Fixtures of the suite that needs an NVIDIA GPU. Its tests share it, so none may count on quiet timing."""

import os
import shutil
from itertools import chain, zip_longest
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "gpu_profiler")

import toolkit  # noqa: E402
from gpu_profiler import GpuProfiler  # noqa: E402

from harness import places  # noqa: E402
from harness.shell import Shell  # noqa: E402

FOREIGN = ("COLUMNS", "CUDA_INJECTION", "NVTX_", "RANK", "WORLD_SIZE", "XPUPROF_")
SHARING_THE_MACHINE = {"OMP_NUM_THREADS": "1", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}


def pytest_addoption(parser):
    parser.addoption("--keep", type=Path, help="a folder in which to keep each test's traces and logs")
    parser.addoption("--nsys", type=Path, help="nsys, if it is neither on the PATH nor in Nsight Compute")
    parser.addoption("--cupti", type=Path, action="append", default=[], help="a libcupti.so for cuptis.py")
    parser.addoption("--seconds", type=int, default=300, help="the length of soak.py")


def pytest_collection_modifyitems(items):
    """A worker takes two tests at first. One of them is slow, so that all slow tests start early."""
    slow = [item for item in items if item.get_closest_marker("slow")]
    quick = [item for item in items if item not in slow]
    items[:] = filter(None, chain.from_iterable(zip_longest(slow, quick)))


@pytest.fixture
def shell(request, tmp_path):
    env = {name: value for name, value in os.environ.items() if not name.startswith(FOREIGN)}
    shell = Shell(tmp_path, env | SHARING_THE_MACHINE)
    yield shell
    shell.close()
    if keep := request.config.getoption("keep"):
        shutil.copytree(tmp_path, keep / request.node.name, dirs_exist_ok=True)


@pytest.fixture
def xpuprof(shell):
    return GpuProfiler(places.binary(), shell)


@pytest.fixture(scope="session")
def scenes():
    """programs/scenes.cu, with the CUDA runtime linked statically."""
    return toolkit.build("scenes.cu")
