"""A signal never goes to an event while its wait goes to the event's proxy, or the other way round."""

import pytest

from level_zero.agreement import assert_unharmed
from level_zero.builds import program
from level_zero.cases import on_current_loader
from level_zero.environment import two_drivers

pytestmark = [pytest.mark.large, on_current_loader, pytest.mark.usefixtures("built_in")]


@pytest.fixture
def play(xpuprof, shell, driver_log):
    """Runs a scene bare, where nothing is refused, and gives its profile. It checks its own signals."""

    def play(scene):
        assert "refused" not in shell.run(program("proxied"), scene).stdout
        assert_unharmed(driver_log)
        driver_log.path.unlink()
        return xpuprof.run(program("proxied"), scene)

    return play


def stamped(driver_log):
    return [run["timestamped"] for run in driver_log.runs("kernel")]


@pytest.mark.parametrize("tables", ["the loader's", "in handles"])
@pytest.mark.parametrize("scene", ["metric_query", "metric_streamer", "metric_tracer"])
def test_the_tools_api_gets_the_proxy(play, shell, driver_log, scene, tables):
    if tables == "in handles":
        shell.env |= two_drivers() | {"ZE_TEST_DDI_HANDLES": "1"}
    profile = play(scene)

    assert_unharmed(driver_log)
    assert profile.timed == profile.launches != {}


@pytest.mark.parametrize("scene", ["metric_query_first", "untraced_wait", "visitor", "mutable_first"])
def test_an_event_that_may_be_used_unseen_gets_no_proxy(play, driver_log, scene):
    profile = play(scene)

    assert_unharmed(driver_log)
    assert profile.stdout == ""
    assert not stamped(driver_log)[0]


@pytest.mark.parametrize("way", ["in", "out"])
@pytest.mark.parametrize("role", ["signal", "wait"])
def test_a_mutable_launch_swaps_a_proxy_only_for_another(play, driver_log, role, way):
    profile = play(f"{role}_swapped_{way}")

    assert_unharmed(driver_log)
    assert profile.stdout == ""
    profile.assert_complete({"increment": 1, "twice": 1})


@pytest.mark.parametrize("scene", ["late_address", "address_in_flight", "swapped_into_an_in_order_list"])
def test_a_proxy_is_retired_for_a_call_that_needs_the_event_itself(play, shell, driver_log, scene):
    shell.env["ZE_TEST_MIN_DURATION_US"] = "20000"
    profile = play(scene)

    assert_unharmed(driver_log)
    assert profile.stdout == ""
    assert profile.timed["increment"] == profile.launches["increment"]


@pytest.mark.parametrize(
    ("scene", "call"),
    [
        ("recorded_and_swapped_in", "zeCommandListUpdateMutableCommandSignalEventExp"),
        ("late_lookup", "zexCommandListAppendNovelty"),
        ("late_loader", "newer than Level Zero 1.17"),
        ("address_before_a_second_signal", "zexEventGetDeviceAddress"),
        ("address_before_a_late_wait", "zexEventGetDeviceAddress"),
        ("address_of_a_gate", "zexEventGetDeviceAddress"),
        ("address_of_a_recorded_event", "zexEventGetDeviceAddress"),
    ],
)
def test_what_a_proxy_cannot_serve_is_refused_with_a_notice(play, driver_log, scene, call):
    profile = play(scene)

    assert_unharmed(driver_log)
    assert profile.stdout == "refused\n"
    [warning] = profile.report["warnings"]
    assert call in warning
    assert "--host-only" in warning


def test_a_proxy_that_was_reset_ahead_of_its_signal_is_not_retired(play, driver_log):
    profile = play("address_after_an_early_reset")

    assert_unharmed(driver_log)
    assert profile.stdout == "refused\n"
    untimed, refusal = sorted(profile.report["warnings"])
    assert untimed == "1 command counted but not timed: the driver gave no timestamps."
    assert "zexEventGetDeviceAddress" in refusal
    assert "--host-only" in refusal


def test_an_unknown_function_is_given_once_no_event_has_a_proxy(play, driver_log):
    profile = play("lookup_after_destruction")

    assert_unharmed(driver_log)
    assert profile.stdout == ""
    assert stamped(driver_log) == [True, False]


@pytest.mark.parametrize("scene", ["racing_host", "racing_list"])
def test_a_signal_that_comes_while_the_proxy_is_made_goes_to_the_proxy(play, driver_log, scene):
    profile = play(scene)

    assert_unharmed(driver_log)
    assert profile.stdout == "raced\n"
