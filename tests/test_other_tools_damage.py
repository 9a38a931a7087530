"""What is malformed in another tool's trace costs only itself, and other files are refused by name."""

import gzip
import io
import json
import sqlite3
import tarfile

import pytest

from harness.foreign import EPOCH_US, annotation, call, kernel, named, report_of, rows, slice_, torch
from harness.perfetto_importer import PROBLEMS, query

LAUNCHES = [
    json.dumps(event)
    for n in (1, 2)
    for event in (call("cudaLaunchKernel", 5000 * n, 5, n), kernel("k", 5000 * n + 10, 100, n))
]
FRAME = json.dumps(slice_("python_function", "NAME", 41, 41, EPOCH_US, 5))
OPERATOR = FRAME.replace("python_function", "cpu_op")
RANK = '"distributedInfo": {"rank": 3}'
MALFORMED = {
    "half an escape": OPERATOR.replace("NAME", r"src\util.py"),
    "a last backslash": OPERATOR.replace("NAME", "C:\\"),
    "one quote": OPERATOR.replace("NAME", 'a 5" disk'),
    "an object in a name": OPERATOR.replace("NAME", 'f({"a": 1}, {"b": [2]})'),
    "two signs": OPERATOR.replace('"dur": 5', '"dur": 5.-25'),
    "a decimal comma": OPERATOR.replace('"dur": 5', '"dur": 5,25'),
    "an empty value": OPERATOR.replace('"args": {}', '"args": {"a": , "b": [{"c": 1}, {"c": 2}], "d": 1}'),
    "an open array": OPERATOR.replace('"args": {}}', '"args": {"dims": [{}'),
    "an open object": OPERATOR[:-1],
}


def text(events, after=RANK):
    return '{"schemaVersion": 1, "traceEvents": [\n' + ",\n".join(events) + "\n],\n" + after + "}\n"


@pytest.mark.parametrize("place", [0, 2, 4], ids=["first", "amid", "last"])
@pytest.mark.parametrize("flaw", MALFORMED)
def test_a_malformed_event_costs_that_event(xpuprof, flaw, place):
    trace = text([*LAUNCHES[:place], MALFORMED[flaw], *LAUNCHES[place:]])
    report = report_of(xpuprof, trace)
    assert rows(report, "kernels", "count", "total_ns") == [(2, 200_000)]
    assert rows(report, "runs", "rank", "cut_off") == [(3, False)]
    assert report["warnings"][0] == f"Skipped 1 malformed event, at byte {trace.index(MALFORMED[flaw])}."
    assert (report["lost"]["records"], report["calls"][0]["count"]) == (1, 2)


def test_malformed_events_are_counted_and_python_frames_do_not_cost_the_findings(xpuprof):
    """They fill more than one window of the reader."""
    frames = [FRAME.replace("NAME", name) for name in ['"', r"\u", '"x"']] * 1000
    report = report_of(xpuprof, text([*frames, *LAUNCHES, *frames]))
    assert report["warnings"] == ["Skipped 6,000 malformed events, the first at byte 38."]
    assert (report["lost"]["records"], rows(report, "findings", "rule")) == (0, [("idle-gap",)])


def test_an_event_that_another_thread_broke_into_and_a_missing_comma(xpuprof):
    report = report_of(xpuprof, text([OPERATOR[:30] + "\n" + LAUNCHES[0] + LAUNCHES[1], *LAUNCHES[2:]]))
    assert (rows(report, "calls", "count"), rows(report, "kernels", "count")) == ([(2,)], [(2,)])
    assert report["lost"]["records"] == 1


def test_a_cut_off_trace_still_tells_of_its_malformed_events(xpuprof):
    trace = text([MALFORMED["one quote"], *LAUNCHES])
    report = report_of(xpuprof, trace[: trace.index(LAUNCHES[3]) + 20])
    assert rows(report, "kernels", "count") == [(1,)]
    assert ["cut off" in report["warnings"][0], "1 malformed" in report["warnings"][1]] == [True, True]


@pytest.mark.parametrize(
    "member", [r'"traceName": "C:\Users\me\t.json"', '"note": "a "b""', '"n": {"a": 1,}']
)
def test_a_malformed_member_beside_the_events_costs_that_member(xpuprof, member):
    before = text(LAUNCHES).replace('"traceEvents"', f'{member}, "traceEvents"')
    for trace in [before, text(LAUNCHES, f"{member}, {RANK}"), text(LAUNCHES, f"{RANK}, {member}")]:
        report = report_of(xpuprof, trace)
        assert rows(report, "runs", "rank", "busy_ns", "cut_off") == [(3, 200_000, False)]
        assert [warning[:22] for warning in report["warnings"]] == ["Skipped malformed text"]


