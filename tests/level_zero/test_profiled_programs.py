"""Each C program under xpuprof: the trace is what the driver ran, and the program notices nothing."""

from collections import Counter

import pytest

from level_zero.agreement import assert_agrees, assert_unharmed, commands, unsuffixed
from level_zero.builds import program
from level_zero.cases import CASES, every_case, on_current_loader
from level_zero.driver_log import printed, ticks_of
from level_zero.environment import BUILT_IN

pytestmark = pytest.mark.large

TIMED_AS_ONE = {"zeCommandListAppendLaunchMultipleKernelsIndirect"}
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.line)


def kernels_and_their_spans(driver_log):
    """A span with no kernel in it is of a list that xpuprof adds."""
    starts = [run["start_ns"] for run in driver_log.runs("kernel")]
    runs = driver_log.runs("kernel", "span")
    return [run for run in runs if any(run["start_ns"] <= start <= run["end_ns"] for start in starts)]


@every_case
def test_every_command_is_timed_and_the_program_keeps_its_timestamps(xpuprof, driver_log, loader, case):
    profile = xpuprof.run(*case.command(), env=case.quickly() if loader == "1.8" else {})

    assert driver_log.kernel_names() == case.kernels
    assert_unharmed(driver_log)
    ended = kernels_and_their_spans(driver_log)
    assert printed("ticks", profile.stdout) == ticks_of(ended[index] for index in case.prints)
    assert_agrees(profile, driver_log, commands(driver_log, TIMED_AS_ONE))
    assert profile.report["lost"]["untimed"] == 0
    assert profile.report["warnings"] == []


def counts(calls):
    return sorted((unsuffixed(name), count) for name, count in calls.items())


def work_of(driver_log):
    return Counter((run["kind"], run["call"], run["timestamped"]) for run in driver_log.records("run"))


@on_current_loader
@each_case
def test_every_call_is_counted_once_and_host_only_adds_no_work(xpuprof, shell, driver_log, case):
    shell.env |= case.quickly() | {"ZE_TEST_LOG_CALLS": "1"}
    shell.run(*case.command())
    calls, work, [ending] = driver_log.calls(), work_of(driver_log), driver_log.records("exit")
    assert counts(xpuprof.run(*case.command()).calls) == counts(calls)
    driver_log.path.unlink()

    profile = xpuprof.run(*case.command(), options=["--host-only"])
    assert counts(profile.calls) == counts(calls)
    assert work_of(driver_log) == work
    assert driver_log.records("exit")[0] | {"pid": ending["pid"]} == ending
    assert [name for name in driver_log.calls() - calls if "Get" not in name] == []
    assert profile.trace.work == []
    reasons = [reason for _, reason in profile.trace.untimed()]
    assert reasons == ["host_only"] * len(commands(driver_log, TIMED_AS_ONE))


def test_what_the_driver_refuses_is_still_refused_and_is_no_launch(xpuprof, driver_log):
    profile = xpuprof.run(program("event_rules"), env=BUILT_IN)

    refused = Counter(record["call"] for record in driver_log.complaints())
    assert refused.total() == 6
    assert +Counter(profile.sums("calls", "name", "errors")) == refused
    assert_agrees(profile, driver_log, commands(driver_log))
    profile.assert_complete({"increment": 1})


@on_current_loader
def test_a_wait_that_times_out_and_a_poll_are_not_failures(xpuprof, driver_log):
    for name in ("dependencies", "pool_events"):
        profile = xpuprof.run(program(name), env=BUILT_IN)
        assert [row["name"] for row in profile.report["calls"] if row["errors"]] == []
    assert profile.calls["zeEventQueryStatus"] == 3
    assert profile.trace.named("zeEventQueryStatus") == []


def test_a_forked_child_makes_no_call_and_exit_does_not_wait_for_stuck_work(xpuprof, driver_log):
    profile = xpuprof.run(program("abrupt_exit"), env=BUILT_IN)

    assert driver_log.complaints() == []
    assert_agrees(profile, driver_log, commands(driver_log))
    assert profile.trace.untimed() == [("increment", "in_flight")]


@on_current_loader
def test_a_regular_lists_kernels_are_chosen_by_name(xpuprof, driver_log):
    profile = xpuprof.run(program("regular_list"), options=["--exclude", "increment"], env=BUILT_IN)

    assert_agrees(profile, driver_log, commands(driver_log)[-1:])
    assert_unharmed(driver_log)


@on_current_loader
def test_an_event_that_stands_in_is_waited_for_so_that_its_kernel_prints(xpuprof, driver_log):
    profile = xpuprof.run(program("counter_events"), "intel", env=BUILT_IN | {"ZE_TEST_LOG_CALLS": "1"})

    assert driver_log.calls()["zeEventHostSynchronize"] == profile.calls["zeEventHostSynchronize"] + 4
