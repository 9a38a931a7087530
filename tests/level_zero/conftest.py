"""Fixtures that put `shell`, and so `xpuprof`, on the test driver."""

import pytest

pytest.register_assert_rewrite("level_zero.agreement")

from level_zero.driver_log import DriverLog  # noqa: E402
from level_zero.environment import ADAPTERS, BUILT_IN, LOADERS, on_test_driver  # noqa: E402

FOREIGN = ("ZE_", "ZEL_", "ZES_", "ZET_", "UR_", "SYCL_")


@pytest.fixture(params=LOADERS)
def loader(request):
    """Each loader in turn. To choose one, parametrize the test on `loader`."""
    return request.param


@pytest.fixture
def driver_log(shell, loader):
    """Sets up `shell` for the test driver under `loader`, and gives the driver's log."""
    log = DriverLog(shell.folder / "driver.jsonl")
    shell.env = {name: value for name, value in shell.env.items() if not name.startswith(FOREIGN)}
    shell.env |= on_test_driver(loader, log.path)
    return log


@pytest.fixture
def built_in(shell, driver_log):
    """Has the driver run the counting kernels itself, which spares the OpenCL runtime's start."""
    shell.env |= BUILT_IN


@pytest.fixture(params=ADAPTERS)
def adapter(request, shell, driver_log):
    """Each way in which SYCL drives Level Zero, in turn."""
    shell.env |= ADAPTERS[request.param]
    return request.param
