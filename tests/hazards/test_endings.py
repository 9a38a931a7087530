"""However a program ends, the summary is printed and the trace holds what it submitted."""

import os
import random
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest

from harness.perfetto_importer import assert_imports_whole
from harness.shell import DEADLINE_S, read_line

STATUSES = {
    "sigkill": 128 + signal.SIGKILL,
    "sigterm": 128 + signal.SIGTERM,
    "sigsegv": 128 + signal.SIGSEGV,
    "abort": 128 + signal.SIGABRT,
    "exit": 3,
    "_exit": 3,
    "exit_group": 3,
}
STORMS = int(os.environ.get("XPUPROF_TEST_STORMS", "8"))


def assert_names_work_in_flight(profile, count):
    assert profile.trace.untimed() == [("decrement", "in_flight")] * count
    assert profile.report["lost"]["untimed"] == count
    _, _, rest = profile.stderr.lower().partition("in flight")
    assert "decrement" in rest


@pytest.mark.parametrize("how", STATUSES)
def test_an_ending_loses_no_launch(xpuprof, api, how):
    profile = xpuprof.run(api.build("hazards/ending.c"), how, status=STATUSES[how])
    assert profile.stdout == "result 100\n"
    assert profile.launches == {"increment": 100, "decrement": 5}
    assert profile.timed == {"increment": 100, "decrement": 0}
    assert profile.report["lost"]["records"] == 0
    assert_names_work_in_flight(profile, 5)
    profile.trace.assert_sound()


def test_exec_keeps_the_work_of_both_programs(xpuprof, api):
    profile = xpuprof.run(api.build("hazards/ending.c"), "exec", api.build("launches.c"), 7, 4, status=4)
    assert profile.launches == {"increment": 107, "decrement": 5}
    assert profile.timed == {"increment": 107, "decrement": 0}
    old, new = profile.report["processes"]
    assert old["pid"] == new["pid"]
    assert new["command"].endswith("launches 7 4")
    assert_imports_whole(profile.trace)


def test_launches_in_destructors_and_exit_handlers_are_kept(xpuprof, api):
    profile = xpuprof.run_unchanged(api.build("hazards/late_work.c"))
    profile.assert_complete({"increment": 40})


def wait_until_asleep(pid):
    """While any of its threads can run, the main one may only be waiting for that one's lock."""

    def state(task):
        with suppress(FileNotFoundError, ProcessLookupError):
            return task.read_text().rpartition(")")[2].split()[0]

    def states():
        return set(map(state, Path(f"/proc/{pid}/task").glob("*/stat")))

    deadline = time.monotonic() + DEADLINE_S
    while states() | states() != {"S"}:
        assert time.monotonic() < deadline
        time.sleep(0.001)


def test_a_hang_shows_the_stuck_kernel_and_the_call_that_waited(xpuprof, api):
    run = xpuprof.start(api.build("hazards/hang.c"))
    assert read_line(run) == "result 10"
    pid = int(read_line(run))
    wait_until_asleep(pid)
    os.kill(pid, signal.SIGKILL)
    profile = xpuprof.finish(run, 128 + signal.SIGKILL)

    assert_names_work_in_flight(profile, 1)
    assert [call.name for call in profile.trace.calls if call.args.get("unfinished")] == [api.sync_call]


@pytest.mark.parametrize("seed", range(STORMS))
def test_sigkill_in_a_storm_of_launches_keeps_all_that_were_synced(xpuprof, api, tmp_path, seed):
    log = tmp_path / "synced"
    log.write_bytes(bytes(8))
    run = xpuprof.start(api.build("hazards/storm.c"), log)
    pid = int(read_line(run))
    time.sleep(random.Random(seed).uniform(0, 0.1))
    os.kill(pid, signal.SIGKILL)
    profile = xpuprof.finish(run, 128 + signal.SIGKILL)

    synced = memoryview(log.read_bytes()).cast("Q")[0]
    # Each of four threads may have had one more batch, of at most 60, under way.
    assert 0 < synced <= profile.timed["increment"] <= profile.launches["increment"] <= synced + 4 * 60
    assert len(profile.trace.kernels) == profile.timed["increment"]
    assert profile.report["lost"]["records"] == 0
    profile.trace.assert_sound()
