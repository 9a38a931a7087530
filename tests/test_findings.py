"""Each rule fires on its wasteful program with the exact count, and not on the twin or a near miss."""

import csv

import pytest

from harness.compiler import build
from harness.runtimes import opencl

# Each delay makes the waste in question most of the run, however loaded the machine.
DELAYS = {
    "needless-sync": "wait=200",
    "small-copies": "read=200",
    "alloc-churn": "allocate=200",
    "launch-bound": "launch=40",
    "leak": "",
}


@pytest.fixture
def profile(xpuprof):
    def run(rule, variant, count, *options, driver="null"):
        program = build(f"findings/{rule.replace('-', '_')}.c")
        env = opencl(driver) | {"NULL_DRIVER_DELAYS": DELAYS.get(rule, "")}
        return xpuprof.run(program, variant, count, env=env, options=options)

    return run


def found(profile, rule):
    assert profile.report["findings_caveats"] == []
    return [finding for finding in profile.report["findings"] if finding["rule"] == rule]


@pytest.mark.parametrize(
    ("rule", "steps", "count", "least_saving_ns", "silent"),
    [
        # The last wait has no command after it, and the first allocation no free before it.
        ("needless-sync", 500, 499, 499 * 100_000, ["mended", "read-back", "two-queues", "out-of-order"]),
        ("small-copies", 500, 500, 499 * 100_000, ["mended", "large", "interleaved"]),
        ("alloc-churn", 300, 299, 299 * 100_000, ["mended", "sizes"]),
        ("launch-bound", 2000, 1999, 1999 * 20_000, ["mended", "read-back"]),
        ("leak", 40, 40, 0, ["mended", "freed-last", "up-front"]),
    ],
)
def test_a_rule_counts_its_waste_and_nothing_else(profile, rule, steps, count, least_saving_ns, silent):
    wasteful = profile(rule, "wasteful", steps)

    [finding] = found(wasteful, rule)
    assert finding["count"] == count
    assert least_saving_ns <= finding["saving_ns"] <= int(wasteful.stdout) + 1_000_000
    assert f"\n{rule} " in wasteful.stderr
    for variant in silent:
        assert found(profile(rule, variant, steps), rule) == [], variant


def test_idle_gap_counts_the_steps_that_the_host_was_late_with(profile):
    def own_code(variant):
        findings = found(profile("idle-gap", variant, 20, driver="pocl3"), "idle-gap")
        return [finding for finding in findings if "its own code" in finding["what"]]

    [finding] = own_code("wasteful")
    assert finding["count"] == 20
    assert finding["saving_ns"] >= 20 * 10_000_000
    assert sum(finding["count"] for finding in own_code("mended")) <= 1


@pytest.mark.parametrize(("variant", "counts"), [("wasteful", [2999]), ("mapped", []), ("shared", [])])
def test_a_sync_that_guards_a_read_of_memory_is_needed(profile, variant, counts):
    findings = found(profile("needless-sync", variant, 3000, driver="pocl3"), "needless-sync")

    assert [finding["count"] for finding in findings] == counts


@pytest.mark.parametrize(
    "option", ["--host-only", "--include=increment", "--duration=1000s", "--serialize=all"]
)
def test_a_run_that_may_hide_work_has_no_findings_and_says_why(profile, option):
    report = profile("needless-sync", "wasteful", 200, option).report

    assert (report["findings"], len(report["findings_caveats"])) == ([], 1)


def test_a_sampled_run_has_findings_only_up_to_the_first_launch_passed_over(profile, shell):
    # Steady stamps: a kernel that the machine's noise makes erratic is timed in full.
    shell.env["NULL_DRIVER_TIMES"] = "increment=1"
    report = profile("launch-bound", "wasteful", 3000, "--sample=0.1").report

    assert all(finding["count"] < report["kernels"][0]["timed"] < 3000 for finding in report["findings"])
    [caveat] = report["findings_caveats"]
    assert caveat.startswith("Findings cover only the first")


def test_every_format_lists_the_findings_that_the_run_ended_with(profile, xpuprof):
    files = ["out.json", "out.pftrace", "out.xpuprof"]
    run = profile("needless-sync", "wasteful", 500, *(f"--output={file}" for file in files))

    [listed] = {xpuprof("report", "--findings", file).stdout for file in files}
    assert listed.splitlines()[1] in run.stderr.splitlines()
    rows = csv.DictReader(xpuprof("report", "--findings", "--format=csv", "out.json").stdout.splitlines())
    assert [(row["rule"], int(row["saving_ns"])) for row in rows] == [
        (finding["rule"], finding["saving_ns"]) for finding in run.report["findings"]
    ]
    assert (
        "\n- needless-sync: Up to" in xpuprof("report", "--findings", "--format=markdown", "out.json").stdout
    )
