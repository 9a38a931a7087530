"""`run --log-calls` and `--log-errors` on OpenCL."""

import os
import select
import signal

import pytest

from harness.call_log import CallLog
from harness.compiler import build, build_on_opencl
from harness.runtimes import opencl
from harness.shell import DEADLINE_S, read_line


@pytest.fixture
def logged(xpuprof, shell):
    def run(*program, option="--log-calls", more=(), **how):
        profile = xpuprof.run(*program, options=[f"{option}=calls.log", *more], **how)
        return profile, CallLog(shell.folder / "calls.log")

    return run


def test_each_call_has_a_line_with_the_programs_own_arguments(logged):
    profile, log = logged(build("debugging/arguments.c"))

    assert profile.stdout == "properties 0\nresult 2\n"
    profile.assert_complete({"increment": 2})
    # The loader answers the program's own question about platforms.
    assert log.counts == {name: n for name, n in profile.calls.items() if name != "clIcdGetPlatformIDsKHR"}
    launch = (
        "(command_queue=queue#2, kernel=kernel#1(increment), work_dim=1, global_work_offset=NULL, "
        "global_work_size=[1], local_work_size=NULL, num_events_in_wait_list="
    )
    assert log.of("clEnqueueNDRangeKernel")[:2] == [
        launch + "0, event_wait_list=NULL, event=>event#1) = CL_SUCCESS",
        launch + "1, event_wait_list=[event#1], event=NULL) = CL_SUCCESS",
    ]
    for function, text in [
        (
            "clGetDeviceIDs",
            "(platform=platform#1, device_type=CL_DEVICE_TYPE_ALL, num_entries=1, devices=>[device#1]",
        ),
        ("clCreateCommandQueue", "device=device#1, properties=0, errcode_ret=0x?) = queue#2"),
        (
            "clCreateCommandQueueWithProperties",
            "[CL_QUEUE_PROPERTIES=CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE]",
        ),
        ("clGetCommandQueueInfo", "param_name=CL_QUEUE_PROPERTIES, param_value_size=8, param_value=>0,"),
        ("clSetKernelArg", "arg_size=8, arg_value=mem#1)"),
        ("clGetKernelInfo", 'param_value=>"increment"'),
        (
            "clCreateImage",
            "flags=CL_MEM_READ_ONLY|CL_MEM_HOST_NO_ACCESS, image_format={image_channel_order=CL_RGBA",
        ),
        ("clCreateImage", "image_desc={image_type=CL_MEM_OBJECT_IMAGE2D, image_width=4, image_height=2,"),
        ("clCreateProgramWithSource", 'strings=["kernel void increment(global int *x) { atomic_inc(x); }\\n'),
        (
            "clGetProgramInfo",
            "(program=program#2, param_name=CL_PROGRAM_NUM_DEVICES, param_value_size=4, param_value=>1,",
        ),
    ]:
        assert text in log.of(function)[0]


def test_errors_alone_are_logged_with_bad_pointers_marked_and_the_compilers_log(logged):
    _, log = logged(build("debugging/arguments.c"), option="--log-errors")

    assert log.calls == [
        r'clCreateKernel(program=program#1, kernel_name="a\"\n\u{1b}[2J", errcode_ret=NULL)'
        " = CL_INVALID_KERNEL_NAME",
        'clBuildProgram(program=program#3, num_devices=1, device_list=[device#1], options="-DX=1", '
        "pfn_notify=NULL, user_data=NULL) = CL_BUILD_PROGRAM_FAILURE",
        "clEnqueueNDRangeKernel(command_queue=queue#3, kernel=kernel#1(increment), work_dim=99, "
        "global_work_offset=0x8(unreadable), global_work_size=0x?(unreadable), "
        "local_work_size=[8680820740569200760, ...], num_events_in_wait_list=4294967295, "
        "event_wait_list=0x?(unreadable), event=0x10) = CL_INVALID_WORK_DIMENSION",
        "clSetKernelArg(kernel=kernel#1(increment), arg_index=99, arg_size=UINT64_MAX, arg_value=<787878...>)"
        " = CL_INVALID_ARG_INDEX",
        "clCreateProgramWithSource(context=context#1, count=0, strings=[], lengths=NULL, errcode_ret=0x?)"
        " = CL_INVALID_VALUE",
        'clBuildProgram(program=program#1, num_devices=1, device_list=NULL, options="xxx"..., '
        "pfn_notify=NULL, user_data=NULL) = CL_INVALID_VALUE",
    ]
    assert any("no_such_variable" in line for line in log.compiler)


def test_a_filter_keeps_the_names_of_objects_and_a_long_log_loses_nothing(logged, launches):
    _, log = logged(launches, 30_000, more=["--log-filter", "NDRange"], env=opencl("null"))

    assert log.counts == {"clEnqueueNDRangeKernel": 30_000}
    assert len(set(log.calls)) == 1
    assert log.calls[0].startswith(
        "clEnqueueNDRangeKernel(command_queue=queue#1, kernel=kernel#1(increment),"
    )


def test_a_call_that_hangs_is_shown_at_once_and_is_the_last_line_after_sigkill(xpuprof, shell):
    process = xpuprof.start(
        build_on_opencl("hazards/hang.c"), options=["--log-filter=Finish"], env=opencl("null")
    )
    read_line(process)
    pid, seen = int(read_line(process)), b""
    while b"clFinish(command_queue=queue#1) ... has not returned yet\n" not in seen:
        assert select.select([process.stderr], [], [], DEADLINE_S)[0], seen
        seen += os.read(process.stderr.fileno(), 4096)
    os.kill(pid, signal.SIGKILL)

    stderr = xpuprof.finish(process, 128 + signal.SIGKILL).stderr
    assert stderr.splitlines()[0].endswith(f" {pid}/{pid} clFinish(command_queue=queue#1) ... never returned")


def test_each_rank_has_a_log_of_its_own(xpuprof, shell, launches):
    env = opencl("null") | {"RANK": "1", "WORLD_SIZE": "2"}
    xpuprof("run", "--log-calls=calls.log", "--", launches, 2, env=env)

    assert CallLog(shell.folder / "calls.rank1.log").counts["clEnqueueNDRangeKernel"] == 2


def test_a_full_disk_is_reported_and_costs_only_the_log(xpuprof, launches):
    profile = xpuprof.run(launches, 2, options=["--log-calls=/dev/full"], env=opencl("null"))

    assert "The log in /dev/full is incomplete" in profile.stderr
    profile.assert_complete({"increment": 2})


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--log-calls=no/such.log", "cannot write the log to no/such.log"),
        ("--log-filter=cuda", "matches no function"),
    ],
)
def test_a_log_that_cannot_work_is_refused_before_the_program_starts(xpuprof, shell, option, cause):
    assert cause in xpuprof("run", option, "--", "touch", "ran", status=125).stderr
    assert list(shell.folder.iterdir()) == []
