"""Each of the test driver's switches does what README.md says."""

import itertools

import pytest

from level_zero.builds import driver, program, second_driver
from level_zero.cases import on_current_loader
from level_zero.driver_log import printed, ticks_of
from level_zero.environment import two_drivers

pytestmark = [pytest.mark.large, pytest.mark.usefixtures("built_in")]
ENGINES = [("compute", 0, 0), ("compute", 0, 1), ("copy", 1, 0), ("copy", 2, 0), ("copy", 2, 1)]


@on_current_loader
@pytest.mark.parametrize(
    ("hierarchy", "kinds", "tiles"),
    [
        ("COMPOSITE", ["device", "sub-device", "sub-device"], [None, 0, 1]),
        ("FLAT", ["device", "device"], [0, 1]),
        ("COMBINED", ["sub-device", "sub-device"], [0, 1]),
    ],
)
def test_work_runs_on_every_engine_of_two_devices_of_two_tiles(shell, driver_log, hierarchy, kinds, tiles):
    env = {"ZE_TEST_DEVICES": "2", "ZE_TEST_TILES": "2", "ZE_FLAT_DEVICE_HIERARCHY": hierarchy}
    assert shell.run(program("every_engine"), env=env).stdout.split() == kinds * 2

    places = [
        (run["device"], run["tile"], (run["engine"], run["ordinal"], run["index"]))
        for run in driver_log.runs("kernel", "copy")
    ]
    assert places == list(itertools.product([0, 1], tiles, ENGINES))


@pytest.mark.parametrize("ddi_handles", ["0", "1"])
def test_a_copy_of_the_library_is_a_second_driver(shell, driver_log, ddi_handles):
    shell.run(program("every_engine"), env=two_drivers() | {"ZE_TEST_DDI_HANDLES": ddi_handles})

    ran_on = sorted(run["driver"] for run in driver_log.runs("kernel"))
    assert ran_on == [driver().name] * 2 + [second_driver().name] * 2
    assert driver_log.complaints() == []


@on_current_loader
def test_the_loader_stops_wrapping_handles_that_carry_their_tables(shell, driver_log):
    # This program gives its handles to an extension function untranslated, which fails if they are wrapped.
    command = [program("counter_events"), "intel"]
    shell.run(*command, env=two_drivers() | {"ZE_TEST_DDI_HANDLES": "1"})
    assert driver_log.complaints() == []

    shell.run(*command, env=two_drivers(), status=1)
    assert [record["call"] for record in driver_log.complaints()] == ["zexCounterBasedEventCreate2"]


@on_current_loader
def test_the_counter_wraps_when_told(shell, driver_log):
    env = {"ZE_TEST_WRAP_MS": "1000", "ZE_TEST_MIN_DURATION_US": "20000"}
    stdout = shell.run(program("clock"), 1000, env=env).stdout

    assert printed("units", stdout) == [(12_000_000, 83, 32, 36)]
    kernels = driver_log.runs("kernel")
    assert printed("ticks", stdout) == [(start % 2**32, end % 2**32) for start, end in ticks_of(kernels)]
    [init] = driver_log.records("init")
    last = kernels[-1]
    assert last["start_ticks"] > 2**36
    wrapped_at_ns = last["start_ns"] - (last["start_ticks"] - 2**36) * 1e9 / 12e6
    assert wrapped_at_ns == pytest.approx(init["ns"] + 1e9, abs=100)
    assert printed("pair", stdout)[-1][1] < 2**32
    assert all(run["end_ns"] - run["start_ns"] >= 20_000_000 for run in kernels)


@on_current_loader
@pytest.mark.parametrize("ppm", [0, 2000, -2000])
def test_the_counter_drifts_as_told(shell, driver_log, ppm):
    env = {"ZE_TEST_DRIFT_PPM": str(ppm), "ZE_TEST_MIN_DURATION_US": "20000"}
    stdout = shell.run(program("clock"), env=env).stdout

    assert printed("units", stdout) == [(19_200_000, 52, 64, 64)]
    (first_ns, first_ticks), (last_ns, last_ticks) = printed("pair", stdout)
    expected = (last_ns - first_ns) * 19.2e6 / 1e9 * (1 + ppm / 1e6)
    assert last_ticks - first_ticks == pytest.approx(expected, abs=1)
    kernels = driver_log.runs("kernel")
    assert first_ns < kernels[0]["start_ns"] < kernels[-1]["end_ns"] < last_ns


@on_current_loader
def test_every_second_kernel_gets_junk_timestamps(shell, driver_log):
    seen = printed(
        "ticks", shell.run(program("doubtful_events"), env={"ZE_TEST_JUNK_TIMESTAMPS": "2"}).stdout
    )

    kernels = driver_log.runs("kernel")
    assert [run["fault"] for run in kernels] == [None, "junk_timestamps"] * 3
    assert seen[::2] == ticks_of(kernels[::2])
    zeros, backwards, future = seen[1::2]
    assert zeros == (0, 0)
    assert backwards[0] > backwards[1]
    assert future[0] == kernels[-1]["start_ticks"] + 120 * 19_200_000


@on_current_loader
@pytest.mark.parametrize(
    ("fault", "line"), [("never_signal", "never signalled"), ("never_ready", "never ready")]
)
def test_every_third_kernels_event_never_completes(shell, driver_log, fault, line):
    stdout = shell.run(program("doubtful_events"), env={f"ZE_TEST_{fault.upper()}": "3"}).stdout

    assert [seen == line for seen in stdout.splitlines()] == [False, False, True] * 2
    assert [run["fault"] for run in driver_log.runs("kernel")] == [None, None, fault] * 2


@on_current_loader
def test_calls_are_logged_when_asked(shell, driver_log):
    shell.run(program("no_signal_event"), 7, env={"ZE_TEST_LOG_CALLS": "1"})
    calls = [record["call"] for record in driver_log.records("call")]
    assert calls.count("zeCommandListAppendLaunchKernel") == 7


@on_current_loader
def test_a_senseless_switch_stops_the_program(shell, driver_log):
    result = shell.run(program("no_signal_event"), env={"ZE_TEST_DEVICES": "two"}, status=2)
    assert "ZE_TEST_DEVICES=two: give a whole number from 1 to 4" in result.stderr
