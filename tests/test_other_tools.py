"""`report` and `diff` on small traces, each written with the habits of another tool."""

import functools
import gzip
import json
import math
import re

import pytest

from harness.foreign import EPOCH_US, named, report_of, rows, slice_
from harness.runtimes import opencl


@pytest.fixture
def read(xpuprof):
    return functools.partial(report_of, xpuprof)


def torch_trace(runtime="cuda_runtime", launch="cudaLaunchKernel", copy="Memcpy HtoD (Pageable -> Device)"):
    """Work comes before its calls, and the base time and devices last."""
    gemm = "void at::native::(anonymous namespace)::gemm<float, 4>(float*)"
    return {
        "traceEvents": [
            slice_("kernel", gemm, 1, 7, 300.5, 20.001, correlation=2, grid=[4, 2, 1], block=[64, 1, 1]),
            slice_("gpu_memset", "Memset (Device)", 1, 7, 330, 1.5, correlation=3, bytes=8),
            slice_("gpu_memcpy", copy, 1, 7, 120, 3.25, correlation=1, bytes=4096),
            slice_("gpu_user_annotation", "step", 1, 7, 120, 211.5),
            slice_("cuda_sync", "Stream Sync", 1, 7, 331, 9),
            slice_(runtime, launch, 41, 42, 210, 5, correlation=2),
            slice_(runtime, launch, 41, 42, 110, 5, correlation=1),
            slice_("cpu_op", "aten::mm", 41, 42, 200, 50),
            slice_("cpu_op", "aten::to", 41, 42, 105, 50),
            slice_("user_annotation", "step", 41, 42, 100, 200),
            slice_("Trace", "PyTorch Profiler (0)", "Spans", "PyTorch Profiler", 0, 999),
            named("process", "python3", 41),
        ],
        "deviceProperties": [{"id": 0, "name": "idle"}, {"id": 1, "name": "Big GPU", "totalGlobalMem": 99}],
        "distributedInfo": {"backend": "nccl", "rank": 3, "world_size": 8},
        "baseTimeNanoseconds": 1751410836000000000,
    }


@pytest.mark.parametrize(
    ("api", "spelling"),
    [
        ("CUDA", ()),
        ("ROCm", ("cuda_runtime", "hipLaunchKernel", "Memcpy HtoD (Host -> Device)")),
        ("XPU", ("xpu_runtime", "urEnqueueKernelLaunch", "Memcpy M2D (MEMORY(Unknown) -> DEVICE)")),
    ],
)
def test_torch_profiler_on_each_api(read, api, spelling):
    report = read(torch_trace(*spelling), "--by", "shape")
    shape = {"global": [256, 2, 1], "local": [64, 1, 1]}
    assert rows(report, "kernels", "name", "count", "total_ns", "shape") == [
        ("gemm<float, 4>", 1, 20001, shape)
    ]
    assert rows(report, "copies", "direction", "bytes", "total_ns") == [("host_to_device", 4096, 3250)]
    assert rows(report, "fills", "bytes", "total_ns") == [(8, 1500)]
    assert rows(report, "calls", "count", "total_ns") == [(2, 10000)]
    assert rows(report, "devices", "name", "api", "busy_ns") == [("Big GPU", api, 24751)]
    assert rows(report, "processes", "pid", "rank", "command") == [(41, 3, "python3")]
    assert report["warnings"] == []


@pytest.mark.parametrize(
    ("launch", "copy", "found"),
    [
        # Each takes 1 ms, of which its bytes would need a tenth on the fastest link.
        ("cudaMemcpyAsync", "Memcpy HtoD (Pageable -> Device)", [(10, 9_000_000)]),
        ("cudaMemcpyAsync", "Memcpy DtoH (Device -> Pageable)", [(10, 9_000_000)]),
        ("cudaMemcpyAsync", "Memcpy HtoD (Pinned -> Device)", []),
        ("hipMemcpyAsync", "Memcpy HtoD (Host -> Device)", []),
    ],
)
def test_pageable_copies_that_torch_profiler_names_are_a_finding(read, launch, copy, found):
    events = [
        event
        for n in range(10)
        for event in (
            slice_("cuda_runtime", launch, 41, 42, n, 0.5, correlation=n + 1),
            slice_("gpu_memcpy", copy, 0, 7, 20 + 1000 * n, 1000, correlation=n + 1, bytes=6_400_000),
        )
    ]
    report = read({"schemaVersion": 1, "traceEvents": events})
    assert rows(report, "findings", "rule", "count", "saving_ns") == [
        ("pageable-copy", *row) for row in found
    ]


