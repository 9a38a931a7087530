"""Device times are the driver's own, they sit on the host's clock, and none is made up."""

import json
import time

import pytest

from harness.compiler import build
from harness.perfetto_importer import assert_imports_whole
from harness.runtimes import on_real_drivers, opencl


@on_real_drivers
def test_totals_agree_with_the_programs_own_timestamps(xpuprof, driver):
    profile = xpuprof.run(build("opencl/timestamps.c"), env=opencl(driver))
    own = json.loads(profile.stdout)
    profile.assert_complete({name: kernel["count"] for name, kernel in own["kernels"].items()})
    expected = {name: kernel["total_ns"] for name, kernel in own["kernels"].items()}
    assert profile.sums("kernels", "name", "total_ns") == pytest.approx(expected, rel=0.001)
    assert [device["name"] for device in profile.report["devices"]] == [own["device"]]
    assert profile.calls["clGetEventProfilingInfo"] == 1200
    profile.trace.assert_sound()
    profile.trace.assert_kernels_end_before("clFinish")
    assert all(kernel.args["queued ns"] >= 0 for kernel in profile.trace.kernels)


def test_report_prints_the_summary_that_run_printed(xpuprof):
    profile = xpuprof.run(build("opencl/timestamps.c"), 5)
    summary = xpuprof("report", "out.json").stdout
    assert "churn" in summary
    assert summary in profile.stderr


def test_the_trace_is_on_the_wall_clock(xpuprof, launches):
    before = time.time_ns()
    trace = xpuprof.run(launches).trace
    base = trace.document["baseTimeNanoseconds"]
    assert before < base + trace.slices[0].start < base + trace.slices[-1].end < time.time_ns()


@pytest.mark.parametrize("clock", ["far", "fast", "slow"])
def test_a_clock_with_its_own_epoch_or_rate_is_mapped_to_the_hosts(xpuprof, clock):
    program = build("hazards/long_run.c", "opencl/queue.c")
    profile = xpuprof.run(program, "sync", 20_000, env=opencl("null") | {"NULL_DRIVER_CLOCK": clock})
    profile.assert_complete({"increment": 20_000})
    profile.trace.assert_sound()
    profile.trace.assert_kernels_end_before("clFinish")


def assert_nothing_is_timed(profile):
    assert profile.stdout == "result 10\n"
    [row] = profile.report["kernels"]
    assert [row[key] for key in ("count", "timed", "total_ns", "min_ns", "max_ns")] == [10, 0, 0, None, None]
    assert profile.report["lost"]["untimed"] == 11  # and the copy of the result
    assert profile.trace.work == []
    assert "untimed" in profile.stderr


@pytest.mark.parametrize("clock", ["zero", "backwards", "endless", "absent"])
def test_impossible_stamps_leave_a_launch_untimed(xpuprof, launches, clock):
    assert_nothing_is_timed(xpuprof.run(launches, env=opencl("null") | {"NULL_DRIVER_CLOCK": clock}))


def test_rusticls_fake_stamps_leave_a_launch_untimed(xpuprof, launches):
    profile = xpuprof.run(launches, env=opencl("rusticl"))
    assert_nothing_is_timed(profile)
    assert_imports_whole(profile.trace)


def test_overlapping_work_gets_lanes_and_is_busy_time_only_once(xpuprof):
    env = opencl("null") | {"NULL_DRIVER_CLOCK": "overlapping"}
    profile = xpuprof.run(build("opencl/ordering.c"), "independent", env=env)
    profile.assert_complete({"churn": 8})
    trace = profile.trace
    assert len({kernel.tid for kernel in trace.kernels}) == 8
    assert len({kernel.args["stream"] for kernel in trace.kernels}) == 1
    [copy] = [work for work in trace.work if work.category == "gpu_memcpy"]
    union = max(kernel.end for kernel in trace.kernels) - trace.kernels[0].start + copy.duration
    assert [device["busy_ns"] for device in profile.report["devices"]] == [union]
    trace.assert_sound()
    assert_imports_whole(trace)
