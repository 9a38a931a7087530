"""The options that choose what is captured never change what the program does."""

import json
import time

import pytest

from harness.runtimes import opencl
from harness.shell import read_line

WINDOWS_S = [1, 3, 9, 27]


def run_across_the_window(xpuprof, api, option):
    """The first phase falls before the time, and the second after it. A busy machine needs a later time."""
    program = api.build("hazards/two_phases.c")
    for window_s in WINDOWS_S:
        started = time.monotonic()
        run = xpuprof.start(program, 10, 4, options=[option, f"{window_s}s"])
        assert read_line(run) == "result 10"
        was_in_time = time.monotonic() - started < window_s
        time.sleep(window_s * was_in_time)
        profile = xpuprof.finish(run)
        assert profile.stdout == "result 6\n"
        if was_in_time:
            return profile
    raise AssertionError(f"ten launches took over {window_s} s")


def test_delay_leaves_out_the_start(xpuprof, light_api):
    profile = run_across_the_window(xpuprof, light_api, "--delay")
    profile.assert_complete({"decrement": 4})
    assert profile.calls[light_api.launch_call] == 4


def test_duration_leaves_out_the_end_and_the_program_runs_on(xpuprof, light_api):
    profile = run_across_the_window(xpuprof, light_api, "--duration")
    profile.assert_complete({"increment": 10})
    assert profile.calls[light_api.launch_call] == 10


def test_a_program_that_ends_before_the_delay_is_explained(xpuprof, light_api):
    profile = xpuprof.run(light_api.build("launches.c"), options=["--delay", "10m"])
    assert profile.stdout == "result 10\n"
    assert "--delay" in profile.stderr


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--include", "^inc"], {"increment": 10}),
        (["--exclude", "^inc"], {"decrement": 4}),
        (["--include", "crement$", "--exclude", "de"], {"increment": 10}),
        (["--include", "nothing"], {}),
    ],
)
def test_kernels_are_chosen_by_name(xpuprof, api, options, expected):
    profile = xpuprof.run(api.build("hazards/two_phases.c"), 10, 4, options=options)
    assert profile.stdout == "result 10\nresult 6\n"
    profile.assert_complete(expected)
    assert {kernel.name for kernel in profile.trace.kernels} == set(expected)
    assert ("left out every kernel" in profile.stderr) == (not expected)


def test_host_only_counts_launches_and_times_none(xpuprof, api):
    profile = xpuprof.run(api.build("launches.c"), options=["--host-only"])
    assert (profile.launches, profile.timed) == ({"increment": 10}, {"increment": 0})
    assert len(profile.trace.named(api.launch_call)) == 10
    assert profile.trace.work == []


def test_host_only_asks_nothing_more_of_an_opencl_driver(xpuprof, launches):
    env = opencl("null") | {"NULL_DRIVER_STATS": "1"}
    profile = xpuprof.run_unchanged(launches, options=["--host-only"], env=env)
    driver = json.loads(profile.stdout.splitlines()[-1])
    assert (driver["commands"], driver["events"], driver["profiling_queues"]) == (11, 0, 0)
