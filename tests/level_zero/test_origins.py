"""`run --stacks` and `run --runtime-calls` on Level Zero, with C programs and with real SYCL."""

import re
from bisect import bisect_right

import pytest

from harness.compiler import SHARED, build
from harness.perfetto_importer import PROBLEMS, assert_imports_whole, query
from level_zero import builds
from level_zero.environment import DPNP

pytestmark = [pytest.mark.large, pytest.mark.parametrize("loader", ["1.33"])]

CARRIERS = ("libxpuprof", "libze_", "libur_", "libsycl", "libxptifw")


def test_a_recorded_command_belongs_to_who_appended_it_each_time_it_runs(xpuprof, driver_log):
    profile = xpuprof.run(builds.program("recorded_sites"), options=["--stacks"])

    launchers = [row for row in profile.report["sites"] if row["launches"]]
    assert {row["function"]: (row["top_kernel"], row["timed"]) for row in launchers} == {
        "record_increment": ("increment", 2),
        "record_twice": ("twice", 2),
    }
    first, second, third, fourth = profile.trace.kernels
    assert profile.trace.dependencies() == [(first, second), (third, fourth)]
    assert driver_log.complaints() == []


def test_an_event_that_is_signalled_first_joins_two_lists(xpuprof, driver_log):
    profile = xpuprof.run(builds.program("crossing_lists"), options=["--stacks"])

    increment, copy, twice, _after_reset = profile.trace.work
    assert profile.trace.dependencies() == [(increment, copy), (copy, twice)]
    assert_imports_whole(profile.trace)


def test_dpnp_gets_its_work_and_its_driver_calls_nest_in_the_runtimes(xpuprof, shell, driver_log, adapter):
    env = {"XPTI_SUBSCRIBERS": str(build("stacks/subscriber.c", flags=SHARED))}
    options = ["--stacks", "--runtime-calls", "--log-calls=calls.log", "-oout.json", "-oout.pftrace"]
    profile = xpuprof.run(*DPNP, options=options, env=env)
    report, trace = profile.report, profile.trace

    assert "subscriber was offered ur.call " in profile.stderr
    assert driver_log.complaints() == []
    launches = {row["name"]: row["launches"] for row in report["libraries"] if row["launches"]}
    assert sum(launches.values()) == len(driver_log.runs("kernel"))
    assert not any(name.startswith(CARRIERS) for name in launches)
    for kernel in trace.kernels:
        by_mkl = "mkl" in kernel.args.get("full name", kernel.name)
        assert kernel.args["library"].startswith("libmkl_sycl" if by_mkl else "_tensor"), kernel

    trace.assert_sound()
    starts = [call.start for call in trace.runtime_calls]
    appends = [call for call in trace.calls if "AppendLaunchKernel" in call.name]
    assert len(appends) == len(trace.kernels)
    for append in appends:
        around = trace.runtime_calls[bisect_right(starts, append.start) - 1]
        assert around.name.startswith("urEnqueueKernelLaunch")
        assert around.args["self ns"] + append.duration <= around.duration

    layers = report["runs"][0]["layers"]
    assert layers["driver_ns"] == sum(row["total_ns"] for row in report["calls"])
    assert layers["runtime_ns"] == sum(call.args["self ns"] for call in trace.runtime_calls) > 0
    assert "in calls: runtime " in profile.stderr
    assert xpuprof.report("out.pftrace") == report
    assert_imports_whole(trace)
    nested = """select count(*) from slice a join slice b on a.parent_id = b.id
        where a.name glob '*AppendLaunchKernel*' and b.name glob 'urEnqueueKernelLaunch*'"""
    assert query(shell.folder / "out.pftrace", PROBLEMS, nested) == [[], [len(appends)]]

    lines = [line.split(" ", 2)[2] for line in (shell.folder / "calls.log").read_text().splitlines()]
    launch = r"^(urEnqueueKernelLaunch\w*) \.\.\.\n((?:  .*\n)+)\1\(\.hQueue = .*\) = UR_RESULT_SUCCESS <"
    held = [inside for _, inside in re.findall(launch, "\n".join(lines), re.MULTILINE)]
    assert [inside.count("  zeCommandListAppendLaunchKernel") for inside in held] == [1] * len(appends)
    assert sum(bool(re.match(r" *ur\w+\(", line)) for line in lines) == len(trace.runtime_calls)
