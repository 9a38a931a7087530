"""Each program on Intel's real driver with no hardware, bare and then profiled. Any difference is a failure.

Named so that pytest runs it only when asked to: tests/intel/check.sh does.
See docs/internals/intel-driver-check.md.
"""

import pytest

from harness.places import VENV
from harness.profiler import Profile
from harness.seeds import seeds
from harness.shell import finish
from intel import builds, differences, transcript
from intel.cases import (
    LEAVE_WORK_UNFINISHED,
    LONG,
    NEED_A_CALLBACK,
    PRODUCTS,
    SHARE_AN_ENGINE,
    SHORT,
    UNWAITED,
)
from level_zero.agreement import HELD_BACK
from level_zero.builds import kernels
from level_zero.environment import ADAPTERS, DPNP

PACES = ["slow", "fast"]
DEADLINE_S = 120


def on_each_product(programs):
    runs = [
        pytest.param(each, product, id=f"{each.name}-{product}")
        for each in programs
        for product in each.products
    ]
    return pytest.mark.parametrize(("program", "product"), runs)


@pytest.fixture
def run_both(shell, xpuprof):
    """Runs a command bare and profiled, and gives both transcripts and the profile."""
    shell.env |= {
        "INTEL_TEST_WITNESS": builds.witness(),
        "ZE_TEST_KERNELS": str(kernels()),
        "LogWaitingForCompletion": "1",
    }

    def run(name, *command):
        log = shell.folder / f"{name}.log"
        result = finish(shell.start(*command, env={"INTEL_TEST_LOG": str(log)}), None, deadline_s=DEADLINE_S)
        return transcript.read(result.returncode, result.stdout, log.read_text()), result

    def run_both(product, command, *options):
        command = [builds.ON_INTEL_DRIVER, product, *command]
        bare, result = run("bare", *command)
        assert bare.status == 0, f"It fails with no profiler:\n{result.stderr}"
        assert bare.calls
        trace = shell.folder / "out.xpuprof"
        profiled, result = run("profiled", xpuprof.binary, "run", "-o", trace, *options, "--", *command)
        return bare, profiled, Profile(xpuprof, trace, result)

    return run_both


def fail_on(*found, profile):
    if found:
        pytest.fail("\n".join([*found, "", profile.stderr]), pytrace=False)


def in_any_run(bare, profiled, profile, program):
    yield from differences.in_results(bare, profiled)
    yield from differences.in_calls_and_waits(bare, profiled)
    yield from differences.in_memory_safety(bare, profiled)
    yield from differences.in_threads(bare, profiled, int(program.name in NEED_A_CALLBACK))
    if program.name not in SHARE_AN_ENGINE:
        yield from differences.in_overlap(bare, profiled)
    yield from differences.in_report(profiled, profile)
    if program.launches is not None:
        yield from differences.in_launches(
            profiled, profile, program.launches, program.name in LEAVE_WORK_UNFINISHED
        )


@pytest.mark.parametrize("pace", PACES)
@on_each_product(SHORT)
def test_behaviour(shell, run_both, program, product, pace):
    shell.env |= {"INTEL_TEST_PACE": pace, "INTEL_TEST_QUARANTINE": "1"}
    bare, profiled, profile = run_both(product, program.command())
    assert bare.totals["quarantined"]
    fail_on(*in_any_run(bare, profiled, profile, program), profile=profile)


