"""What each finding predicts, beside what mending it saves with no profiler. Use a discrete GPU."""

from functools import partial

from harness.compiler import build
from harness.shell import Word
from measures.bench import Bench, header, row
from measures.device_time import calibrate

# A rule, and the COUNT and BYTES of its twins in tests/programs/findings.
CASES = [
    ("needless-sync", 3000, 1),
    ("needless-sync", 3000, 3_000_000),
    ("small-copies", 3000, 256),
    ("small-copies", 3000, 8192),
    ("pageable-copy", 400, 128 << 10),
    ("pageable-copy", 100, 1 << 20),
    ("pageable-copy", 10, 32 << 20),
    ("alloc-churn", 3000, 64 << 10),
    ("alloc-churn", 300, 4 << 20),
    ("launch-bound", 10_000, 0),
]


def measure(bench: Bench) -> None:
    def alone(*words: Word) -> float:
        return int(bench.shell.run(*words).stdout) / 1e6

    def predicted(rule: str, *words: Word) -> float:
        bench.shell.run(bench.binary, "run", "-o", "out.xpuprof", "--", *words)
        findings = bench.xpuprof.report("out.xpuprof")["findings"]
        return sum(int(finding["saving_ns"]) for finding in findings if finding["rule"] == rule) / 1e6

    calibrate(bench, [7])
    header("Rule", "COUNT", "BYTES", "Wasteful, ms", "Mended, ms", "Measured", "Predicted", "Error")
    for rule, *sizes in CASES:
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
