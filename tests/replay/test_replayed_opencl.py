"""What an OpenCL driver answered is answered again, with no driver. Each scene checks its own results."""

import pytest

from harness.compiler import build
from harness.runtimes import drivers, opencl
from replay.stages import cl_program, played

SCENES = {
    "answers": ["queries", "handles", "errors", "build_logs", "kernel_names", "timestamps", "binaries"],
    "buffers": ["reads", "gated_read", "rectangles", "images", "maps", "host_pointer"],
    "pointers": ["coarse_svm", "fine_svm", "indirect_svm", "enqueued_free", "slices"],
    "completion": [
        *["polling", "other_queue", "waiting_thread"],
        *["event_callback", "relaying_callback", "build_callback", "destructor_callback"],
    ],
}


@drivers("pocl3", "pocl7", "intel")
@pytest.mark.parametrize("program", SCENES)
def test_scenes_replay(recorder, driver, program):
    has_usm = program == "pointers" and driver != "pocl3"
    scenes = SCENES[program] + ["host_usm", "shared_usm"] * has_usm
    assert played(recorder.round_trip(opencl(driver), cl_program(program), *scenes)) == scenes


def test_callbacks_fire_at_their_point_however_slow_the_program_is(recorder):
    scenes = ["event_callback", "relaying_callback", "destructor_callback"]
    recording = recorder.record(opencl("pocl3"), cl_program("completion"), *scenes)
    assert recording.result.stdout.splitlines() == [
        *["opening the gate", "in the callback: 300 to 363"],
        *["the event is complete already", "in the callback: 300 to 363", "played event_callback"],
        *["opening the gate", "in the callback: 300 to 363", "the callback has ended the wait"],
        *["played relaying_callback", "the last release", "the second destructor", "the first destructor"],
        "played destructor_callback",
    ]
    recorder.assert_replays(recording, env={"SLOW": "1"})


@pytest.mark.parametrize("scene", ["bystander", "hesitant_bystander"])
def test_a_thread_is_given_its_own_writes_neither_early_nor_over_later_ones(recorder, scene):
    recording = recorder.record(opencl("pocl3"), cl_program("pointers"), scene)
    assert played(recording.result.stdout) == [scene]
    recorder.assert_replays(recording, env={"SLOW": "1"})


@pytest.mark.parametrize("forms", ["buffers", "images", "svm", pytest.param("usm", marks=pytest.mark.large)])
def test_every_form_of_transfer_replays(recorder, forms):
    machine = opencl("pocl7" if forms == "usm" else "pocl3")
    *_, last = recorder.round_trip(machine, build("opencl/transfers.c"), forms).splitlines()
    assert int(last.removeprefix("checksum ")) != 0


@pytest.mark.large
def test_two_drivers_keep_their_order_and_their_answers(recorder):
    stdout = recorder.round_trip(opencl("pocl3", "intel"), cl_program("answers"), "two_drivers")
    for text in ("Portable Computing Language", "Intel", "its result: 0 to 63", "its result: 100 to 163"):
        assert text in stdout


@drivers("pocl7")
@pytest.mark.parametrize("icd2_first", [False, True], ids=["debian-then-icd2", "icd2-then-debian"])
def test_a_recording_replays_under_another_loader(recorder, driver, icd2_first):
    icd2 = {"LD_LIBRARY_PATH": opencl(icd2_loader=True)["LD_LIBRARY_PATH"]}
    scenes = ["queries", "handles", "errors"]
    recording = recorder.record(
        opencl(driver), cl_program("answers"), *scenes, env=icd2 if icd2_first else {}
    )
    assert played(recording.result.stdout) == scenes
    recorder.assert_replays(recording, env={} if icd2_first else icd2)


@pytest.mark.parametrize("flags", ["RTLD_LOCAL", "RTLD_DEEPBIND"])
def test_a_loader_opened_at_run_time_finds_the_replay(recorder, flags):
    program = build("launches.c", "opencl/queue.c", "opencl/own_loader.c", flags=[f"-DOPEN_FLAGS={flags}"])
    assert recorder.round_trip(opencl("pocl3"), program, 7) == "result 7\n"


def test_refused_calls_and_rare_uses_of_lent_memory_replay(recorder):
    scenes = ["refused_calls", "constant_memory", "lent_twice"]
    stdout = recorder.round_trip(opencl("pocl3"), cl_program("mistakes"), *scenes)
    shown = [line for line in stdout.splitlines() if not line.startswith("played")]
    assert shown == ["too long: -30", "too many events: -57", "constant: 5", "lent: 7 7"]


@pytest.mark.parametrize(
    ("scene", "argument"),
    [("written_map", "mapped_ptr"), ("written_image", "mapped_ptr"), ("filled_image", "fill_color")],
)
def test_other_data_in_a_written_map_or_a_fill_diverges(recorder, scene, argument):
    recording = recorder.record(opencl("pocl3"), cl_program("mistakes"), scene)
    recorder.assert_replays(recording)
    assert f"differs:  {argument}" in recorder.replay(recording, env={"INPUT": "5"}, status=125).stderr


@pytest.mark.parametrize("command", [["run"], ["record", "-o", "bug.rec"]], ids=["run", "record"])
def test_an_allocator_may_start_a_thread_before_main(xpuprof, command):
    assert xpuprof(*command, "--", build("hazards/threaded_allocator.c", flags=[])).stdout == "ran\n"