def compare_growth(shell, run_both, program, product):
    # A thread's cache of freed blocks would count as memory in use, and so would the rest of a mapped page.
    shell.env["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=0:glibc.malloc.mmap_max=0"
    bare, profiled, profile = run_both(product, program.command())
    assert "grew" in bare.totals
    for name in ("held", "grew"):
        print(f"{name}: {bare.totals[name]:,} bytes bare, {profiled.totals[name]:,} profiled")
    found = in_any_run(bare, profiled, profile, program)
    fail_on(
        *differences.in_growth(bare, profiled),
        *differences.in_cache_flushes(bare, profiled, program.launches),
        *found,
        profile=profile,
    )


@on_each_product(LONG)
def test_growth(shell, run_both, program, product):
    shell.env["INTEL_TEST_PACE"] = "slow"
    compare_growth(shell, run_both, program, product)


@on_each_product(UNWAITED)
def test_growth_with_no_waits(shell, run_both, program, product):
    shell.env |= {"INTEL_TEST_PACE": "fast", "NEVER_WAITS": "1"}
    compare_growth(shell, run_both, program, product)


SYCL_SCRIPTS = {
    "dpnp": DPNP,
    "profiling_queue": [VENV / "bin/python", builds.HERE / "programs/sycl_profiling_queue.py"],
}
SYCL_SETTINGS = {name: {"ONEAPI_DEVICE_SELECTOR": "level_zero:*"} | env for name, env in ADAPTERS.items()}
SYCL_SETTINGS["opencl"] = {"ONEAPI_DEVICE_SELECTOR": "opencl:*"}


@pytest.mark.parametrize("product", PRODUCTS)
@pytest.mark.parametrize(
    ("script", "adapter"),
    # The dpnp script asks for Level Zero by name.
    [
        (script, adapter)
        for script in SYCL_SCRIPTS
        for adapter in SYCL_SETTINGS
        if (script, adapter) != ("dpnp", "opencl")
    ],
)
def test_sycl(shell, run_both, script, adapter, product):
    shell.env |= SYCL_SETTINGS[adapter] | {"INTEL_TEST_PACE": "slow", "INTEL_TEST_QUARANTINE": "1"}
    bare, profiled, profile = run_both(product, SYCL_SCRIPTS[script])
    launches = sum(count for name, count in bare.calls.items() if "LaunchKernel" in name or "NDRange" in name)
    assert launches
    fail_on(
        *differences.in_results(bare, profiled),
        *differences.in_calls_and_waits_of_threads(bare, profiled),
        *differences.in_memory_safety(bare, profiled),
        *differences.in_report(profiled, profile),
        *differences.in_launches(profiled, profile, launches, False),
        profile=profile,
    )


@pytest.mark.parametrize("pace", PACES)
@pytest.mark.parametrize("product", PRODUCTS)
@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.parametrize("api", ["ze", "cl"])
def test_random_work(shell, run_both, api, seed, product, pace):
    shell.env |= {"INTEL_TEST_PACE": pace, "INTEL_TEST_QUARANTINE": "1", "NEVER_POLLS": "1"}
    # To submit a list again the driver rewrites its end, so the queue's wait would return too early.
    shell.env["WAITS_BEFORE_RERUNS"] = "1"
    commands = {
        "ze": [builds.level_zero_program("random_work"), seed, 200, 1],
        "cl": [builds.opencl_program("random_work"), seed, 200],
    }
    bare, profiled, profile = run_both(product, commands[api])
    found = [
        *differences.in_results(bare, profiled),
        *differences.in_calls_and_added_waits(bare, profiled),
        *differences.in_memory_safety(bare, profiled),
        *differences.in_report(profiled, profile),
    ]
    if api == "cl":
        found += differences.in_launches(profiled, profile, bare.calls["clEnqueueNDRangeKernel"], False)
    fail_on(*found, profile=profile)


@pytest.mark.parametrize("product", ["pvc", "bmg"])
def test_no_kind_of_timestamp_event_lets_two_in_order_lists_overlap(shell, run_both, product):
    """The reason for SHARE_AN_ENGINE. Should a driver fail this, xpuprof can time such lists without harm."""
    shell.env["INTEL_TEST_PACE"] = "slow"

    def overlapping(scene):
        for log in shell.folder.glob("*.log"):
            log.unlink()
        bare, _, profile = run_both(product, [builds.level_zero_program("ze_scenes"), scene])
        return bare.totals["overlapping_kernels"], profile

    count, profile = overlapping("two_queues")
    assert count == 15
    assert any(HELD_BACK in warning for warning in profile.report["warnings"])
    for kind in ("pool", "counter"):
        assert overlapping(f"two_queues_{kind}_timestamps")[0] == 1


def test_the_witness_sees_harm(shell, run_both):
    """The driver changes from month to month, and the witness must not go blind unnoticed."""
    shell.env |= {"INTEL_TEST_PACE": "slow", "INTEL_TEST_QUARANTINE": "1"}
    bare, _, _ = run_both("bmg", [builds.opencl_program("cl_scenes"), "harm_itself"])
    assert {"waited in clReleaseMemObject", "the driver logged a wait in clReleaseMemObject"} <= set(
        bare.threads[0]
    )
    assert [line.startswith("write after free, at byte 42 ") for line in bare.uses_after_free] == [True]

    command = [builds.level_zero_program("no_signal_event"), "3"]
    bare, serialized, _ = run_both("bmg", command, "--serialize", "block")
    (difference,) = differences.in_calls_and_waits(bare, serialized)
    assert "added in zeCommandListAppendLaunchKernel" in difference
