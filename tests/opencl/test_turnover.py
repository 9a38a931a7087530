"""The library's memory follows the objects that are alive, though the driver never reuses a handle."""

import pytest

from harness.compiler import build
from harness.runtimes import opencl

# The library remembers up to 32,768 released queues, so it has stopped growing by the second half.
ROUNDS = 66_000


@pytest.mark.parametrize("options", [[], pytest.param(["--check-transfers"], marks=pytest.mark.large)])
def test_released_objects_take_no_memory(xpuprof, options):
    env = opencl("null") | {"NULL_DRIVER_FRESH": "1"}
    profile = xpuprof.run(build("opencl/turnover.c"), ROUNDS, env=env, options=["--max-size", "1M", *options])
    assert int(profile.stdout) < ROUNDS
    profile.assert_complete({"increment": ROUNDS})
