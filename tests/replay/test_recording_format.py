"""Released recordings keep replaying, and one with sound checksums and wrong contents does no harm."""

import random
from pathlib import Path

import pytest

from harness.compiler import build
from harness.runtimes import opencl
from replay.blocks import blocks, file_of

FIXTURE = Path(__file__).with_name("format-1.rec")


def test_the_first_format_replays_and_reports(recorder, xpuprof):
    result = xpuprof("replay", FIXTURE, "--", build("replay/fenced.c"))
    assert result.stdout == "ended 0\nFULL_PROFILE 225 81 1\n"
    calls = {row["name"]: row["count"] for row in xpuprof.report(FIXTURE)["calls"]}
    assert (calls["clCreateBuffer"], calls["clEnqueueReadBufferRect"], calls["clFinish"]) == (2, 1, 1)


def test_sycls_pool_is_off_unless_the_recording_or_the_user_has_it_on(recorder, xpuprof):
    name = "UR_L0_DISABLE_USM_ALLOCATOR"
    show = ["sh", "-c", f'"$0" > /dev/null; echo "${{{name}-unset}}"']
    assert recorder.round_trip({}, *show, "true") == "1\n"
    assert recorder.round_trip({name: "0"}, *show, "true") == "0\n"
    assert xpuprof("replay", FIXTURE, "--", *show, build("replay/fenced.c")).stdout == "unset\n"


def test_altered_entries_never_make_replay_write_outside_the_programs_buffers(recorder, xpuprof, tmp_path):
    program, file, chance = build("replay/fenced.c"), FIXTURE.read_bytes(), random.Random(0)
    parts, altered, outputs = list(blocks(file)), tmp_path / "altered.rec", set()
    [(place, lines)] = [(place, payload) for place, (kind, payload) in enumerate(parts) if kind == b"LINE"]
    # The second half is the program's own calls. A small number may be a length, a count or an offset.
    places = [at for at in range(len(lines) // 2, len(lines)) if 0 < lines[at] <= 64]
    for at in chance.sample(places, 120):
        parts[place] = b"LINE", lines[:at] + bytes([chance.randint(lines[at] + 1, 127)]) + lines[at + 1 :]
        altered.write_bytes(file_of(parts))
        result = xpuprof("replay", altered, "--", program, status=None)
        assert result.returncode in (0, 125), (at, result.stderr)
        assert "panicked" not in result.stderr
        outputs.add((result.returncode, result.stdout))
    # Some alterations were refused, and some reached the program.
    assert len({stdout for status, stdout in outputs if status == 0}) > 1
    assert any(status == 125 for status, _ in outputs)


@pytest.mark.parametrize(
    ("words", "sound", "wrong", "said"),
    [
        (["cl_pointers.c", "coarse_svm"], "8002", "8001", "clSVMAlloc gives less memory than was asked for"),
        (["cl_pointers.c", "coarse_svm"], "8002018002018002", "01ffffff7f000100", "rows overlap"),
        (["stream.c", 1, 1 << 20, "fresh"], "00808004", "00818004", "is damaged"),
    ],
    ids=["a short allocation", "an endless map", "a long piece"],
)
def test_sizes_that_no_recorder_writes_are_refused(recorder, xpuprof, words, sound, wrong, said):
    program = [build(f"replay/{words[0]}", flags=["-lOpenCL"]), *words[1:]]
    path = recorder.record(opencl("pocl3"), *program).path
    file, sound, wrong = path.read_bytes(), bytes.fromhex(sound), bytes.fromhex(wrong)
    parts = [(kind, data.replace(sound, wrong) if kind == b"LINE" else data) for kind, data in blocks(file)]
    path.write_bytes(file_of(parts))
    assert said in xpuprof("replay", path, "--", *program, status=125).stderr
