"""A program that a checker of memory passes is passed under the call log, `record` and `replay` too."""

import pytest

from harness.call_log import CallLog
from harness.runtimes import opencl
from replay.stages import LEVEL_ZERO, cl_program, ze_program

# Its default lets a word be read that is only partly there.
VALGRIND = ["valgrind", "--quiet", "--error-exitcode=9", "--partial-loads-ok=no"]
LEAKS = ["--leak-check=full", "--errors-for-leak-kinds=definite", "--show-leak-kinds=definite"]


def assert_clean(xpuprof, recorder, machine, *program):
    logged = xpuprof("run", "--log-calls=calls.log", "--", *program, env=machine)
    recording = recorder.record(machine, *program)
    # Bytes that were never set go into the digests of uploads.
    replayed = recorder.replay(recording, options=["--ignore-data"])
    for result in (logged, recording.result, replayed):
        assert "==" not in result.stderr
        assert result.stdout == logged.stdout
    return logged.stdout


@pytest.mark.parametrize("checker", ["address", "thread", "valgrind"])
def test_opencl(xpuprof, recorder, shell, checker):
    sanitized = checker != "valgrind"
    program = (
        [cl_program("exact", f"-fsanitize={checker}")]
        if sanitized
        else [*VALGRIND, *LEAKS, cl_program("exact")]
    )
    assert assert_clean(xpuprof, recorder, opencl("null"), *program) == "Null device 12\n0\n"
    sources = CallLog(shell.folder / "calls.log").of("clCreateProgramWithSource")[1]
    assert 'strings=["kernel void ", "k()", " {}"]' in sources


@pytest.mark.large
def test_level_zero(xpuprof, recorder):
    stdout = assert_clean(xpuprof, recorder, LEVEL_ZERO.quick_machine(), *VALGRIND, ze_program("exact"))
    assert stdout == "0\ndoubled: 2 to 128\n"
