"""Under `--check-transfers`, programs at the edge of what is allowed get no harm and no false finding."""

import pytest

from harness.compiler import build
from level_zero.builds import program
from level_zero.driver_log import DriverLog
from level_zero.environment import BUILT_IN, LOADERS, on_test_driver
from transfers.scripts import CHECK, kinds


def on_opencl(xpuprof, case):
    return xpuprof.run_unchanged(build("transfers/hazards.c"), case, options=CHECK)


@pytest.fixture
def log(shell):
    return DriverLog(shell.folder / "driver.jsonl")


def on_level_zero(xpuprof, log, case, loader="1.33", **env):
    env |= on_test_driver(loader, log.path) | BUILT_IN | {"ZE_TEST_LOG_CALLS": "1"}
    profile = xpuprof.run(program("transfer_hazards"), case, env=env, options=CHECK)
    assert log.complaints() == []
    return profile


@pytest.mark.parametrize("case", ["hole", "refused"])
def test_a_copy_that_the_driver_refuses_leaves_nothing_behind(xpuprof, case):
    profile = on_opencl(xpuprof, case)

    assert "0" not in profile.stdout.split()
    assert kinds(profile) == {}


def test_memory_lent_to_a_buffer_is_not_compared_with_itself(xpuprof):
    assert kinds(on_opencl(xpuprof, "lent")) == {}


def test_resetting_a_flag_that_happens_to_be_clear_is_no_waste(xpuprof):
    assert kinds(on_opencl(xpuprof, "flag")) == {}


@pytest.mark.parametrize("case", ["discarded", "discarded_origin"])
def test_contents_that_the_program_has_given_up_must_be_copied_again(xpuprof, case):
    assert kinds(on_opencl(xpuprof, case)) == {}


def test_a_few_bytes_that_nothing_could_have_changed_are_waste(xpuprof):
    assert kinds(on_opencl(xpuprof, "counter")) == {"redundant": 1, "outward": 1, "return": 1}


@pytest.mark.large
@pytest.mark.parametrize("case", ["handshake", "turnstile"])
def test_an_event_that_a_list_resets_is_neither_trusted_nor_waited_for(xpuprof, log, case):
    profile = on_level_zero(xpuprof, log, case)

    assert kinds(profile) == {}
    assert "could not read back" in profile.stderr
    # A wait that runs out its whole limit takes 10 s.
    assert profile.report["runs"][0]["wall_ns"] < 9e9


@pytest.mark.large
def test_an_event_is_not_trusted_for_the_signal_of_the_round_before(xpuprof, log):
    assert kinds(on_level_zero(xpuprof, log, "pipeline", ZE_TEST_MIN_DURATION_US="50000")) == {}


@pytest.mark.large
def test_a_read_back_runs_on_the_engine_that_the_program_has_chosen(xpuprof, log):
    assert kinds(on_level_zero(xpuprof, log, "second_engine")) == {"unused": 1, "redundant": 1}
    assert {run["index"] for run in log.runs("copy")} == {1}


@pytest.mark.large
def test_no_copy_is_unused_once_a_host_function_may_hold_its_reader_up(xpuprof, log):
    assert kinds(on_level_zero(xpuprof, log, "held_reader")) == {}


@pytest.mark.large
def test_each_wait_of_a_long_list_is_asked_about_once(xpuprof, log):
    assert kinds(on_level_zero(xpuprof, log, "long_list")) == {"redundant": 50}
    assert log.calls()["zeEventHostSynchronize"] < 3 * 50


@pytest.mark.large
@pytest.mark.parametrize("loader", LOADERS)
def test_a_free_waits_for_a_late_read_back_and_no_other_is_begun(xpuprof, log, loader):
    # A queue is held, so a look waits only 10 ms for its turn. A busy machine may begin none.
    for _ in range(5):
        log.path.unlink(missing_ok=True)
        on_level_zero(xpuprof, log, "early_free", loader, ZE_TEST_MIN_DURATION_US="500000")
        story = [record.get("from", record["call"]) for record in log.records("run", "call")]
        if story.count("device") > 1:
            break

    _download, read_back = (place for place, word in enumerate(story) if word == "device")
    assert "zeMemFree" not in story[:read_back]
    assert "zeCommandListDestroy" in story[read_back : story.index("zeMemFree")]


@pytest.mark.large
def test_a_pointer_argument_is_followed_whatever_size_it_is_given(xpuprof, log):
    profile = on_level_zero(xpuprof, log, "argument_size")

    assert kinds(profile) == {}
    assert ["buffers" in kernel.args for kernel in profile.trace.kernels] == [True, True]


@pytest.mark.large
def test_no_copy_is_unused_once_the_program_has_a_reader_that_is_not_followed(xpuprof, log):
    profile = on_level_zero(xpuprof, log, "unseen_reader")

    assert kinds(profile) == {}
    assert "cannot follow zeIntelMemMapDeviceMemToHost" in " ".join(profile.stderr.split())