def test_device_work_of_an_unknown_kind_is_named_and_counts_as_lost(xpuprof):
    job = slice_("npu_jobs", "job", 0, 7, EPOCH_US + 9, 800, device=0, stream=7, correlation=1)
    report = report_of(xpuprof, torch([call("launch", 0, 5, 1, cat="npu_runtime"), job]))
    warnings = " ".join(report["warnings"])
    assert ('category "npu_jobs"' in warnings, "no device work" in warnings) == (True, False)
    assert report["lost"]["records"] == 1


def tar():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as files:
        files.addfile(tarfile.TarInfo("trace.json"))
    return archive.getvalue()


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table kernels (name)")
    return connection.serialize()


ONNX = [slice_("Kernel", "MemcpyHostToDevice", -1, -1, 5, 9), slice_("Node", "add_kernel_time", 3, 3, 0, 20)]
LEGACY = [{"name": "aten::add", "ph": "X", "ts": 2, "dur": 9, "tid": 1, "pid": "CPU functions"}]
REFUSED = {
    "ONNX Runtime": (ONNX, "ui.perfetto.dev"),
    "legacy autograd profiler": (LEGACY, "with torch.profiler"),
    "torch.profiler trace with no device work": (torch([]), "`activities`"),
    "array of events is empty": ([], "xpuprof run"),
    "rocprofv3": ({"rocprofiler-sdk-tool": [{"strings": "x" * 9_000_000}]}, "--output-format pftrace"),
    "XPlane": (b"\n\x0d\x08\x01\x12\x09/host:CPU", "XProf"),
    "JAX or TensorFlow": ({"traceEvents": [named("process", "/device:GPU:0", 1)]}, "ui.perfetto.dev"),
    "execution trace": ({"schema": "1.1.1", "nodes": []}, "export_chrome_trace"),
    "SQLite": (database(), "the tool that wrote it"),
    "tar archive": (gzip.compress(tar()), "unpack it"),
    "Git LFS": (b"version https://git-lfs.example/spec/v1\n", "git lfs pull"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_file_that_is_not_read_is_refused_by_its_name_with_what_to_do(xpuprof, tmp_path, kind):
    content, advice = REFUSED[kind]
    (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    result = xpuprof("report", "file", status=1)
    assert (result.stdout, kind in result.stderr, advice in result.stderr) == ("", True, True), result.stderr


def test_blank_names_and_backslashes_reach_perfetto(xpuprof, tmp_path):
    names = ["a\\", 'b\\"', "c\\\\"]
    events = [annotation(name, n, 90 - 2 * n) for n, name in enumerate(names)]
    events += [call("cudaLaunchKernel", 5, 5, 1), kernel("k\\", 10, 5, 1), named("thread", "t\\", 41, 41)]
    events += [call("cudaFree", 5, 5, pid=42), named("process", "", 42), annotation("", 1, 20, pid=42)]
    report_of(xpuprof, torch(events))
    xpuprof("export", "theirs.json", "-o", "ours.json", "-o", "ours.pftrace")
    slices = "select distinct substr(name, 1, 2) from slice where name glob '*\\*' order by 1"
    for file in ["ours.json", "ours.pftrace"]:
        assert query(tmp_path / file, PROBLEMS, slices) == [[], ["a\\", "b\\", "c\\", "k\\"]]
    assert rows(xpuprof.report("ours.json"), "ranges", "name") == [(name,) for name in [*names, "unnamed"]]


def test_no_sentence_has_a_blank_for_a_name(xpuprof, tmp_path):
    for rank in (0, 1):
        events = [call("cudaLaunchKernel", 0, 5, 1), kernel("k", 10, 5, 1), named("process", "", 41)]
        trace = torch(events, distributedInfo={"rank": rank}, deviceProperties=[{"id": 0, "name": ""}])
        (tmp_path / f"{rank}.json").write_text(json.dumps(trace))
    lines = xpuprof("report", "0.json", "1.json").stdout.splitlines()
    assert lines[0].startswith("torch.profiler · ")
    assert lines[0].endswith(" · device 0 (CUDA)")
    assert [line.split("  ")[0] for line in lines if line.startswith("rank")] == ["rank 0", "rank 1"]
    xpuprof("export", "0.json", "1.json", "-o", "job.json")
    assert xpuprof.report("job.json")["processes"][0]["command"] == "rank 0: unnamed process"
