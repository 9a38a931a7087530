"""A newcomer's slips on the command line. Each is answered with what to type instead."""

import shutil

import pytest

from harness.places import ROOT, TESTS


@pytest.fixture(autouse=True)
def files(shell):
    shutil.copy(TESTS / "replay/format-1.rec", shell.folder / "bug.rec")
    shutil.copy(ROOT / "report/tests/fixtures/format-1.json", shell.folder / "a.json")


@pytest.mark.parametrize(
    "line",
    [
        "view bug.rec --port 0",
        "export bug.rec -o b.json",
        "export a.json bug.rec -o b.json",
        "diff a.json bug.rec",
        "diff bug.rec a.json",
        "report a.json bug.rec",
        "report bug.rec --findings",
        "report bug.rec --by library",
    ],
)
def test_a_recording_is_not_taken_for_a_trace(xpuprof, shell, line):
    result = xpuprof(*line.split(), status=1)
    assert result.stderr.startswith("xpuprof: bug.rec is a recording")
    assert "`xpuprof run` writes a trace" in result.stderr
    assert result.stdout == ""
    assert sorted(path.name for path in shell.folder.iterdir()) == ["a.json", "bug.rec"]


def test_the_calls_of_two_recordings_can_be_compared(xpuprof):
    assert "Host calls" in xpuprof("diff", "bug.rec", "bug.rec").stdout


@pytest.mark.parametrize(
    ("line", "status", "advice"),
    [
        ("echo started", 2, "xpuprof run -- echo ..."),
        ("a.json", 2, "xpuprof report a.json"),
        ("run --sample 5 -- echo started", 125, "write --sample=5"),
        ("run --log-calls calls.log echo started", 125, "write --log-calls=calls.log"),
        ("run --log-errors a.json -- echo started", 125, "write --log-errors=a.json"),
        ("run -o b.rec -- echo started", 125, "xpuprof record"),
        ("export a.json -o b.csv", 2, "xpuprof report --format csv"),
        ("diff bug.rec absent.json", 1, "cannot open absent.json"),
    ],
)
def test_a_slip_is_answered_with_its_remedy(xpuprof, line, status, advice):
    result = xpuprof(*line.split(), status=status)
    assert advice in result.stderr
    assert result.stdout == ""


def test_a_program_may_follow_an_option_whose_value_is_left_out(xpuprof):
    assert xpuprof("run", "--sample", "echo", "started").stdout == "started\n"
    xpuprof("run", "--sample", "--", "absent", "argument", status=127)
