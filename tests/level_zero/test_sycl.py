"""Real SYCL programs run on the test driver, with no profiler."""

import json

import pytest

from level_zero.environment import DPNP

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
