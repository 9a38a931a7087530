"""Intel's real driver accepts the programs. Named so that pytest runs it only when asked to."""

import pytest

from level_zero import builds
from level_zero.cases import CASES, Case

RUNS = [
    pytest.param(case, product, id=f"{case.line}-{product}")
    for case in [*CASES, Case("event_rules", []), Case("clock", []), Case("abrupt_exit", [])]
    for product in ("pvc", "bmg")
    if (case.line, product) != ("image_copies", "pvc")  # Data Center Max has no images
]


@pytest.mark.parametrize(("case", "product"), RUNS)
def test_program_runs_with_no_hardware(shell, case, product):
    kernels = {"ZE_TEST_KERNELS": str(builds.kernels())}
    shell.run(builds.HERE / "on_intel_driver.sh", product, *case.command(), env=kernels)
