"""How fast `--check-transfers` gets through uploads: their bytes over the CPU time that it adds to them."""

from functools import partial

from harness.compiler import build
from harness.runtimes import opencl
from measures.bench import Bench, header, row

BYTES_IN_ALL = 2 << 30
# The null driver copies nothing, so it cannot be read back.
WORK = {"hashed": ("new", "null"), "hashed, read back and compared": ("same", "pocl3")}


def measure(bench: Bench) -> None:
    def rate(data: str, driver: str, size: int) -> float:
        words = (build("bench/uploads.c"), data, BYTES_IN_ALL // size, size)
        run = partial(bench.xpuprof.run, *words, env=opencl(driver))
        return BYTES_IN_ALL / 1e9 / (float(run(options=["--check-transfers"]).stdout) - float(run().stdout))

    header("Each upload", "Is", "GB/s, median (range)")
    for size in (1 << 20, 256 << 20):
        trials = {name: partial(rate, data, driver, size) for name, (data, driver) in WORK.items()}
        for name, spread in bench.interleave(trials).items():
            row(f"{size >> 20} MiB", name, spread.show(1))
