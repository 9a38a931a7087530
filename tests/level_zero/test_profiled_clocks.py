"""Counters that wrap or drift are mapped to the host's clock. Junk and silence leave a launch untimed."""

import pytest

from level_zero.agreement import assert_agrees, assert_placed, assert_unharmed, commands
from level_zero.builds import program
from level_zero.cases import on_current_loader
from level_zero.environment import BUILT_IN

pytestmark = [pytest.mark.large, on_current_loader]
LONG_KERNELS = BUILT_IN | {"ZE_TEST_MIN_DURATION_US": "20000"}
WAITED, QUEUED = ("clock", 600), ("no_signal_event", 30)


def test_kernels_before_across_and_after_a_wrap_keep_their_times(xpuprof, driver_log):
    profile = xpuprof.run(program("clock"), 600, env=LONG_KERNELS | {"ZE_TEST_WRAP_MS": "500"})

    runs = commands(driver_log)
    assert runs[0]["start_ticks"] < 2**36 < runs[-1]["start_ticks"]
    assert_agrees(profile, driver_log, runs)


def test_stamps_that_are_read_only_after_the_wrap_keep_their_times(xpuprof, driver_log):
    profile = xpuprof.run(program("regular_list"), 15, env=LONG_KERNELS | {"ZE_TEST_WRAP_MS": "500"})

    runs = commands(driver_log)
    assert runs[0]["start_ticks"] < 2**36 < runs[-1]["start_ticks"]
    assert_agrees(profile, driver_log, runs)


@pytest.mark.parametrize(
    ("line", "ppm"),
    [(WAITED, 2000), (WAITED, -2000), (QUEUED, 2000), (QUEUED, -2000), (QUEUED, 8000)],
    ids=str,
)
def test_a_drifting_counter_does_not_carry_kernels_from_their_place(xpuprof, driver_log, line, ppm):
    """Left alone, the last kernel would be 1.2 ms off or more. At 8,000, each overruns the gap after it."""
    profile = xpuprof.run(program(line[0]), line[1], env=LONG_KERNELS | {"ZE_TEST_DRIFT_PPM": str(ppm)})

    trace = profile.trace
    for kernel, run in zip(trace.kernels, commands(driver_log), strict=True):
        assert_placed(kernel, trace.call_of(kernel), run)
        assert kernel.duration == pytest.approx(run["end_ns"] - run["start_ns"], rel=abs(ppm) / 1e6 + 0.0001)
    trace.assert_sound()


@pytest.mark.parametrize("bits", [{}, {"ZE_TEST_WRAP_MS": "200000"}], ids=["64 bits", "32 bits"])
@pytest.mark.parametrize("name", ["doubtful_events", "no_signal_event", "regular_list"])
def test_junk_stamps_leave_their_launches_untimed_and_spoil_no_other(xpuprof, driver_log, name, bits):
    profile = xpuprof.run(program(name), 6, env=BUILT_IN | bits | {"ZE_TEST_JUNK_TIMESTAMPS": "2"})

    runs = commands(driver_log)
    assert_agrees(profile, driver_log, [run for run in runs if not run["fault"]])
    assert profile.trace.untimed() == [(run["name"], "bad_stamps") for run in runs if run["fault"]]
    assert "untimed" in profile.stderr


@pytest.mark.parametrize("fault", ["ZE_TEST_NEVER_SIGNAL", "ZE_TEST_NEVER_READY"])
@pytest.mark.parametrize("name", ["doubtful_events", "no_signal_event"])
def test_an_event_that_never_completes_costs_one_time_and_no_hang(xpuprof, shell, driver_log, name, fault):
    shell.env |= BUILT_IN | {fault: "3"}
    alone = shell.run(program(name), 6)
    driver_log.path.unlink()
    profile = xpuprof.run(program(name), 6)

    def verdicts(stdout):
        return [line for line in stdout.splitlines() if not line.startswith("ticks")]

    assert verdicts(profile.stdout) == verdicts(alone.stdout)
    assert_agrees(profile, driver_log, [run for run in commands(driver_log) if not run["fault"]])
    assert (profile.launches, profile.report["lost"]["untimed"]) == ({"increment": 6}, 2)
    assert_unharmed(driver_log)
