"""The programs under xpuprof on Intel's real driver, which checks every call and runs nothing.

Named so that pytest runs it only when asked to.
"""

from collections import Counter
from dataclasses import replace

import pytest

from harness.compiler import SHARED, build
from harness.places import CACHE
from level_zero import builds
from level_zero.cases import CASES, INCREMENT, Case
from level_zero.environment import ADAPTERS, DPNP

SCRIPT = builds.HERE / "on_intel_driver.sh"
DRIVER = CACHE / "intel-gpu-driver/usr/lib/x86_64-linux-gnu/libze_intel_gpu.so.1"
PRODUCTS = ["pvc", "bmg"]
ALL_CASES = [
    # Both products have one compute engine.
    *(replace(case, kernels=INCREMENT) if case.line == "every_engine" else case for case in CASES),
    Case("event_rules", INCREMENT),
    Case("abrupt_exit", INCREMENT * 2),
    Case("other_tracer", INCREMENT * 10),
]
RUNS = [
    pytest.param(case, product, id=f"{case.line}-{product}")
    for case in ALL_CASES
    for product in PRODUCTS
    if (case.line, product) != ("image_copies", "pvc")  # Data Center Max has no images
]


@pytest.fixture(autouse=True)
def _in_haste(shell):
    shell.env["ZE_TEST_KERNELS"] = str(builds.kernels())
    shell.env["LD_PRELOAD"] = str(build(builds.HERE / "haste.c", flags=SHARED))


def refusals(stderr):
    return Counter(line for line in stderr.splitlines() if line.startswith("refused "))


def run_witnessed(xpuprof, shell, command):
    """The driver refuses just what it refuses with no profiler, and no time is invented."""
    witness = build(builds.HERE / "witness.c", flags=[*SHARED, "-Wl,--no-as-needed", str(DRIVER)])
    env = {"ZE_TEST_WITNESS": str(witness)}
    alone = refusals(shell.run(*command, env=env).stderr)
    profile = xpuprof.run(*command, env=env)
    assert refusals(profile.stderr) == alone
    assert profile.trace.work == []
    return profile, alone


@pytest.mark.parametrize(("case", "product"), RUNS)
def test_a_c_programs_launches_are_counted_but_untimed(xpuprof, shell, case, product):
    command = [SCRIPT, product, *case.command()]
    direct = xpuprof.run(*command)
    launches = direct.launches
    assert direct.trace.work == []
    if any(row["batch"] for row in direct.report["kernels"]):
        assert sum(launches.values()) == 4  # three graph replays and a launch, or three launches and a batch
    else:
        assert launches == Counter(case.kernels)

    witnessed, refused = run_witnessed(xpuprof, shell, command)
    assert witnessed.launches == launches
    assert refused.total() == (6 if case.line == "event_rules" else 0)


@pytest.mark.parametrize("product", PRODUCTS)
@pytest.mark.parametrize("setting", ADAPTERS)
def test_dpnps_launches_are_counted_but_untimed(xpuprof, shell, setting, product):
    shell.env |= ADAPTERS[setting] | {"ONEAPI_DEVICE_SELECTOR": "level_zero:*"}
    profile, _ = run_witnessed(xpuprof, shell, [SCRIPT, product, *DPNP])

    assert any("add_contig_kernel" in name for name in profile.launches)
    appended = sum(count for name, count in profile.calls.items() if "AppendLaunchKernel" in name)
    assert sum(profile.launches.values()) == appended
