"""An earlier file gives way only to a recording that is worth as much, and a cut is told as a cut."""

import os
import resource
import signal
import time
from dataclasses import replace

import pytest

from harness.compiler import build
from harness.runtimes import opencl
from harness.shell import DEADLINE_S, read_line
from replay.blocks import blocks, file_of
from replay.recorder import Recording


@pytest.fixture
def good(recorder, launches):
    return recorder.record(opencl("null"), launches, 5)


@pytest.mark.parametrize("earlier", ["a recording", "a trace"])
@pytest.mark.parametrize("program", ["makes no call", "only asks", "cannot start"])
def test_a_run_with_no_work_leaves_an_earlier_file(xpuprof, shell, launches, good, earlier, program):
    if earlier == "a trace":
        xpuprof.run(launches, options=["-o", "out.json"], env=opencl("null"))
    path = good.path if earlier == "a recording" else shell.folder / "out.json"
    before = path.read_bytes(), path.stat().st_mode, shell.files()
    words = {"makes no call": ["true"], "only asks": [build("replay/lister.c")], "cannot start": ["./absent"]}
    result = xpuprof("record", "-o", path, "--", *words[program], env=opencl("null"), status=None)
    assert (path.read_bytes(), path.stat().st_mode, shell.files()) == before
    assert ("cannot run" if program == "cannot start" else "is left as it was") in result.stderr


def test_each_run_replaces_one_that_did_no_more(recorder, shell, launches):
    (shell.folder / "link.rec").symlink_to("bug.rec")
    lister = build("replay/lister.c")
    for program in (["true"], [lister], ["env", lister], [launches, 3], [launches, 4]):
        recorder.assert_replays(recorder.record(opencl("null"), *program, to=shell.folder / "link.rec"))
        assert shell.files() == ["bug.rec", "link.rec"]
        assert (shell.folder / "link.rec").is_symlink()


def test_a_recording_that_cannot_be_written_whole_gives_way_to_the_earlier_one(
    xpuprof, shell, launches, good
):
    before = good.path.read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2 * len(before),) * 2)

    words = ["record", "-o", good.path, "--", launches, 5000]
    result = xpuprof(*words, env=opencl("null"), status=125, preexec_fn=limit)
    assert "is left as it was" in result.stderr
    assert (good.path.read_bytes(), shell.files()) == (before, [good.path.name])


def test_a_recording_whose_recorder_was_killed_replays_up_to_the_cut(xpuprof, recorder, shell, good):
    before, program = good.path.read_bytes(), [build("replay/stuck.c"), 3]
    recording = shell.start(xpuprof.binary, "record", "-o", good.path, "--", *program, env=opencl("null"))
    assert [read_line(recording) for _ in range(3)] == ["1", "2", "3"]
    deadline = time.monotonic() + DEADLINE_S
    while "cut off here" not in (listed := xpuprof("report", good.path, "--calls", status=None).stdout):
        assert time.monotonic() < deadline
    os.killpg(recording.pid, signal.SIGKILL)
    recording.wait()

    replayed = recorder.replay(Recording(good.path, program, {}, good.result), status=125)
    assert replayed.stdout == "1\n2\n3\n"
    assert replayed.stderr.startswith("xpuprof: replay has reached the cut in thread main")
    assert "diverged" not in replayed.stderr
    summary = xpuprof("report", good.path).stdout
    assert "The cut falls within clFinish." in summary
    assert "hung" not in summary
    assert "never returned" not in listed
    assert (shell.folder / f"bug.rec.before-{recording.pid}").read_bytes() == before


def test_no_cut_between_entries_is_taken_for_a_divergence(recorder, shell, launches):
    recording = recorder.record(opencl("null"), "sh", "-c", '"$0" 1; "$0" 2', launches)
    head, *rest = blocks(recording.path.read_bytes())
    data = [block for block in rest if block[0] == b"DATA"]
    lines, ends = b"".join(payload for kind, payload in rest if kind == b"LINE"), [0]
    while ends[-1] < len(lines):
        ends.append(ends[-1] + 4 + int.from_bytes(lines[ends[-1] :][:4], "little"))
    cut, outputs = replace(recording, path=shell.folder / "cut.rec"), set()
    for end in [*ends[:4], *ends[4::5]]:
        cut.path.write_bytes(file_of([head, *data, (b"LINE", lines[:end])]))
        replayed = recorder.replay(cut, status=None)
        assert "reached the cut" in replayed.stderr or replayed.stdout == recording.result.stdout, end
        assert "diverged" not in replayed.stderr, end
        outputs.add(replayed.stdout)
    assert outputs >= {"", "result 1\n"}


def test_a_child_in_another_network_namespace_is_recorded_and_replayed(recorder, launches):
    assert (
        recorder.round_trip(opencl("null"), "unshare", "--map-root-user", "--net", launches, 3)
        == "result 3\n"
    )


def test_a_process_that_cannot_reach_the_recorder_is_told_of(recorder, launches):
    recording = recorder.record(opencl("null"), build("hazards/forbid.c", flags=[]), "socket", launches, 3)
    assert recording.result.stdout == "result 3\n"
    assert "could not reach xpuprof" in recording.result.stderr
    assert "made no OpenCL" not in recording.result.stderr


@pytest.mark.parametrize("allocations", [0, 40, 700, 701, 702, 703])
def test_a_recorder_that_runs_out_of_memory_leaves_the_program_alone_and_says_so(
    recorder, launches, allocations
):
    starving = {"XPUPROF_TEST_ALLOCATIONS": str(allocations)}
    recording = recorder.record(opencl("null"), launches, 100, env=starving)
    assert recording.result.stdout == "result 100\n"
    assert "ran out of memory" in recording.result.stderr or "could not reach" in recording.result.stderr
    if allocations >= 700:
        assert "has reached the cut" in recorder.replay(recording, status=125).stderr
        assert (
            "run out of memory"
            in recorder.replay(recording, env={"XPUPROF_TEST_ALLOCATIONS": "40"}, status=125).stderr
        )
