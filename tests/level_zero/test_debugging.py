"""The call log and `--serialize` on Level Zero, and under SYCL."""

import signal
from collections import Counter

import pytest

from harness.call_log import CallLog
from harness.places import PROGRAMS, VENV
from harness.runtimes import opencl
from level_zero import builds
from level_zero.cases import CASES
from level_zero.environment import DPNP

pytestmark = [pytest.mark.large, pytest.mark.parametrize("loader", ["1.33"])]
ALL = ["--serialize=all", "--log-calls=calls.log"]


def test_descriptors_chains_and_answers_are_spelt_out(xpuprof, shell, driver_log):
    xpuprof.run(builds.program("debugged"), "chains", options=["--log-calls=calls.log"])

    log = CallLog(shell.folder / "calls.log")
    good, bad, ring = log.of("zeMemAllocDevice")
    assert good == (
        "(hContext=context#1, device_desc={stype=ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, "
        "pNext={stype=ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, "
        "pNext={stype=0x7654321, pNext=NULL, ...}, flags=ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE}, "
        "flags=0, ordinal=0}, size=256, alignment=64, hDevice=device#1, pptr=>0x?) = ZE_RESULT_SUCCESS"
    )
    assert bad.startswith("(hContext=context#2,")
    assert "pNext=0x18(unreadable)" in bad
    assert "pNext=0x?(...)" in ring
    assert "(hDriver=driver#1, pCount=1=>1, phDevices=>[device#1]) = ZE_RESULT_SUCCESS" in log.of(
        "zeDeviceGet"
    )
    assert "type=ZE_DEVICE_TYPE_GPU" in log.of("zeDeviceGetProperties")[0]
    assert log.of("zeCommandListAppendLaunchKernel") == [
        "(hCommandList=list#1, hKernel=kernel#1(increment), pLaunchFuncArgs={groupCountX=1, groupCountY=1, "
        "groupCountZ=1}, hSignalEvent=NULL, numWaitEvents=0, phWaitEvents=NULL) = ZE_RESULT_SUCCESS"
    ]
    assert (
        'pBuildFlags="-O2", pConstants=NULL}, phModule=0x?, phBuildLog=NULL) = ZE_RESULT_ERROR'
        in log.of("zeModuleCreate")[1]
    )
    assert log.compiler == ["the module is not SPIR-V"]


@pytest.mark.parametrize(
    "line", ["dependencies", "regular_list 4", "graph intel", "graph core", "append_lists"]
)
def test_serialised_programs_run_as_they_did(xpuprof, driver_log, line):
    case = next(case for case in CASES if case.line == line)
    summary = " ".join(xpuprof.run(*case.command(), options=ALL).stderr.split())

    assert driver_log.kernel_names() == case.kernels
    assert driver_log.records("misuse") == []
    assert "stopped waiting" not in summary
    assert "failed on the device" not in summary


def test_a_list_that_waits_for_the_host_is_not_waited_for_and_the_next_is(xpuprof, driver_log):
    slow = {"ZE_TEST_MIN_DURATION_US": "100000"}
    profile = xpuprof.run(builds.program("debugged"), "gate", options=ALL, env=slow)

    assert profile.stdout == "ended 1\n"
    assert "did not wait for 1 command " in profile.stderr


def test_a_kernel_that_kills_the_process_is_blamed_on_its_launch(xpuprof, shell, driver_log):
    # A quick kernel may kill the process before its launch has returned.
    slow = {"ZE_TEST_MIN_DURATION_US": "200000"}
    xpuprof.run(builds.program("debugged"), "fault", options=ALL, env=slow, status=128 + signal.SIGSEGV)

    last = CallLog(shell.folder / "calls.log").calls[-1]
    assert last.startswith("zeCommandListAppendLaunchKernel(hCommandList=list#1, hKernel=kernel#2(twice),")
    assert last.endswith(" ... was on the device when the process ended")


def test_a_lost_device_is_reported_from_the_command_that_lost_it(xpuprof, shell, driver_log):
    # Without device timing, the list has no command of ours.
    options, lost = [*ALL, "--host-only"], {"ZE_TEST_LOST_AFTER": "1"}
    profile = xpuprof.run(builds.program("no_signal_event"), 3, options=options, env=lost, status=None)

    first, second, _ = CallLog(shell.folder / "calls.log").of("zeCommandListAppendLaunchKernel")
    assert first.endswith(" = ZE_RESULT_SUCCESS")
    assert second.endswith(" = ZE_RESULT_SUCCESS failed on the device: ZE_RESULT_ERROR_DEVICE_LOST")
    assert "failed on the device with ZE_RESULT_ERROR_DEVICE_LOST" in " ".join(profile.stderr.split())


def check_dpnp(xpuprof, shell, program):
    profile = xpuprof.run(*program, options=ALL)

    log = CallLog(shell.folder / "calls.log")
    uncounted = {"clIcdGetPlatformIDsKHR", "zeInit", "zeInitDrivers"}
    assert set(Counter(profile.calls) - Counter(log.counts)) <= uncounted
    assert set(Counter(log.counts) - Counter(profile.calls)) <= uncounted
    assert not [call for call in log.calls if "(unreadable)" in call or "=?" in call or "= error" in call]
    assert any("kernel#" in call and "add_contig_kernel" in call for call in log.calls)
    assert "waiting" not in profile.stderr


def test_dpnp_is_logged_and_serialised_on_each_adapter(xpuprof, shell, driver_log, adapter):
    check_dpnp(xpuprof, shell, DPNP)
    assert driver_log.complaints() == []


def test_dpnp_is_logged_and_serialised_on_opencl(xpuprof, shell, loader):
    shell.env |= opencl("intel") | {
        "ONEAPI_DEVICE_SELECTOR": "opencl:*",
        "LD_LIBRARY_PATH": str(VENV / "lib"),
    }
    check_dpnp(xpuprof, shell, [DPNP[0], PROGRAMS / "clients/dpnp_arrays.py"])
