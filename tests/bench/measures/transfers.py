"""How fast `--check-transfers` gets through uploads, by the spans of its own work in the trace."""

from functools import partial

from harness.compiler import build
from measures.bench import Bench, header, row

BYTES_IN_ALL = 1 << 30
# The upload of each of these is only hashed, or is hashed, read back and compared.
WORK = {"hashed": "findings/unused_copy.c", "read back too": "findings/redundant_copy.c"}


def measure(bench: Bench) -> None:
    def rate(source: str, size: int) -> float:
        profile = bench.xpuprof.run(
            build(source), "wasteful", BYTES_IN_ALL // size, size, options=["--check-transfers"]
        )
        spans = [
            event["args"]["span"] for event in profile.trace.of_phase("M") if event["name"] == "xpuprof_check"
        ]
        return BYTES_IN_ALL / int(sum(span["end"] - span["start"] for span in spans))

    header("Each upload", "Is", "GB/s, median (range)")
    for size in (1 << 20, 256 << 20):
        for name, spread in bench.interleave(
            {name: partial(rate, source, size) for name, source in WORK.items()}
        ).items():
            row(f"{size >> 20} MiB", name, spread.show(1))
