"""Every form of command is reported as what it is, with its size and its device time."""

from collections import Counter

import pytest

from harness.compiler import build
from harness.perfetto_importer import assert_imports_whole
from harness.places import POCL7
from harness.runtimes import drivers, on_real_drivers, opencl

MIB = 1 << 20
DIRECTIONS = {
    "HtoD": "host_to_device",
    "DtoH": "device_to_host",
    "DtoD": "device_to_device",
    "HtoH": "host_to_host",
}
CATEGORIES = {"gpu_memset": "fill", "gpu_map": "map", "gpu_unmap": "unmap", "gpu_migrate": "migrate"}


def assert_transfers_are_as_the_program_says(xpuprof, driver, kind):
    profile = xpuprof.run_unchanged(build("opencl/transfers.c"), kind, env=opencl(driver))
    expected = [
        (call, what, int(size)) for call, what, size in map(str.split, profile.stdout.splitlines()[:-1])
    ]
    trace = profile.trace
    seen = [
        (
            trace.call_of(work).name,
            CATEGORIES.get(work.category) or work.name.split()[1],
            work.args.get("bytes"),
        )
        for work in sorted(trace.work, key=lambda work: trace.call_of(work).start)
    ]
    assert seen == expected

    copied = Counter()
    for _, what, size in expected:
        copied[DIRECTIONS.get(what, what)] += size
    assert profile.sums("copies", "direction", "bytes") == {
        d: copied[d] for d in DIRECTIONS.values() if copied[d]
    }
    assert [(row["count"], row["timed"], row["bytes"]) for row in profile.report["fills"]] == [
        (1, 1, copied["fill"])
    ]
    profile.assert_complete({})
    trace.assert_sound()
    return profile


@on_real_drivers
@pytest.mark.parametrize("kind", ["buffers", "images", "svm"])
def test_transfers_have_their_direction_and_size(xpuprof, driver, kind):
    assert_transfers_are_as_the_program_says(xpuprof, driver, kind)


@drivers("pocl7", "intel")
def test_usm_transfers_have_their_direction_and_size(xpuprof, driver):
    profile = assert_transfers_are_as_the_program_says(xpuprof, driver, "usm")
    assert [call.args["bytes"] for call in profile.trace.named("clDeviceMemAllocINTEL")] == [1 << 16] * 2


@on_real_drivers
def test_every_form_of_launch_has_its_name_and_shape(xpuprof, driver):
    profile = xpuprof.run_unchanged(build("opencl/launch_forms.c"), env=opencl(driver))
    trace = profile.trace
    *kernels, native = trace.kernels
    assert [(kernel.name, kernel.args["global"], kernel.args.get("local")) for kernel in kernels] == [
        ("increment", [24, 1, 1], [4, 1, 1]),
        ("increment", [24, 10, 1], [4, 5, 1]),
        ("increment", [24, 10, 6], [4, 5, 3]),
        ("increment", [24, 1, 1], None),
        ("decrement", [1, 1, 1], [1, 1, 1]),
        ("decrement", [1, 1, 1], None),
    ]
    assert trace.call_of(native).name == "clEnqueueNativeKernel"
    profile.assert_complete({"increment": 4, "decrement": 2, native.name: 1})
    by_shape = xpuprof.report(profile.path, "--by", "shape", "--filter", "increment")["kernels"]
    assert [row["count"] for row in by_shape] == [1, 1, 1, 1]


@on_real_drivers
def test_a_command_buffer_is_timed_each_time_it_runs(xpuprof, driver):
    headers = [] if driver == "pocl3" else [f"-I{POCL7}/include"]
    program = build("opencl/command_buffer.c", flags=[*headers, "-lOpenCL"])
    profile = xpuprof.run_unchanged(program, env=opencl(driver))
    assert profile.stdout == "result 116\n"
    expected = {"clCommandNDRangeKernelKHR": 2, "clCommandCopyBufferKHR": 1, "clEnqueueCommandBufferKHR": 3}
    assert {name: profile.calls.get(name) for name in expected} == expected
    [name] = profile.launches
    assert "churn" in name
    profile.assert_complete({name: 3})
    # No processor runs 400,000 dependent multiplications faster. A marker's own stamps are far shorter.
    assert profile.report["kernels"][0]["min_ns"] > 100_000
    profile.trace.assert_kernels_end_before("clFinish")


@pytest.mark.parametrize("icd2_loader", [False, pytest.param(True, marks=pytest.mark.large)])
def test_the_loaders_own_queries_are_not_the_programs(xpuprof, launches, icd2_loader):
    profile = xpuprof.run(launches, 1, env=opencl("pocl3", "null", icd2_loader=icd2_loader))
    assert (profile.calls["clGetDeviceIDs"], profile.calls.get("clGetPlatformInfo")) == (1, None)


@on_real_drivers
def test_a_refused_call_is_an_error_and_not_work(xpuprof, driver):
    profile = xpuprof.run_unchanged(build("opencl/failures.c"), env=opencl(driver))
    profile.assert_complete({"increment": 3})
    assert profile.sums("copies", "direction", "count") == {"device_to_host": 1}
    assert {
        row["name"]: (row["errors"], row["count"]) for row in profile.report["calls"] if row["errors"]
    } == {
        "clEnqueueNDRangeKernel": (4, 7),
        "clEnqueueWriteBuffer": (1, 1),
        "clSetKernelArg": (1, 2),
        "clCreateBuffer": (1, 2),
        "clCreateKernel": (1, 3),
    }
    assert profile.trace.named("clEnqueueNDRangeKernel")[0].args["error"] == "CL_INVALID_WORK_DIMENSION"


@on_real_drivers
def test_device_memory_follows_allocations_and_their_last_release(xpuprof, driver):
    profile = xpuprof.run(build("opencl/memory.c"), env=opencl(driver))
    held = [event["args"]["bytes"] / MIB for event in profile.trace.of_phase("C")]
    assert held == [1, 3, 7, 6, 14, 12, 4, 0]
    assert [device["peak_memory_bytes"] for device in profile.report["devices"]] == [14 * MIB]
    assert "peak memory 14.7 MB" in profile.stderr


def test_builds_allocations_and_syncs_are_on_the_timeline_and_cheap_calls_are_not(xpuprof, launches):
    profile = xpuprof.run(launches)
    on_timeline = Counter(call.name for call in profile.trace.calls)
    assert [on_timeline[name] for name in ("clBuildProgram", "clCreateBuffer", "clFinish")] == [1, 1, 1]
    assert (on_timeline["clSetKernelArg"], profile.calls["clSetKernelArg"]) == (0, 2)
    assert profile.sums("calls", "name", "total_ns")["clSetKernelArg"] > 0


def test_perfetto_imports_every_kind_of_transfer(xpuprof):
    assert_imports_whole(xpuprof.run(build("opencl/transfers.c"), "buffers").trace)
