"""The recording: who may read it, what it costs, what it says, and what a damaged or short one does."""

import os
import signal
import stat
from dataclasses import replace

import pytest

from harness.apis import REAL, as_parameters
from harness.call_log import CallLog
from harness.compiler import build
from harness.runtimes import opencl
from replay.recorder import without_drivers
from replay.stages import LEVEL_ZERO, OPENCL

MEGABYTE = 1 << 20
on_opencl = pytest.mark.parametrize("stage", [OPENCL], ids=["opencl"])
COUNTS = {
    "opencl": {
        **{"clCreateBuffer": 2, "clEnqueueWriteBuffer": 1, "clSetKernelArg": 3, "clEnqueueNDRangeKernel": 1},
        **{"clFinish": 1, "clEnqueueReadBuffer": 1, "clRetainMemObject": 2, "clReleaseMemObject": 4},
    },
    "level-zero": {
        **{"zeMemAllocDevice": 2, "zeCommandListAppendMemoryCopy": 2, "zeKernelSetArgumentValue": 4},
        **{"zeCommandListAppendLaunchKernel": 1, "zeEventHostSynchronize": 1, "zeKernelDestroy": 1},
    },
}


@pytest.fixture
def stream():
    return build("replay/stream.c")


def assert_refused(xpuprof, path):
    result = xpuprof("replay", path, "--", "echo", "started", status=125)
    assert result.stdout == ""
    assert path.name in result.stderr


def test_the_program_finds_no_device_where_it_is_replayed(shell, usual):
    """Without this, every replay here could be passing on a real driver."""
    assert shell.run(*usual.program, env=without_drivers(usual.machine), status=70).stdout == ""


@pytest.mark.parametrize("umask", [0o000, 0o022, 0o277], ids=oct)
@pytest.mark.parametrize("existing", [False, True], ids=["new", "replaced"])
def test_only_its_owner_can_read_a_recording(xpuprof, shell, launches, umask, existing):
    path = shell.folder / "bug.rec"
    if existing:
        path.write_text("an older file")
        path.chmod(0o644)
    xpuprof("record", "-o", path, "--", launches, env=opencl("null"), umask=umask)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert b"an older file" not in path.read_bytes()


def test_equal_data_is_stored_once(recorder, stream):
    recording = recorder.record(opencl("pocl3"), stream, 200, MEGABYTE, "same")
    assert MEGABYTE < recording.path.stat().st_size < 2_000_000
    assert recording.result.stdout.count("step") == 200
    recorder.assert_replays(recording)


def test_calls_are_compressed(recorder, launches):
    recording = recorder.record(opencl("null"), launches, 20_000)
    # Each launch has nine arguments.
    assert recording.path.stat().st_size < 20_000 * 24
    recorder.assert_replays(recording)


