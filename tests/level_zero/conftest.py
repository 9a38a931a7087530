"""Fixtures that put `shell`, and so `xpuprof`, on the test driver."""

import pytest

from level_zero.driver_log import DriverLog
from level_zero.environment import ADAPTERS, LOADERS, on_test_driver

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


@pytest.fixture(params=ADAPTERS)
def adapter(request, shell, driver_log):
    """Each way in which SYCL drives Level Zero, in turn."""
    shell.env |= ADAPTERS[request.param]
    return request.param
