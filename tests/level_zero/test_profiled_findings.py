"""The findings that stand on facts of Level Zero's own."""

import pytest

from level_zero.builds import program
from level_zero.cases import on_current_loader
from level_zero.environment import BUILT_IN

pytestmark = pytest.mark.large


@on_current_loader
@pytest.mark.parametrize(("spill", "expected"), [(96, [(1, "reverse spills 96 B")]), (0, [])])
def test_a_kernel_that_spills_is_a_finding(xpuprof, driver_log, spill, expected):
    report = xpuprof.run(program("kernel_properties"), env={"ZE_TEST_SPILL_BYTES": str(spill)}).report

    spills = [finding for finding in report["findings"] if finding["rule"] == "register-spill"]
    assert [(finding["count"], finding["what"].split(",")[0]) for finding in spills] == expected
    assert report["findings_caveats"] == []


@on_current_loader
@pytest.mark.parametrize(
    ("rule", "variant", "counts"),
    [
        ("pageable-copy", "pageable", [10]),
        ("pageable-copy", "pinned", []),
        ("pageable-copy", "imported", []),
        ("rebuild", "again", [5]),
        ("rebuild", "options", []),
        ("rebuild", "constants", []),
    ],
)
def test_a_rule_counts_its_waste_and_nothing_else(xpuprof, driver_log, rule, variant, counts):
    # Each copy then takes far longer than its bytes would on any link.
    env = {"ZE_TEST_MIN_DURATION_US": "5000"} | BUILT_IN if rule == "pageable-copy" else {}
    report = xpuprof.run(program("wasteful"), variant, env=env).report

    assert [finding["count"] for finding in report["findings"] if finding["rule"] == rule] == counts
    assert report["findings_caveats"] == []
