"""Work that could run side by side with no profiler still can: kernels on a list, and a graph's instances."""

import pytest

from level_zero.agreement import HELD_BACK, assert_agrees, assert_unharmed, commands
from level_zero.builds import program
from level_zero.cases import on_current_loader

pytestmark = [pytest.mark.large, on_current_loader, pytest.mark.usefixtures("built_in")]

SPARED = "would keep them from overlapping"


@pytest.fixture
def compare(xpuprof, shell, driver_log):
    """Gives a scene's profile, and beside how many others each kernel could run: bare, and profiled."""

    def alongside():
        return [run["alongside"] for run in driver_log.runs("kernel")]

    def compare(scene):
        shell.run(program("overlapping"), scene)
        bare = alongside()
        driver_log.path.unlink()
        profile = xpuprof.run(program("overlapping"), scene)
        assert_unharmed(driver_log)
        assert driver_log.hazards() == []
        return profile, bare, alongside()

    return compare


@pytest.mark.parametrize(
    "scene", ["immediate", "recycled", "signalled_first", "regular", "shared_with_another_list"]
)
def test_kernels_that_signal_plain_events_overlap_and_are_timed(compare, driver_log, scene):
    profile, bare, profiled = compare(scene)

    assert profiled == bare
    assert bare[:3] == [0, 1, 2]
    assert_agrees(profile, driver_log, commands(driver_log))
    assert profile.report["warnings"] == []


def test_on_lunar_lake_they_never_overlapped(compare, shell, driver_log):
    shell.env["ZE_TEST_LUNAR_LAKE"] = "1"
    profile, bare, profiled = compare("immediate")

    assert profiled == bare == [0] * 6
    assert_agrees(profile, driver_log, commands(driver_log))


def test_kernels_that_signal_one_event_overlap_and_the_last_is_timed(compare):
    profile, bare, profiled = compare("one_event")

    assert profiled == bare == [0, 1, 2] * 2
    assert (profile.launches, profile.timed) == ({"increment": 6}, {"increment": 2})
    assert any(SPARED in warning for warning in profile.report["warnings"])


@pytest.mark.parametrize("scene", ["awaited_first", "addressed", "unknown_extension", "later_api"])
def test_kernels_whose_events_can_have_no_proxy_overlap_and_are_untimed(compare, scene):
    profile, bare, profiled = compare(scene)

    assert profiled == bare == [0, 1, 2, 3, 4, 5]
    assert sum(profile.timed.values()) == 0
    assert any(SPARED in warning for warning in profile.report["warnings"])


@pytest.mark.parametrize(
    ("scene", "xe3p", "is_told"),
    [("lists_at_once", "0", True), ("lists_in_turn", "0", False), ("lists_at_once", "1", False)],
)
def test_the_summary_says_when_timing_holds_back_another_lists_kernel(xpuprof, scene, xe3p, is_told):
    profile = xpuprof.run(program("overlapping"), scene, env={"ZE_TEST_XE3P": xe3p})

    assert profile.timed == {"increment": 6}
    assert [HELD_BACK in warning for warning in profile.report["warnings"]] == [True] * is_told


def test_an_event_is_still_signalled_once_tracing_has_stopped(xpuprof, driver_log):
    """The library is made to panic ever later, until it does so between the first launch and the last."""
    for step in range(1, 200, 4):
        driver_log.path.unlink(missing_ok=True)
        profile = xpuprof.run(program("overlapping"), "immediate", env={"XPUPROF_TEST_PANIC": str(step)})
        if profile.launches.get("increment", 0) >= 3:
            break

    assert "panicked" in profile.stderr
    assert profile.launches["increment"] < 6
    assert [run["timestamped"] for run in driver_log.runs("kernel")] == [True] * 6


@pytest.mark.parametrize("scene", ["together", "branched", "overtaking"])
def test_two_instances_of_a_graph_run_at_once_and_are_timed(xpuprof, driver_log, scene):
    profile = xpuprof.run(program("graph_instances"), scene, env={"ZE_TEST_MIN_DURATION_US": "5000"})

    assert_unharmed(driver_log)
    assert len(assert_agrees(profile, driver_log, commands(driver_log))) == 18
    assert profile.report["warnings"] == []


def test_a_driver_that_cannot_copy_a_graph_gets_no_events_that_two_engines_could_share(xpuprof, driver_log):
    env = {"ZE_TEST_NO_GRAPH_VISITS": "1", "ZE_TEST_MIN_DURATION_US": "5000"}
    profile = xpuprof.run(program("graph_instances"), "together", env=env)

    assert_unharmed(driver_log)
    assert not any(run["timestamped"] for run in driver_log.runs("kernel", "fill"))
    assert (profile.launches, sum(profile.timed.values())) == ({"increment": 12}, 0)
    assert any("zeGraphVisitExt" in warning for warning in profile.report["warnings"])


def test_on_xe3p_a_graph_keeps_its_branches(xpuprof, driver_log):
    profile = xpuprof.run(program("graph_instances"), "branched", env={"ZE_TEST_XE3P": "1"})

    assert_unharmed(driver_log)
    kernel_lists, fill_lists = ({run["list"] for run in driver_log.runs(kind)} for kind in ("kernel", "fill"))
    assert kernel_lists.isdisjoint(fill_lists)
    assert profile.launches == {"increment": 12}
    assert any("Two instances of a graph" in warning for warning in profile.report["warnings"])


def test_an_instance_waits_for_the_outside_signal_that_it_was_made_with(xpuprof, driver_log):
    profile = xpuprof.run(program("two_instances"), "outside_wait")

    assert_unharmed(driver_log)
    assert driver_log.runs("reset") == []
    assert (profile.launches, sum(profile.timed.values())) == ({"increment": 2}, 0)
    assert any("Two instances of a graph" in warning for warning in profile.report["warnings"])


def test_a_spare_goes_before_the_events_that_its_graph_owns(xpuprof, driver_log):
    profile = xpuprof.run(program("two_instances"), "owned_event", env={"ZE_TEST_LOG_CALLS": "1"})

    assert driver_log.calls()["zeGraphDestroyExt"] == 2
    assert profile.calls["zeEventDestroy"] == 1
    assert_unharmed(driver_log)
