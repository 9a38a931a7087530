"""Reserved addresses with physical memory mapped into them, as llama.cpp keeps its pool."""

import pytest

from level_zero.agreement import assert_agrees, assert_unharmed, commands
from level_zero.builds import program

pytestmark = [pytest.mark.large, pytest.mark.usefixtures("built_in")]


def test_mapped_memory_is_the_devices_and_counts_once(xpuprof, driver_log):
    profile = xpuprof.run(program("virtual_memory"))

    assert [(run["from"], run["to"]) for run in driver_log.runs("copy")] == [
        ("host", "device"),
        ("device", "host"),
    ]
    assert_agrees(profile, driver_log, commands(driver_log))
    assert_unharmed(driver_log)
    [device] = profile.report["devices"]
    assert device["peak_memory_bytes"] == driver_log.records("peak")[-1]["bytes"] == 4 << 20
