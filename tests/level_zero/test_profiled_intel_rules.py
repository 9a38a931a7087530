"""No program is harmed by what Intel's driver does with our additions, as the test driver has it."""

from collections import Counter

import pytest

from harness.compiler import SHARED, build
from level_zero import builds
from level_zero.agreement import assert_agrees, assert_unharmed, commands
from level_zero.builds import program
from level_zero.cases import on_current_loader
from level_zero.driver_log import printed, ticks_of

pytestmark = [pytest.mark.large, on_current_loader, pytest.mark.usefixtures("built_in")]

PRODUCTS = {
    "Data Center Max": {},
    "Lunar Lake": {"ZE_TEST_LUNAR_LAKE": "1"},
    "virtual function": {"ZE_TEST_VIRTUAL_FUNCTION": "1", "ZE_TEST_MIN_DURATION_US": "50"},
}
# Each with the launches whose timestamps it prints.
SCENES = {
    "profiling_queue": [-2, -1],
    "plain_queue": [],
    "host_timestamps": [-2, -1],
    "copied_timestamps": [0, 0],
    "plain_poll": [],
    "timestamp_pool": [-1],
    "reset_by_the_list": [],
    "destroyed_list": [],
    "run_again": [],
    "run_often": [],
    "queried_then_run": [0],
}


@pytest.mark.parametrize("product", PRODUCTS)
@pytest.mark.parametrize("scene", SCENES)
def test_work_in_flight_is_timed_with_no_wait_leak_or_race(xpuprof, driver_log, scene, product):
    profile = xpuprof.run(program("in_flight"), scene, env=PRODUCTS[product])

    assert driver_log.hazards() == []
    assert_unharmed(driver_log)
    kernels = driver_log.runs("kernel")
    assert printed("ticks", profile.stdout) == ticks_of(kernels[index] for index in SCENES[scene])
    assert_agrees(profile, driver_log, kernels)
    assert profile.report["lost"]["untimed"] == 0


@pytest.mark.parametrize("product", PRODUCTS)
def test_an_upload_on_an_out_of_order_list_waits_for_no_launch(xpuprof, driver_log, product):
    profile = xpuprof.run(program("in_flight"), "upload_behind_a_launch", env=PRODUCTS[product])

    assert driver_log.hazards() == []
    assert_unharmed(driver_log)
    assert_agrees(profile, driver_log, commands(driver_log))


@pytest.mark.parametrize(("scene", "timed"), [("run_often", 600), ("queue_often", 33)])
def test_600_runs_in_flight_cost_few_lists(xpuprof, driver_log, scene, timed):
    """Each list takes megabytes on Intel's driver. The others are for the pools of events."""
    profile = xpuprof.run(program("in_flight"), scene)

    assert driver_log.records("exit")[0]["lists_created"] < 40
    assert (profile.launches, profile.timed) == ({"increment": 600}, {"increment": timed})
    assert_unharmed(driver_log)


def test_events_that_lists_and_the_programs_events_hold_leave_enough_for_timing(xpuprof, shell, driver_log):
    del shell.env["ZE_TEST_LOG"]
    inline = {"ZE_TEST_NO_THREADS": "1"}
    profile = xpuprof.run(program("in_flight"), "many_held", env=inline, options=["--max-size", "1M"])

    assert profile.timed == {"increment": 66_000}


def test_a_list_that_a_capturing_list_runs_is_admitted_to_be_lost(xpuprof, driver_log):
    profile = xpuprof.run(program("in_flight"), "nested_in_a_capture")

    assert driver_log.kernel_names() == ["increment"]
    assert "was capturing" in profile.stderr
    assert "nothing lost" not in profile.stderr


def test_a_virtual_functions_clock_is_not_read_while_work_is_held_up(xpuprof, driver_log):
    """Its kernels are slow, so that a reading falls due before the gate opens."""
    slow = PRODUCTS["virtual function"] | {"ZE_TEST_MIN_DURATION_US": "60000"}
    profile = xpuprof.run(program("in_flight"), "run_again", env=slow)

    assert driver_log.hazards() == []
    assert_agrees(profile, driver_log, commands(driver_log))


def bare_and_profiled(xpuprof, shell, driver_log, command, measure):
    shell.run(program(command[0]), *command[1:])
    bare = measure()
    driver_log.path.unlink()
    xpuprof.run(program(command[0]), *command[1:])
    return bare, measure()


SIGNALLING = [["in_flight", "plain_queue"], ["in_flight", "profiling_queue"], ["pool_events"]]
each_way_to_signal = pytest.mark.parametrize("command", SIGNALLING, ids=" ".join)


@each_way_to_signal
def test_a_kernel_keeps_the_scope_that_fences_its_writes(xpuprof, shell, driver_log, command):
    def scopes():
        return Counter(run["scope"] for run in driver_log.runs("kernel"))

    bare, profiled = bare_and_profiled(xpuprof, shell, driver_log, command, scopes)
    assert profiled == bare
    assert 0 not in bare


@each_way_to_signal
def test_lunar_lake_flushes_its_cache_no_more_and_no_less(xpuprof, shell, driver_log, command):
    def flushes():
        return sum(run["flushes"] for run in driver_log.records("run"))

    shell.env |= PRODUCTS["Lunar Lake"]
    bare, profiled = bare_and_profiled(xpuprof, shell, driver_log, command, flushes)
    assert profiled == bare


def test_a_list_whose_launch_never_signals_is_not_written_to_once_it_is_freed(xpuprof, driver_log):
    profile = xpuprof.run(program("in_flight"), "destroyed_list", env={"ZE_TEST_NEVER_SIGNAL": "1"})

    assert driver_log.hazards() == []
    assert profile.report["lost"]["untimed"] == 3


def test_an_unknown_function_is_named_and_the_summary_admits_the_loss(xpuprof, driver_log):
    profile = xpuprof.run(program("looked_up"), "zexCommandListAppendNovelty")

    assert driver_log.kernel_names() == ["increment"] * 2
    [warning] = profile.report["warnings"]
    assert "zexCommandListAppendNovelty" in warning
    assert "nothing lost" not in profile.stderr


@pytest.mark.parametrize("table", ["ZE_extension_graph", "ZE_extension_driver_npu"])
def test_an_npus_work_is_counted_and_given_no_event(xpuprof, driver_log, table):
    profile = xpuprof.run(program("looked_up"), table, env={"ZE_TEST_NPU": "1"})

    assert [run["timestamped"] for run in driver_log.runs("kernel")] == [False] * 2
    assert_unharmed(driver_log)
    assert profile.calls["zeAppendGraphExecute"] == 2
    assert profile.trace.untimed() == [("NPU graph", "no_stamps")] * 2
    assert any("has no timestamps" in warning for warning in profile.report["warnings"])


def test_a_driver_in_two_libraries_is_one_driver(xpuprof, driver_log):
    linked = ["-Wl,--no-as-needed", str(builds.driver())]
    front = build(builds.PROGRAMS / "split_driver.c", flags=[*SHARED, *linked])
    profile = xpuprof.run(program("no_signal_event"), 3, env={"ZE_ENABLE_ALT_DRIVERS": str(front)})

    assert_agrees(profile, driver_log, commands(driver_log))
    profile.assert_complete({"increment": 3})
