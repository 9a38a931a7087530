"""Threads, children and polling loops find their own answers, whatever their pace at replay."""

import pytest

from harness.apis import LIGHT, REAL, as_parameters
from harness.compiler import build
from harness.runtimes import opencl
from replay.stages import OPENCL

on_each_api = pytest.mark.parametrize("gpu_api", as_parameters(REAL))
BACKWARDS = {"BACKWARDS": "1"}


@on_each_api
@pytest.mark.parametrize("scene", ["own_queues", "nested_threads", "shared_queue"])
def test_threads_replay_in_whatever_order_they_start(recorder, gpu_api, scene):
    recording = recorder.record(gpu_api.env(), gpu_api.build("replay/threads.c"), scene)
    assert recording.result.stdout.splitlines()[:4] == [f"thread {i} counted {10 * i + 10}" for i in range(4)]
    recorder.assert_replays(recording)
    recorder.assert_replays(recording, env=BACKWARDS)


def test_a_thread_still_waits_for_the_one_that_signals(recorder, stage):
    recording = recorder.record(stage.quick_machine(), stage.program("completion"), "waiting_thread")
    order = [line.split()[0].rstrip(":") for line in recording.result.stdout.splitlines()]
    assert order == ["signalling", "woken", "woken", *["signalling", "woken"] * 3, "played"]
    recorder.assert_replays(recording, env={"SLOW": "1"})


def test_a_polling_loop_may_spin_more_or_less_often(recorder, stage):
    program = [stage.program("completion"), "polling"]
    recording = recorder.record(stage.quick_machine(), *program, env={"SPINS": "50"})
    assert recording.result.stdout.startswith("polled: ")
    for spins in (0, 1, 2000):
        recorder.assert_replays(recording, env={"SPINS": str(spins)})


@on_each_api
def test_children_replay_in_whatever_order_they_run(recorder, gpu_api):
    program = [gpu_api.build("replay/children.c"), gpu_api.build("launches.c"), 3]
    recording = recorder.record(gpu_api.env(), *program)
    assert recording.result.stdout == "result 1\nresult 2\nresult 3\nresult 4\n"
    recorder.assert_replays(recording)
    assert recorder.replay(recording, env=BACKWARDS).stdout == "result 3\nresult 2\nresult 1\nresult 4\n"


@on_each_api
def test_a_script_that_runs_one_program_several_times_replays(recorder, gpu_api):
    script = ["sh", "-c", '"$0" 3; "$0" 4 > first & "$0" 5; wait; cat first', gpu_api.build("launches.c")]
    assert recorder.round_trip(gpu_api.env(), *script) == "result 3\nresult 5\nresult 4\n"


@on_each_api
def test_a_program_that_becomes_another_replays_as_both(recorder, gpu_api):
    program = [gpu_api.build("hazards/ending.c"), "exec", gpu_api.build("launches.c"), 7, 4]
    assert recorder.round_trip(gpu_api.env(), *program, status=4) == "result 100\nresult 7\n"


@pytest.mark.parametrize("gpu_api", as_parameters([api for api in LIGHT if api.inherits_queues]))
def test_a_forked_child_replays_on_the_queue_that_it_inherited(recorder, gpu_api):
    assert recorder.round_trip(gpu_api.env(), gpu_api.build("hazards/fork.c")) == "result 20\nresult 15\n"


@pytest.mark.parametrize(("axis", "count"), [("threads", 600), ("threads-live", 100), ("forks-live", 30)])
def test_many_threads_and_processes_each_get_their_own_results(recorder, axis, count):
    recorder.round_trip(opencl("null"), build("bench/cl_axes.c"), axis, count, "quietly")


@pytest.mark.parametrize("stage", [OPENCL], ids=["opencl"])
def test_a_child_that_ended_early_is_told_of_after_others_have_come_and_gone(recorder, stage):
    script = ["sh", "-c", 'CHANGE=$FIRST "$0"; "$0"; "$0"', stage.program("changes")]
    recording = recorder.record(stage.machine(), *script)
    assert "the program ended" in recorder.replay(recording, env={"FIRST": "early_exit"}, status=125).stderr
