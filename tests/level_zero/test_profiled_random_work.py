"""Seeded mixtures of lists, events and waits."""

from collections import Counter

import pytest

from harness.seeds import seeds
from level_zero.agreement import assert_agrees, assert_unharmed, commands
from level_zero.builds import program
from level_zero.cases import on_current_loader
from level_zero.driver_log import printed, ticks_of

pytestmark = [pytest.mark.large, on_current_loader, pytest.mark.parametrize("seed", seeds(4))]


def run(xpuprof, driver_log, seed, threads):
    # With slow kernels, most steps find the work before them still in flight.
    pace = {"ZE_TEST_MIN_DURATION_US": "200" if seed % 2 else "0"}
    profile = xpuprof.run(program("random_work"), seed, 400, threads, env=pace)
    assert_unharmed(driver_log)
    own = [run for run in driver_log.runs("kernel") if run["name"] == "decrement"]
    assert sorted(printed("ticks", profile.stdout)) == sorted(ticks_of(own))
    profile.assert_complete(Counter(driver_log.kernel_names()))
    return profile


def test_each_launch_of_one_thread_gets_its_own_time(xpuprof, driver_log, built_in, seed):
    assert_agrees(run(xpuprof, driver_log, seed, 1), driver_log, commands(driver_log))


def test_four_threads_in_one_context_keep_their_times_apart(xpuprof, driver_log, built_in, seed):
    trace = run(xpuprof, driver_log, seed, 4).trace

    logged = sorted((run["name"], run["end_ns"] - run["start_ns"]) for run in driver_log.runs("kernel"))
    traced = sorted((kernel.name, kernel.duration) for kernel in trace.kernels)
    assert [ns for _, ns in traced] == pytest.approx([ns for _, ns in logged], abs=driver_log.tick_ns() + 1)
    trace.assert_sound()