def test_torch_profiler_of_2021(read):
    events = [
        slice_("Operator", "aten::add", 41, "41", EPOCH_US, 30),
        slice_("Runtime", "cudaMemcpy", 41, "41", EPOCH_US + 1, 20, correlation=5),
        slice_("Kernel", "add", 41, "stream 7", EPOCH_US + 40, 7, device=0),
        slice_("Kernel", "add", 41, "stream 7", EPOCH_US + 40, 8, device=1),
        slice_("Memcpy", "Memcpy DtoH (Device -> Pinned)", 0, "stream 7", EPOCH_US + 5, 2, correlation=5),
        slice_("Memset", "Memset (Device)", 0, "stream 7", EPOCH_US + 50, 1),
    ]
    report = read({"schemaVersion": 1, "traceEvents": events})
    assert rows(report, "kernels", "device", "total_ns") == [(0, 7000), (1, 8000)]
    assert rows(report, "copies", "direction", "total_ns", "sizeless") == [("device_to_host", 2000, 1)]
    assert rows(report, "runs", "wall_ns", "waited_ns") == [(51000, 20000)]


def test_what_torch_profiler_prints_that_is_no_json(read):
    text = json.dumps(torch_trace(), indent=1).replace(
        '"bytes": 4096', '"bytes": 1, "rate": inf, "bytes": 4096'
    )
    valid = json.dumps(torch_trace()).replace('"aten::to"', json.dumps("C:\\x\t"))
    assert read(text.replace("aten::to", "C:\\x\t")) == read(valid)


@pytest.mark.parametrize("spelling", [r"\1.0", r'"\1"'], ids=["with a point", "in quotes"])
def test_whole_numbers_as_scripts_save_them(read, spelling):
    text = json.dumps(torch_trace())
    again = re.sub(r"(?<=[ \[])(\d+)(?=[,\]}])", spelling, text).removesuffix("}") + ",}"
    assert read(again, "--by", "shape") == read(text, "--by", "shape")


def test_nothing_is_dropped_in_silence(read):
    trace = torch_trace()
    trace["traceEvents"] += [
        slice_("hpu_op", "theirs", 1, 7, 400, 5),
        slice_("kernel", "backwards", 1, 7, 400, -5),
        slice_("kernel", "endless", 1, 7, 400, -math.inf),
        slice_("kernel", "nowhere", 1, 7, None, 5),
        slice_("cpu_op", "nowhere", 41, 42, None, 5),
    ]
    report = read(trace)
    assert (report["lost"]["records"], report["lost"]["untimed_by_reason"]) == (
        1,
        {"bad_stamps": 1, "no_stamps": 2},
    )
    assert any(
        '1 event of a kind that xpuprof does not know, in category "hpu_op"' in w for w in report["warnings"]
    )


def test_a_trace_of_the_cpu_alone_says_so(read):
    report = read({"schemaVersion": 1, "traceEvents": [slice_("cpu_op", "aten::add", 41, 41, 5, 30)]})
    assert report["warnings"][0].startswith("This trace holds no device work.")


