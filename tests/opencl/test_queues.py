"""Queues of every kind, on several devices and drivers, behave as they do with no profiler."""

import pytest

from harness.compiler import build
from harness.runtimes import drivers, on_real_drivers, opencl
from harness.seeds import seeds

SCENES = {
    "independent": {"churn": 8},
    "overtaken": {"increment": 20, "decrement": 1},
    "gated": {"increment": 5000, "decrement": 1},
    "callbacks": {"increment": 10, "decrement": 10},
    "released": {"increment": 10},
}


@on_real_drivers
def test_the_program_cannot_tell_that_its_queues_are_profiled(xpuprof, driver):
    profile = xpuprof.run_unchanged(build("opencl/introspection.c"), env=opencl(driver))
    profile.assert_complete({"increment": 8})


@on_real_drivers
@pytest.mark.parametrize("seed", seeds(2))
def test_random_work_is_all_timed(xpuprof, driver, seed):
    profile = xpuprof.run_unchanged(build("opencl/random_work.c"), seed, 200, env=opencl(driver))
    launches, result = (int(line.split()[1]) for line in profile.stdout.splitlines())
    assert result == launches
    profile.assert_complete({"increment": launches})
    profile.trace.assert_sound()


@on_real_drivers
@pytest.mark.parametrize("scene", SCENES)
def test_work_is_timed_in_whatever_order_it_finishes(xpuprof, driver, scene):
    profile = xpuprof.run_unchanged(build("opencl/ordering.c"), scene, env=opencl(driver))
    profile.assert_complete(SCENES[scene])
    trace = profile.trace
    trace.assert_sound()
    if scene == "overtaken":
        assert trace.kernels[-1].name == "decrement"
        assert trace.kernels[-2].end <= trace.named("clWaitForEvents")[0].end
    if scene != "callbacks":
        trace.assert_kernels_end_before("clFinish")


@on_real_drivers
@pytest.mark.parametrize("scene", ["callback", "barrier", "context"])
def test_work_is_timed_however_the_program_learns_of_its_end(xpuprof, driver, scene):
    profile = xpuprof.run_unchanged(build("opencl/no_sync.c"), scene, env=opencl(driver))
    profile.assert_complete({"increment": 10})


# Intel's runtime runs a command even after the event that it waits for has failed.
@drivers("pocl3", "pocl7")
def test_a_launch_behind_a_failed_user_event_is_counted_as_failed(xpuprof, driver):
    profile = xpuprof.run_unchanged(build("opencl/ordering.c"), "failed", env=opencl(driver))
    assert profile.launches == {"increment": 1, "decrement": 1}
    assert profile.trace.untimed() == [("decrement", "failed")]
    assert profile.sums("calls", "name", "errors")["clWaitForEvents"] == 1


def launches_by_device(profile):
    names = {device["id"]: device["name"] for device in profile.report["devices"]}
    return sorted((row["count"], names[row["device"]]) for row in profile.report["kernels"])


def assert_each_device_has_its_own_launches(xpuprof, env, count):
    profile = xpuprof.run_unchanged(build("opencl/devices.c"), env=env)
    expected = [(int(line.split()[0]), line.split(" ", 1)[1]) for line in profile.stdout.splitlines()]
    assert launches_by_device(profile) == expected
    assert len(expected) == count
    profile.trace.assert_sound()
    return profile


def test_two_devices_of_one_name_stay_apart(xpuprof):
    profile = assert_each_device_has_its_own_launches(xpuprof, {"POCL_DEVICES": "pthread pthread"}, 2)
    profile.assert_complete({"increment": 30})


def test_three_vendors_share_a_process(xpuprof):
    profile = assert_each_device_has_its_own_launches(xpuprof, opencl("pocl3", "rusticl", "null"), 3)
    names = {device["id"]: device["name"] for device in profile.report["devices"]}
    for row in profile.report["kernels"]:
        assert row["timed"] == (0 if "llvmpipe" in names[row["device"]] else row["count"])


@pytest.mark.large
@pytest.mark.parametrize("icd2_loader", [False, True])
def test_an_icd_2_driver_shares_a_process_with_older_ones(xpuprof, icd2_loader):
    env = opencl("pocl7", "intel", "null", icd2_loader=icd2_loader)
    assert_each_device_has_its_own_launches(xpuprof, env, 3).assert_complete({"increment": 60})


@on_real_drivers
def test_sub_devices_belong_to_their_device(xpuprof, driver):
    profile = xpuprof.run_unchanged(build("opencl/devices.c"), "split", env=opencl(driver))
    profile.assert_complete({"increment": 30})
    assert len(profile.report["devices"]) == 1
    assert len({kernel.args["stream"] for kernel in profile.trace.kernels}) == 2


@on_real_drivers
def test_each_of_many_threads_has_its_own_track_and_queue(xpuprof, driver):
    profile = xpuprof.run(build("hazards/threads.c", "opencl/queue.c"), 1, 16, 300, env=opencl(driver))
    assert profile.stdout == "result 4800\n"
    profile.assert_complete({"increment": 4800})
    trace = profile.trace
    pairs = {(trace.call_of(kernel).tid, kernel.args["stream"]) for kernel in trace.kernels}
    assert len(pairs) == len({tid for tid, _ in pairs}) == len({stream for _, stream in pairs}) == 16
    names = {
        event["tid"]: event["args"]["name"] for event in trace.of_phase("M") if event["name"] == "thread_name"
    }
    assert {names[tid] for tid, _ in pairs} == {"worker"}
    trace.assert_sound()
    trace.assert_kernels_end_before("clFinish")