@on_opencl
def test_a_flipped_byte_is_refused_wherever_it_is(xpuprof, shell, usual):
    whole, damaged = usual.path.read_bytes(), shell.folder / "damaged.rec"
    size = len(whole)
    for offset in sorted({*range(64), *range(0, size, size // 64), *range(size - 32, size)}):
        flipped = whole[offset] ^ (1 << offset % 8)
        damaged.write_bytes(whole[:offset] + bytes([flipped]) + whole[offset + 1 :])
        print(f"offset {offset} of {size}")
        assert_refused(xpuprof, damaged)


def test_what_is_no_recording_is_refused(xpuprof, shell, launches):
    (shell.folder / "empty.rec").write_bytes(b"")
    (shell.folder / "noise.rec").write_bytes(os.urandom(4096))
    for trace in ("trace.json", "trace.xpuprof"):
        xpuprof.run(launches, options=["-o", trace], env=opencl("null"))
    for name in ("empty.rec", "noise.rec", "trace.json", "trace.xpuprof", "absent.rec"):
        assert_refused(xpuprof, shell.folder / name)


def test_a_file_that_is_cut_off_replays_up_to_the_cut(xpuprof, recorder, shell, stream):
    recording = recorder.record(opencl("pocl3"), stream, 24, MEGABYTE, "fresh")
    whole, cut = recording.path.read_bytes(), replace(recording, path=shell.folder / "cut.rec")
    steps = []
    for thirds in (1, 2):
        cut.path.write_bytes(whole[: len(whole) * thirds // 3])
        replayed = recorder.replay(cut, status=125)
        assert "the recording ends" in replayed.stderr
        assert recording.result.stdout.startswith(replayed.stdout)
        steps.append(replayed.stdout.count("step"))
    assert 0 < steps[0] < steps[1] <= 16
    assert [xpuprof.report(file.path)["runs"][0]["cut_off"] for file in (recording, cut)] == [False, True]


def test_the_file_tells_of_processes_that_outlived_the_recording(xpuprof, shell, stream):
    os.mkfifo(shell.folder / "hold")
    script = 'for i in 1 2; do ("$0" 1 64 fresh <hold 2>&- &) | grep -q done; done'
    with open(shell.folder / "hold", "r+b", buffering=0):
        said = xpuprof("record", "-o", "a.rec", "--", "sh", "-c", script, stream).stderr

    for text in (said, xpuprof("report", "a.rec").stdout):
        assert "The program left 2 processes running" in text


@pytest.mark.parametrize("gpu_api", as_parameters(REAL))
@pytest.mark.parametrize("ending", [signal.SIGSEGV, signal.SIGKILL], ids=lambda ending: ending.name)
def test_a_run_that_crashed_replays_up_to_the_same_crash(recorder, gpu_api, ending):
    program = [gpu_api.build("hazards/ending.c"), ending.name.lower()]
    assert recorder.round_trip(gpu_api.env(), *program, status=128 + ending) == "result 100\n"


def test_a_run_that_was_killed_replays_up_to_the_kill_and_no_further(recorder, stream):
    program = [stream, 10, 4096, "fresh"]
    recording = recorder.record(
        opencl("pocl3"), *program, env={"KILLED_AT": "6"}, status=128 + signal.SIGKILL
    )
    replayed = recorder.replay(recording, status=125)
    assert replayed.stdout == recording.result.stdout
    assert replayed.stdout.count("step") == 6
    assert "the recording ends" in replayed.stderr


@pytest.mark.parametrize("output", ["/proc/bug.rec", "absent/bug.rec", "."])
def test_an_unwritable_output_is_refused_before_the_program_starts(xpuprof, output):
    result = xpuprof("record", "-o", output, "--", "echo", "started", status=125)
    assert result.stdout == ""
    assert output in result.stderr


@on_opencl
@pytest.mark.parametrize(("program", "status"), [("./absent", 127), ("./job.sh", 126)])
def test_a_program_that_cannot_start_has_the_shells_status(xpuprof, shell, usual, program, status):
    (shell.folder / "job.sh").write_text("#!/bin/sh\n")
    for command in (["record", "-o", "bug.rec"], ["replay", usual.path]):
        stderr = xpuprof(*command, "--", program, status=status).stderr
        assert f"xpuprof: cannot run {program}: " in stderr
        assert "diverged" not in stderr
    assert not (shell.folder / "bug.rec").exists()


@on_opencl
def test_recording_names_a_native_kernel(recorder, stage, usual):
    recording = recorder.record(stage.machine(), stage.program("answers"), "native")
    assert "clEnqueueNativeKernel" in recording.result.stderr
    assert "clEnqueueNativeKernel" not in usual.result.stderr


def test_recording_names_a_kernel_that_prints(recorder, stage, usual):
    recording = recorder.record(stage.machine(), stage.program("answers"), "chatty")
    assert "from the device" in recording.result.stdout
    assert "printf" in recording.result.stderr
    assert "printf" not in usual.result.stderr


def test_report_summarises_a_recording(xpuprof, stage, usual):
    report, expected = xpuprof.report(usual.path), COUNTS[stage.name]
    assert {call["name"]: call["count"] for call in report["calls"] if call["name"] in expected} == expected
    assert report.keys() >= xpuprof.run("true").report.keys()
    summary = xpuprof("report", usual.path).stdout
    assert [name for name in expected if name in summary]


def test_report_lists_the_calls_as_the_call_log_does(xpuprof, shell, stage, usual):
    (shell.folder / "listed.log").write_text(xpuprof("report", usual.path, "--calls").stdout)
    xpuprof.run(*usual.program, options=["--log-calls=live.log"], env=usual.machine)
    expected = COUNTS[stage.name]
    listed, live = (
        [call for call in CallLog(shell.folder / name).calls if call.partition("(")[0] in expected]
        for name in ("listed.log", "live.log")
    )
    assert len(listed) == sum(expected.values())
    assert listed == live


@pytest.mark.large
def test_the_log_and_the_listing_show_the_arguments_that_a_launch_takes_along(xpuprof, recorder, shell):
    program, machine = [LEVEL_ZERO.program("arguments"), 3], LEVEL_ZERO.machine()
    listed = xpuprof("report", recorder.record(machine, *program).path, "--calls").stdout
    (shell.folder / "listed.log").write_text(listed)
    xpuprof.run(*program, options=["--log-calls=live.log", "--log-filter=WithArguments"], env=machine)
    for name in ("listed.log", "live.log"):
        [launch] = CallLog(shell.folder / name).of("zeCommandListAppendLaunchKernelWithArguments")
        assert "pArguments=[0x?, 0x?, 0x3], pNext=NULL" in launch


def test_a_listed_call_is_cut_short_however_long_its_arrays_are(xpuprof, recorder):
    recording = recorder.record(opencl("null"), build("replay/many_texts.c"))
    longest = max(xpuprof("report", recording.path, "--calls").stdout.splitlines(), key=len)
    assert "...], lengths=NULL" in longest
    assert len(longest) < 70_000