def unitrace():
    device, level_zero, opencl = 2**32 - 1, 2**32 - 1, 2**32 - 2

    def work(name, start, duration, row=level_zero):
        return slice_("gpu_op", name, device, row, EPOCH_US + start, duration, id=str(start))

    events = [
        named("process", "RANK 2 HOST<node\0\0>", 41),
        slice_("cpu_op", "zeEventHostSynchronize", 41, 41, EPOCH_US, 90.5),
        work("ns::gemm<int>[SIMD16 {8; 4; 1} {16; 2; 1}]", 10, 5.125),
        work("Tile #1: ns::gemm<int>[SIMD16 {8; 4; 1} {16; 2; 1}]", 20, 5),
        work("scan[SIMD_ANY {64; 1; 1} {8; 1; 1}]", 30, 2, opencl),
        work("zeCommandListAppendMemoryCopy(M2D)[4096]", 40, 3),
        work("zeCommandListAppendMemoryCopy(D2S)[16]", 45, 1),
        work("clEnqueueReadBuffer[64]", 50, 4, opencl),
        work("zeCommandListAppendMemoryFill(D)[32]", 60, 1),
        work("zeCommandListAppendBarrier", 70, 1),
        named("process", "RANK 2 DEVICE<node\0\0>[Intel(R) Max 1550] 0:3a:0:0 #0", device),
        named("thread", "Thread 41 L0 Compute Engine<0,1>", device, level_zero),
        named("thread", "Thread 41 CL Queue<0x55>", device, opencl),
    ]
    return '{ "traceEvents":[\n' + ",\n".join(map(json.dumps, events)).replace("\\u0000", "\0")


@pytest.mark.parametrize("ending", ["\n]\n}\n", ",\n]\n}\n"], ids=["plain", "trailing comma"])
def test_unitrace(read, ending):
    report = read(unitrace() + ending, "--by", "shape")
    assert rows(report, "kernels", "name", "count", "total_ns", "shape") == [
        ("gemm<int>", 2, 10125, {"global": [128, 8, 1], "local": [16, 2, 1]}),
        ("scan", 1, 2000, {"global": [64, 1, 1], "local": [8, 1, 1]}),
    ]
    assert rows(report, "copies", "direction", "bytes", "total_ns") == [
        ("device_to_host", 64, 4000),
        ("host_to_device", 4096, 3000),
        ("unknown", 16, 1000),
    ]
    assert rows(report, "fills", "bytes") == [(32,)]
    assert rows(report, "runs", "rank", "host", "waited_ns") == [(2, "node", 90500)]
    [device] = report["devices"]
    assert (device["name"], rows(device, "tiles", "tile", "busy_ns")) == ("Intel(R) Max 1550", [(1, 5000)])
    assert report["warnings"] == []


def cliloader(row=lambda name, number: 1.1, stages=("",)):
    def event(name, tid, ts, dur, number):
        return {"ph": "X", "pid": 41, "tid": tid, "name": name, "ts": ts, "dur": dur, "args": {"id": number}}

    events = [
        named("thread", "IOQ 0x55e0.0.0 Some CPU (CL_DEVICE_TYPE_CPU)", 41, 1.1),
        event("clEnqueueNDRangeKernel( scale )", 41, 1, 2, 0),
        event("clEnqueueReadBuffer( blocking )", 41, 4, 90, 1),
        event("(device timing overhead)", 41, 95, 1, 9),
    ]
    commands = [
        "scale SIMD16 GWS[ 64 x 2 ] LWS[ NULL ]",
        "clEnqueueReadBuffer( 256 bytes )",
        "clEnqueueMemcpyINTEL( MtoD; 8 bytes )",
        "clEnqueueMapBuffer( R )",
        "clEnqueueMarkerWithWaitList",
    ]
    for number, name in enumerate(commands):
        events += [
            event(name + stage, row(name, number), 10 * number + 10, 1.001, number) for stage in stages
        ]
    return "[\n" + "".join(json.dumps(event) + ",\n" for event in events)


CLOSE = '{"ph":"M","name":"clintercept_eof","pid":41,"tid":0}\n]\n'
CLILOADER = {
    "closed": cliloader() + CLOSE,
    "unclosed": cliloader(),
    "a row for each kernel": cliloader(lambda name, number: name) + CLOSE,
    "in stages": cliloader(lambda name, number: number + 0.1, (" (Queued)", " (Submitted)", " (Execution)"))
    + CLOSE,
}


