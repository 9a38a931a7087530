"""What real drivers do in ways of their own costs the program no wait, and the trace no truth.

Intel's GPU driver is played by the null driver, which prints a line where that driver would wait.
"""

import json

import pytest

from harness.compiler import build
from harness.runtimes import like_intel, opencl

on_each_product = pytest.mark.parametrize("product", ["lnl", "bmg"])


def play(xpuprof, *scene, product="lnl", env=None, **how):
    env = like_intel(product) | (env or {})
    return xpuprof.run_unchanged(build("opencl/intel_habits.c"), *scene, env=env, **how)


def test_releasing_a_buffer_that_is_in_use_does_not_wait(xpuprof):
    profile = play(xpuprof, "temporaries")
    held = [event["args"]["bytes"] for event in profile.trace.of_phase("C")]
    assert held == [4, *[4 + (1 << 20), 4] * 3, 0]
    profile.assert_complete({"increment": 3})


@on_each_product
@pytest.mark.parametrize(
    ("scene", "launches"),
    [("pipeline", 200), ("released", 10), ("unsynced", 10), ("mapped", 10), ("indirect", 11)],
)
def test_launches_are_timed_with_no_query_that_waits(xpuprof, product, scene, launches):
    profile = play(xpuprof, scene, product=product)
    assert profile.timed == profile.launches == {"increment": launches}


@pytest.mark.parametrize(("product", "timed"), [("lnl", 0), ("bmg", 11)])
def test_an_exit_does_not_wait_behind_another_queues_work(xpuprof, product, timed):
    [kernel] = play(xpuprof, "unsynced_on_two_queues", product=product).report["kernels"]
    assert (kernel["count"], kernel["timed"]) == (11, timed)


@pytest.mark.parametrize("order", [{}, {"OUT_OF_ORDER": "1"}], ids=["in order", "out of order"])
def test_a_backlog_is_collected_with_no_query_that_waits(xpuprof, order):
    env = like_intel() | order | {"NULL_DRIVER_STATS": "1"}
    profile = xpuprof.run(build("opencl/intel_habits.c"), "backlog", env=env, options=["--max-size", "1M"])
    [stats] = map(json.loads, profile.stdout.splitlines())
    profile.assert_complete({"increment": 20_000})
    assert stats["live_events"] == 0
    assert stats["most_live_events"] < 5000
    assert stats["commands"] < 20_020


@on_each_product
@pytest.mark.parametrize(("version", "added"), [({}, 0), ({"NULL_DRIVER_OLD": "1"}, 1)], ids=["new", "old"])
def test_only_a_release_that_does_not_wait_takes_a_marker_and_a_thread(xpuprof, product, version, added):
    env = like_intel(product) | version | {"NULL_DRIVER_BEHIND": "1", "NULL_DRIVER_STATS": "1"}
    profile = xpuprof.run(build("opencl/intel_habits.c"), "released_at_the_end", env=env)
    *lines, stats = profile.stdout.splitlines()
    assert lines == ["a callback starts a thread"] * added
    assert json.loads(stats)["commands"] == 10 + added
    assert profile.timed == profile.launches == {"increment": 10}


def test_a_release_in_an_exit_handler_starts_no_thread(xpuprof):
    profile = play(xpuprof, "released_by_the_exit", env={"NULL_DRIVER_BEHIND": "1", "NULL_DRIVER_OLD": "1"})
    assert profile.launches == {"increment": 10}


@pytest.mark.parametrize(("scene", "timed"), [("short_backlog", 2048), ("short_backlog_finished", 2100)])
def test_the_thread_that_our_callback_started_is_idle_when_the_driver_is_unloaded(xpuprof, scene, timed):
    env = like_intel() | {"NULL_DRIVER_BEHIND": "1"}
    profile = xpuprof.run(build("opencl/intel_habits.c"), scene, env=env)
    assert profile.stdout == "a callback starts a thread\n"
    assert profile.timed == {"increment": timed}


def test_the_cost_of_timing_is_not_measured_on_the_programs_engine(xpuprof):
    env = like_intel() | {"NULL_DRIVER_STATS": "1"}
    stats = json.loads(xpuprof.run(build("opencl/intel_habits.c"), "many_waits", env=env).stdout)
    assert (stats["commands"], stats["waits"]) == (100, 100)


def test_serializing_keeps_no_event_of_a_released_queue(xpuprof):
    assert play(xpuprof, "abandoned", options=["--serialize", "block"]).stdout == "1\n"


def test_no_call_waits_for_a_command_that_rusticl_is_running(xpuprof):
    profile = xpuprof.run_unchanged(build("opencl/running.c"), env=opencl("rusticl"))
    assert [row["count"] for row in profile.report["fills"]] == [3002]
    assert profile.report["lost"]["untimed_by_reason"] == {"bad_stamps": 3002}


@pytest.mark.parametrize(
    ("product", "copies"), [("lnl", []), ("bmg", ["clEnqueueSVMMap", "clEnqueueSVMUnmap", "clEnqueueSVMMap"])]
)
def test_a_command_that_is_stamped_on_the_host_has_no_device_time(xpuprof, product, copies):
    profile = play(xpuprof, "moves", product=product)
    assert [profile.trace.call_of(work).name for work in profile.trace.work] == copies
    assert profile.report["lost"]["untimed_by_reason"] == {"no_stamps": 8 - len(copies)}


def test_intels_own_functions_launch_and_allocate(xpuprof):
    markers = ["clEnqueueAcquireExternalMemObjectsKHR", "clEnqueueReleaseVA_APIMediaSurfacesINTEL"]
    profile = play(xpuprof, "extensions", *markers)
    profile.assert_complete({"increment": 10})
    shapes = [(kernel.args["global"], kernel.args["local"]) for kernel in profile.trace.kernels]
    assert shapes == [([64, 6, 1], [16, 2, 1])] * 10
    assert [device["peak_memory_bytes"] for device in profile.report["devices"]] == [(1 << 20) + 4]
    assert [profile.calls.get(name) for name in markers] == [1, 1]
    assert "nothing lost" in profile.stderr


def test_the_function_of_opencl_3_1_is_seen_through_the_table_and_by_name(xpuprof):
    assert play(xpuprof, "suggestion").calls.get("clGetKernelSuggestedLocalWorkSize") == 2


def test_an_unknown_function_that_was_found_is_named(xpuprof):
    summary = play(xpuprof, "lookups", "clRunTheFutureINTEL").stderr
    assert "clRunTheFutureINTEL" in summary
    assert "nothing lost" not in summary


def test_a_function_that_does_no_work_or_was_not_found_is_not_named(xpuprof):
    names = ["clGetKernelSuggestedLocalWorkSizeINTEL", "clEnableTracingINTEL", "clEnqueueAbsentINTEL"]
    summary = play(xpuprof, "lookups", *names).stderr
    assert "looked up" not in summary
    assert "nothing lost" in summary


def test_a_queues_property_list_is_the_programs_own(xpuprof):
    assert play(xpuprof, "lists").stdout.startswith("0x1093 0 0 ;")


def test_an_empty_property_list_is_given_back_as_nvidia_does(xpuprof):
    env = opencl("null") | {"NULL_DRIVER_NVIDIA": "1"}
    profile = xpuprof.run_unchanged(build("opencl/intel_habits.c"), "lists", env=env)
    assert profile.stdout.splitlines()[2].startswith(";")
