"""A program that makes other calls than were recorded is stopped, and told where. Other changes replay."""

import re
from dataclasses import dataclass

import pytest

from replay.stages import LEVEL_ZERO, OPENCL

CALL = r"\b(?:cl|ze)[A-Z]\w+(?=\(\w+=)"


class Divergence:
    """What replay said on stderr."""

    def __init__(self, stderr):
        [self.headline] = re.findall(r"^xpuprof: replay diverged.*", stderr, re.M)
        self.text = stderr[stderr.index(self.headline) :]
        self.position = int(re.search(r"\bcall (\d+)", self.headline)[1])

    def line(self, label):
        [rest] = re.findall(rf"^\s*{label}:\s*(.*)", self.text, re.M)
        return rest

    def function(self, label):
        return re.search(CALL, self.line(label))[0]

    @property
    def earlier_functions(self):
        others = re.sub(
            r"^\s*(expected|actual|differs):.*", "", self.text.removeprefix(self.headline), flags=re.M
        )
        return re.findall(CALL, others)


@dataclass(frozen=True)
class Calls:
    """The names in one API of what the program `changes` calls."""

    build: str
    allocate: str
    upload: str
    set_argument: str
    launch: str
    wait: str
    read: str
    source: str
    value: str


CALLS = {
    "opencl": Calls(
        *["clCreateProgramWithSource", "clCreateBuffer", "clEnqueueWriteBuffer", "clSetKernelArg"],
        *["clEnqueueNDRangeKernel", "clFinish", "clEnqueueReadBuffer"],
        source="strings",
        value="arg_value",
    ),
    "level-zero": Calls(
        *["zeModuleCreate", "zeMemAllocDevice", "zeCommandListAppendMemoryCopy", "zeKernelSetArgumentValue"],
        *["zeCommandListAppendLaunchKernel", "zeCommandListAppendBarrier", "zeCommandListAppendMemoryCopy"],
        source="desc",
        value="pArgValue",
    ),
}


@pytest.fixture
def calls(stage):
    return CALLS[stage.name]


@pytest.fixture
def diverge(recorder, usual):
    def replay(change, stdout="", **how):
        result = recorder.replay(usual, env={"CHANGE": change}, status=125, **how)
        assert result.stdout == stdout
        divergence = Divergence(result.stderr)
        assert "thread main" in divergence.headline
        return divergence

    return replay


def assert_argument_differs(divergence, function, argument):
    assert (divergence.function("expected"), divergence.function("actual")) == (function, function)
    assert re.match(rf"{argument}\b", divergence.line("differs"))


def test_another_size(diverge, calls):
    divergence = diverge("size")
    assert_argument_differs(divergence, calls.allocate, "size")
    assert "size=256" in divergence.line("expected")
    assert "size=512" in divergence.line("actual")


def test_another_scalar_argument(diverge, calls):
    divergence = diverge("scalar")
    assert_argument_differs(divergence, calls.set_argument, calls.value)
    assert re.search(rf"{calls.value}=(0x0*)?3\b", divergence.line("expected"))
    assert re.search(rf"{calls.value}=(0x0*)?4\b", divergence.line("actual"))
    assert divergence.earlier_functions[-3:] == [calls.upload, calls.set_argument, calls.set_argument]
    assert len(divergence.earlier_functions) <= 10


def test_swapped_buffers(diverge, calls, stage):
    divergence = diverge("swap")
    assert_argument_differs(divergence, calls.set_argument, calls.value)
    if stage is OPENCL:
        assert "arg_value=mem#2" in divergence.line("expected")
        assert "arg_value=mem#1" in divergence.line("actual")


def test_another_kernel_source(diverge, calls):
    assert_argument_differs(diverge("source"), calls.build, calls.source)


def test_an_extra_launch(diverge, calls):
    divergence = diverge("extra_launch")
    assert (divergence.function("expected"), divergence.function("actual")) == (calls.wait, calls.launch)


def test_an_extra_wait(diverge, calls):
    divergence = diverge("extra_wait")
    assert (divergence.function("expected"), divergence.function("actual")) == (calls.read, calls.wait)