@pytest.mark.parametrize("form", CLILOADER)
def test_cliloader(read, form):
    report = read(CLILOADER[form], "--by", "shape")
    shape = {"global": [64, 2, 1], "local": None}
    assert rows(report, "kernels", "name", "count", "total_ns", "shape") == [("scale", 1, 1001, shape)]
    assert rows(report, "copies", "direction", "bytes") == [("device_to_host", 256), ("host_to_device", 8)]
    assert rows(report, "maps", "count") == [(1,)]
    assert rows(report, "calls", "name") == [("clEnqueueNDRangeKernel",), ("clEnqueueReadBuffer",)]
    assert rows(report, "devices", "name", "count") == [("Some CPU", 4)]
    assert rows(report, "runs", "waited_ns") == [(90000,)]
    assert len(report["warnings"]) == (form == "unclosed")


@pytest.mark.parametrize(
    ("trace", "cause"),
    [
        ({"traceEvents": [slice_("v8", "compile", 1, 1, 0, 5)]}, "is not a trace of xpuprof, torch.profiler"),
        ([slice_("", "link", 1, "worker", 0, 5)], "is not a trace of xpuprof, torch.profiler"),
        ([{"id": 1, "price": 2}], "is not a trace of xpuprof, torch.profiler"),
        (
            {"schemaVersion": 1, "traceEvents": [named("process", "a", 1)]},
            "is a torch.profiler trace with no",
        ),
    ],
)
def test_json_that_is_not_understood_is_refused_by_name(xpuprof, tmp_path, trace, cause):
    (tmp_path / "odd.json").write_text(json.dumps(trace))
    for command in [("report", "odd.json"), ("diff", "odd.json", "odd.json")]:
        result = xpuprof(*command, status=1)
        assert (result.stdout, f"odd.json {cause}" in result.stderr) == ("", True)


def test_diff_takes_their_traces(xpuprof, tmp_path):
    for file, duration in [("a.json.gz", 50), ("b.json.gz", 60)]:
        events = [slice_("kernel", "gemm", 0, 7, 100 * launch, duration) for launch in range(10)]
        (tmp_path / file).write_bytes(gzip.compress(json.dumps({"traceEvents": events}).encode()))
    assert "gemm +20.0%" in xpuprof("diff", "a.json.gz", "b.json.gz", "--fail-above", "5", status=3).stdout


def test_a_long_trace_is_sorted_in_a_temporary_file(xpuprof, read):
    count, one = 70_000, json.dumps(slice_("kernel", "k", 0, 7, 12345, 1))
    events = (one.replace("12345", str(launch * 7919 % count * 2)) for launch in range(count))
    report = read('{"traceEvents": [' + ",".join(events) + "]}")
    assert rows(report, "devices", "count", "busy_ns", "busy_error_ns") == [(count, count * 1000, 0)]
    assert "set TMPDIR" in xpuprof("report", "theirs.json", env={"TMPDIR": "missing"}, status=1).stderr


def test_device_time_goes_to_the_operators_that_submitted_it(read):
    report = read(torch_trace(), "--by", "range")
    assert rows(report, "ranges", "name", "total_ns") == [
        ("aten::mm", 20001),
        ("aten::to", 3250),
        ("step", 23251),
    ]


def test_export_puts_our_work_under_their_operators(xpuprof, launches, tmp_path):
    """The operator covers the first three launches, and counts from another base time."""
    profile = xpuprof.run(launches, 10, env=opencl("null"))
    ours = json.loads(profile.path.read_text())
    calls = [event for event in profile.trace.of_phase("X") if event["name"] == "clEnqueueNDRangeKernel"]
    kernels = [event for event in profile.trace.of_phase("X") if event["cat"] == "kernel"]
    first, third = calls[0], calls[2]
    start, end = float(first["ts"]), float(third["ts"]) + float(third["dur"])
    operator = slice_(
        "cpu_op", "aten::add", first["pid"], first["tid"], start + 1e6 - 0.01, end - start + 0.02
    )
    theirs = {"traceEvents": [operator], "baseTimeNanoseconds": ours["baseTimeNanoseconds"] - 10**9}
    (tmp_path / "torch.json").write_text(json.dumps(theirs))
    xpuprof("export", "out.json", "torch.json", "-o", "all.json")
    device_ns = sum(round(kernel["dur"] * 1000) for kernel in kernels[:3])
    assert rows(xpuprof.report("all.json"), "ranges", "name", "commands", "total_ns") == [
        ("aten::add", 3, device_ns)
    ]
