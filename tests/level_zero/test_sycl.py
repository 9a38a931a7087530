"""Real SYCL programs run on the test driver, with no profiler."""

import json

import pytest

from level_zero.environment import DPNP, two_drivers

pytestmark = [pytest.mark.large, pytest.mark.parametrize("loader", ["1.33"])]


def test_dpnp_matches_numpy_and_its_event_has_the_kernels_time(shell, driver_log, adapter):
    event = json.loads(shell.run(*DPNP).stdout)

    kernels = driver_log.runs("kernel")
    for expected in ("add_contig_kernel", "oneapi3mkl2vm", "reduction"):
        assert any(expected in run["name"] for run in kernels)
    assert driver_log.complaints() == []
    submitted_by = {
        "v1": "zeCommandListAppendLaunchKernel",
        "v1-regular-lists": "zeCommandQueueExecuteCommandLists",
        "v2": "zeCommandListAppendLaunchKernelWithArguments",
    }
    assert {run["via"] for run in kernels} == {submitted_by[adapter]}
    tick_ns = 1e9 / driver_log.records("init")[0]["ticks_per_second"]
    logged_ns = kernels[-1]["end_ns"] - kernels[-1]["start_ns"]
    assert event["end_ns"] - event["start_ns"] == pytest.approx(logged_ns, abs=tick_ns + 1)


# Adapter v2 crashes where the loader wraps handles, because it leaves the default context unwrapped.
@pytest.mark.parametrize(
    ("adapter", "ddi_handles"), [("v1", "0"), ("v1", "1"), ("v2", "1")], indirect=["adapter"]
)
def test_dpnp_runs_among_two_drivers_of_two_devices_of_two_tiles(shell, driver_log, adapter, ddi_handles):
    many = {"ZE_TEST_DEVICES": "2", "ZE_TEST_TILES": "2", "ZE_TEST_DDI_HANDLES": ddi_handles}
    shell.run(*DPNP, env=two_drivers() | many | {"ZE_FLAT_DEVICE_HIERARCHY": "FLAT"})

    assert len(driver_log.records("init")) == 2
    assert len({(run["driver"], run["device"], run["tile"]) for run in driver_log.runs("kernel")}) == 1
    assert driver_log.complaints() == []
