"""The programs run on the test driver with no profiler, and its log tells the truth about them."""

import pytest

from level_zero.builds import program
from level_zero.cases import on_current_loader
from level_zero.driver_log import printed, ticks_of

pytestmark = [pytest.mark.large, pytest.mark.usefixtures("built_in")]


def test_counter_based_events_are_refused_six_things_and_an_untimed_event_gives_junk(shell, driver_log):
    result = shell.run(program("event_rules"))

    assert [record["call"] for record in driver_log.complaints()] == [
        "zeEventHostReset",
        "zeEventHostSignal",
        "zeCommandListAppendEventReset",
        "zeCommandListAppendLaunchKernel",
        "zeCommandListAppendWaitOnEvents",
        "zeCommandListAppendLaunchKernel",
    ]
    [kernel] = driver_log.runs("kernel")
    [junk] = printed("ticks", result.stdout)
    assert not kernel["timestamped"]
    assert [junk] != ticks_of([kernel])


def test_each_command_starts_after_the_one_that_it_waits_for(shell, driver_log):
    shell.run(program("dependencies"))

    first, copy, last = driver_log.runs("kernel", "copy")
    assert last["submit_ns"] < copy["submit_ns"] < first["submit_ns"]
    assert first["end_ns"] <= copy["start_ns"] < copy["end_ns"] <= last["start_ns"]
    assert [run["engine"] for run in (first, copy, last)] == ["compute", "copy", "compute"]


def test_copies_are_logged_with_their_size_and_direction(shell, driver_log):
    shell.run(program("copy_forms"))
    shell.run(program("image_copies"))

    assert [(run["bytes"], run.get("from"), run["to"]) for run in driver_log.runs("copy", "fill")] == [
        (256, None, "device"),
        (32, "system", "device"),
        (256, "device", "shared"),
        (256, "host", "device"),
        (16, "device", "host"),
        (24, "device", "host"),
        (256, "host", "image"),
        (256, "image", "image"),
        (16, "image", "image"),
        (8, "host", "image"),
        (256, "image", "host"),
        (16, "image", "host"),
    ]


@on_current_loader
@pytest.mark.parametrize("command", [["append_lists"], ["graph", "core"]], ids=lambda words: words[0])
def test_a_span_covers_its_kernels(shell, driver_log, command):
    shell.run(program(command[0]), *command[1:])

    first, second, span = driver_log.runs("kernel", "span")[:3]
    assert span["kind"] == "span"
    assert span["start_ns"] <= first["start_ns"] < second["end_ns"] <= span["end_ns"]
    assert first["via"] == span["call"] != first["call"]


def test_handles_are_reused_at_once(shell, driver_log):
    assert shell.run(program("handle_reuse")).stdout == "2 2\n"


def test_the_dlopen_program_does_not_link_the_loader(shell):
    assert "libze_loader" not in shell.run("readelf", "--dynamic", program("by_dlopen")).stdout
    assert "libze_loader" in shell.run("readelf", "--dynamic", program("pool_events")).stdout


def test_what_is_alive_at_exit_and_a_call_after_fork_are_logged(shell, driver_log):
    shell.run(program("abrupt_exit"), "misuse")

    assert driver_log.kernel_names() == ["increment"]
    assert driver_log.leaked() == {"events": 1, "pools": 1}
    assert [(record["type"], record["call"]) for record in driver_log.complaints()] == [
        ("misuse", "zeEventQueryStatus")
    ]


@on_current_loader
def test_a_program_fails_on_a_wrong_result_unless_told_that_nothing_runs(shell, driver_log):
    never_ready = {"ZE_TEST_NEVER_READY": "1"}
    assert "expected" in shell.run(program("pool_events"), env=never_ready, status=1).stderr
    shell.run(program("pool_events"), env=never_ready | {"ZE_TEST_NO_HARDWARE": "1"})
