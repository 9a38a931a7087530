"""`export` on a large job, and on files that it must not replace."""

import json
import resource

import pytest

from harness.foreign import call, kernel, rows, torch
from harness.places import ROOT

WHOLE = (ROOT / "report/tests/fixtures/format-1.json").read_bytes()
CUT_OFF = WHOLE[: len(WHOLE) * 3 // 4]


def write_ranks(folder, count):
    for rank in range(count):
        events = [call("cudaLaunchKernel", 0, 5, 1), kernel("k", 10, 1 + rank, 1)]
        trace = torch(events, distributedInfo={"rank": rank, "world_size": count})
        (folder / f"job.rank{rank}.json").write_text(json.dumps(trace))
    return [f"job.rank{rank}.json" for rank in range(count)]


def test_a_job_may_have_more_ranks_than_a_process_may_have_open_files(xpuprof, tmp_path):
    def limited(*words):
        return xpuprof(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24))).stdout

    files = write_ranks(tmp_path, 100)
    limited("export", *files, "-o", "job.xpuprof")
    for sources in (files, ["job.xpuprof"]):
        report = json.loads(limited("report", *sources, "--format", "json"))
        assert rows(report, "devices", "busy_ns") == [(1000 * rank,) for rank in range(1, 101)]
        assert (rows(report, "calls", "count"), report["warnings"]) == ([(100,)], [])
    diff = json.loads(limited("diff", files[0], "job.xpuprof", "--format", "json"))
    assert diff["warnings"][0].endswith(" and 96 more after.")


def test_a_merge_with_no_room_says_where(xpuprof, tmp_path):
    words = ["export", *write_ranks(tmp_path, 2), "-o", "job.json"]
    assert "set TMPDIR" in xpuprof(*words, env={"TMPDIR": "missing"}, status=1).stderr


def test_a_glob_after_the_output_option_does_not_cost_a_rank(xpuprof, tmp_path):
    files = write_ranks(tmp_path, 3)
    before = (tmp_path / files[0]).read_bytes()
    assert "is the trace of rank 0" in xpuprof("export", "-o", *files, status=1).stderr
    assert (tmp_path / files[0]).read_bytes() == before
    for file in files:
        xpuprof("export", file, "-o", "one.json")
    assert xpuprof.report("one.json")["runs"][0]["rank"] == 2


@pytest.mark.parametrize(
    ("new", "old", "cause"),
    [
        (CUT_OFF, WHOLE, "the new one is cut off"),
        (WHOLE[: WHOLE.index(b"xpuprof_process")], CUT_OFF, "the new one has none"),
        (WHOLE, (ROOT / "tests/replay/format-1.rec").read_bytes(), "is a recording"),
        (WHOLE, CUT_OFF, None),
        (CUT_OFF, CUT_OFF, None),
        (CUT_OFF, b"no trace", None),
    ],
    ids=["cut off", "empty", "a recording", "whole", "as good", "no trace"],
)
def test_a_trace_is_replaced_only_by_one_that_is_no_worse(xpuprof, shell, tmp_path, new, old, cause):
    (tmp_path / "in.json").write_bytes(new)
    (tmp_path / "old.xpuprof").write_bytes(old)
    result = xpuprof("export", "in.json", "-o", "old.xpuprof", status=1 if cause else 0)
    assert (cause or "wrote old.xpuprof") in result.stderr
    assert ((tmp_path / "old.xpuprof").read_bytes() == old) == bool(cause)
    assert shell.files() == ["in.json", "old.xpuprof"]
