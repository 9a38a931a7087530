"""The finding whose fact only Level Zero tells."""

import pytest

from level_zero.builds import program
from level_zero.cases import on_current_loader

pytestmark = pytest.mark.large


@on_current_loader
@pytest.mark.parametrize(("spill", "expected"), [(96, [(1, "reverse spills 96 B")]), (0, [])])
def test_a_kernel_that_spills_is_a_finding(xpuprof, driver_log, spill, expected):
    report = xpuprof.run(program("kernel_properties"), env={"ZE_TEST_SPILL_BYTES": str(spill)}).report

    spills = [finding for finding in report["findings"] if finding["rule"] == "register-spill"]
    assert [(finding["count"], finding["what"].split(",")[0]) for finding in spills] == expected
    assert report["findings_caveats"] == []