def test_positions_count_the_threads_calls(diverge):
    changes = ["size", "data", "swap", "scalar", "extra_launch", "extra_wait"]
    first, *others = (diverge(change).position for change in changes)
    assert first > 6
    assert [position - first for position in others] == [1, 2, 4, 6, 7]


def test_other_uploaded_data(diverge, calls):
    divergence = diverge("data")
    assert divergence.function("actual") == calls.upload
    assert "data" in divergence.line("differs")


def test_ignore_data_goes_on_with_the_recorded_results(recorder, usual):
    replayed = recorder.replay(usual, env={"CHANGE": "data"}, options=["--ignore-data"])
    assert replayed.stdout == usual.result.stdout


@pytest.mark.parametrize("options", [[], ["--ignore-data"]], ids=["strict", "ignore-data"])
def test_a_shorter_read_is_not_given_the_recorded_bytes(diverge, calls, options):
    """Its buffer ends where the memory does, so delivering one byte too many would be a SIGSEGV."""
    assert_argument_differs(diverge("short_read", options=options), calls.read, "size")


def test_a_call_past_the_end_of_the_recording(diverge, calls):
    divergence = diverge("late_call", stdout="result: 3 to 192\n")
    assert "the recording ends" in divergence.text
    assert divergence.function("actual") == calls.allocate


def test_a_program_that_ends_with_calls_left(diverge, calls):
    divergence = diverge("early_exit")
    assert divergence.function("expected") == calls.read
    assert "the program ended" in divergence.line("actual")


def test_another_thread_is_named_as_such(recorder, stage, calls):
    recording = recorder.record(stage.machine() | {"ON_A_THREAD": "1"}, stage.program("changes"))
    divergence = Divergence(recorder.replay(recording, env={"CHANGE": "size"}, status=125).stderr)
    assert re.search(r"thread (?!main[ ,:])\S", divergence.headline + " ")
    assert_argument_differs(divergence, calls.allocate, "size")


@pytest.mark.parametrize("stage", [OPENCL], ids=["opencl"])
def test_a_child_that_diverges_fails_the_replay_though_its_parent_succeeds(recorder, stage, calls):
    recording = recorder.record(stage.machine(), "sh", "-c", '"$0"; true', stage.program("changes"))
    divergence = Divergence(recorder.replay(recording, env={"CHANGE": "size"}, status=125).stderr)
    assert_argument_differs(divergence, calls.allocate, "size")


@pytest.mark.parametrize("change", ["nothing", "release_order", "more_queries", "fewer_queries"])
def test_a_harmless_change_replays(recorder, usual, change):
    recorder.assert_replays(usual, env={"CHANGE": change})


def test_a_debug_build_with_more_prints_replays(recorder, usual, stage):
    lines = recorder.replay(usual, stage.program("changes", "-O0", "-DVERBOSE")).stdout.splitlines()
    assert [line.partition(",")[0] for line in lines[:2]] == ["note: built", "note: launched"]
    assert lines[2:] == usual.result.stdout.splitlines()


def test_a_replay_stops_at_a_breakpoint_and_goes_on(recorder, usual, stage):
    commands = ["break show_ramp", "run", "print values[63]", "continue"]
    gdb = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off"]
    gdb += [word for command in commands for word in ("-ex", command)]
    stdout = recorder.replay(usual, *gdb, stage.program("changes", "-O0", "-DVERBOSE")).stdout
    assert re.search(
        r"Breakpoint 1, show_ramp.*\$1 = 192\n.*result: 3 to 192\n.*exited normally", stdout, re.S
    )


@pytest.mark.large
def test_another_value_among_the_arguments_that_a_launch_takes_along(recorder):
    program = LEVEL_ZERO.program("arguments")
    recording = recorder.record(LEVEL_ZERO.machine(), program, 3)
    recorder.assert_replays(recording)
    divergence = Divergence(recorder.replay(recording, program, 4, status=125).stderr)
    assert divergence.line("differs") == "pArguments: the kernel's argument 2 has another value"
