"""Each rule of `--check-transfers` fires on its wasteful program with the exact count, and not on the twin
or a near miss. The saving is the copies' own time, and none of the check's."""

import pytest

from harness.compiler import build
from level_zero.builds import program
from level_zero.environment import BUILT_IN, on_test_driver

RULES = ["redundant-copy", "round-trip", "unused-copy", "access-mode"]
CHECK = ["--check-transfers"]


def found(profile):
    assert profile.report["findings_caveats"] == []
    return [finding for finding in profile.report["findings"] if finding["rule"] in RULES]


def assert_saves_the_copies(profile, finding, copies):
    """No less than their device time, and no more than that and their calls together."""
    calls = [profile.trace.call_of(copy) for copy in copies]
    spans = sum(
        max(c.end, call.end) - min(c.start, call.start) for c, call in zip(copies, calls, strict=True)
    )
    assert sum(copy.duration for copy in copies) <= finding["saving_ns"] <= spans
    assert f"\n{finding['rule']} " in profile.stderr


def large_copies(profile):
    return [work for work in profile.trace.work if work.category == "gpu_memcpy" and work.args["bytes"] > 4]


@pytest.mark.parametrize(
    ("rule", "needed", "near_miss"),
    [("redundant-copy", 1, "changed"), ("round-trip", 1, "changed"), ("unused-copy", 0, "read")],
)
def test_a_rule_counts_its_waste_and_nothing_else(xpuprof, rule, needed, near_miss):
    twins = build(f"findings/{rule.replace('-', '_')}.c")
    wasteful = xpuprof.run(twins, "wasteful", 30, options=CHECK)

    [finding] = found(wasteful)
    assert (finding["rule"], finding["count"]) == (rule, 30)
    assert " of 503 MB in all" in finding["what"]
    assert_saves_the_copies(wasteful, finding, large_copies(wasteful)[needed:])
    assert (
        sum(finding["saving_ns"] for finding in wasteful.report["findings"])
        < wasteful.report["runs"][0]["wall_ns"]
    )
    for variant in ("mended", near_miss):
        assert found(xpuprof.run(twins, variant, 30, options=CHECK)) == [], variant


@pytest.mark.large
def test_a_table_that_two_devices_only_read_need_not_move_at_each_turn(xpuprof, shell):
    shell.env |= on_test_driver() | BUILT_IN | {"ZE_TEST_DEVICES": "2"}
    wasteful = xpuprof.run(program("access_mode"), "wasteful", 10, options=CHECK)

    [finding] = found(wasteful)
    assert (finding["rule"], finding["count"]) == ("access-mode", 18)
    assert " of 302 MB in all" in finding["what"]
    assert_saves_the_copies(wasteful, finding, large_copies(wasteful)[2:])
    for variant in ("mended", "changed"):
        assert found(xpuprof.run(program("access_mode"), variant, 10, options=CHECK)) == [], variant


def test_every_format_keeps_the_findings_and_their_call_site(xpuprof):
    files = ["out.json", "out.pftrace", "out.xpuprof"]
    options = [*CHECK, "--stacks", *(f"--output={file}" for file in files)]
    run = xpuprof.run(build("findings/round_trip.c"), "wasteful", 20, options=options)
    xpuprof("export", "out.xpuprof", "-o", "again.json.gz")

    [listed] = {xpuprof("report", "--findings", file).stdout for file in [*files, "again.json.gz"]}
    assert listed.splitlines()[1] in run.stderr.splitlines()
    [finding] = found(run)
    assert "round_trip.c:" in finding["site"]


def test_without_the_option_nothing_is_checked(xpuprof):
    profile = xpuprof.run(build("findings/round_trip.c"), "wasteful", 10)

    assert found(profile) == []
    assert "xpuprof_access" not in profile.path.read_text()
