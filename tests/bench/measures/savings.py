"""What each finding predicts, beside what mending it saves with no profiler. Use a discrete GPU."""

from functools import partial

from harness.compiler import build
from harness.shell import Word
from measures.bench import Bench, header, row
from measures.device_time import calibrate

CHECKED = ["redundant-copy", "round-trip"]
# A rule, and the COUNT and BYTES of its twins in tests/programs/findings.
CASES = [
    ("redundant-copy", 1500, 10_000),
    ("redundant-copy", 150, 700_000),
    ("redundant-copy", 16, 24_000_000),
    ("round-trip", 1500, 10_000),
    ("round-trip", 150, 700_000),
    ("round-trip", 16, 24_000_000),
    ("needless-sync", 7000, 100),
    ("needless-sync", 4000, 900_000),
    ("needless-sync", 1500, 7_000_000),
    ("small-copies", 8000, 40),
    ("small-copies", 4500, 1500),
    ("small-copies", 2500, 12_000),
    ("pageable-copy", 500, 200_000),
    ("pageable-copy", 70, 3_000_000),
    ("pageable-copy", 12, 50_000_000),
    ("alloc-churn", 3500, 300_000),
    ("alloc-churn", 600, 14_000_000),
    ("alloc-churn", 350, 220_000_000),
    ("launch-bound", 15_000, 0),
]
# Sizes that have guided no rule. One that does belongs above.
HELD_OUT = [
    ("redundant-copy", 1200, 30_000),
    ("redundant-copy", 60, 4_000_000),
    ("round-trip", 1200, 30_000),
    ("round-trip", 60, 4_000_000),
    ("needless-sync", 6000, 10_000),
    ("needless-sync", 3000, 2_500_000),
    ("small-copies", 6000, 256),
    ("small-copies", 3500, 4096),
    ("pageable-copy", 200, 800_000),
    ("pageable-copy", 30, 12_000_000),
    ("alloc-churn", 3000, 100_000),
    ("alloc-churn", 500, 60_000_000),
]


def held_out(bench: Bench) -> None:
    measure(bench, HELD_OUT)


def measure(bench: Bench, cases: list[tuple[str, int, int]] = CASES) -> None:
    def alone(*words: Word) -> float:
        return int(bench.shell.run(*words).stdout) / 1e6

    def predicted(rule: str, *words: Word) -> float:
        options = ["--check-transfers"] if rule in CHECKED else []
        bench.shell.run(bench.binary, "run", *options, "-o", "out.xpuprof", "--", *words)
        findings = bench.xpuprof.report("out.xpuprof")["findings"]
        return sum(int(finding["saving_ns"]) for finding in findings if finding["rule"] == rule) / 1e6

    calibrate(bench, [7])
    header("Rule", "COUNT", "BYTES", "Wasteful, ms", "Mended, ms", "Measured", "Predicted", "Error")
    for rule, *sizes in cases:
        program = build(f"findings/{rule.replace('-', '_')}.c")
        trials = {variant: partial(alone, program, variant, *sizes) for variant in ("wasteful", "mended")}
        found = bench.interleave(
            trials | {"predicted": partial(predicted, rule, program, "wasteful", *sizes)}
        )
        saved = found["wasteful"].median - found["mended"].median
        times = found["wasteful"].show(1), found["mended"].show(1), f"{saved:.1f}", found["predicted"].show(1)
        row(
            f"`{rule}`",
            *(f"{size:,}" for size in sizes),
            *times,
            f"{found['predicted'].median / saved - 1:+.0%}",
        )
