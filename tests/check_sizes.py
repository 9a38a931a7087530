"""Whatever xpuprof writes, it reads: at sizes past each bound of its readers, too slow for every run.

pytest tests/check_sizes.py
"""

import json

import pytest

from harness.foreign import annotation, call, kernel, torch

FORMATS = ["json", "json.gz", "pftrace", "xpuprof"]


def export(xpuprof, events, *words):
    (xpuprof.shell.folder / "theirs.json").write_text(json.dumps(torch(events)))
    xpuprof("export", "theirs.json", *words)


def launches(xpuprof, file):
    """Read from the table, which does not repeat the names."""
    table = xpuprof("report", file, "--limit", 0).stdout
    return next(line for line in table.splitlines() if "launched" in line).split(", launched")[0]


@pytest.mark.parametrize("extension", FORMATS)
def test_names_that_compress_to_nothing(xpuprof, extension):
    events = [kernel("k" * 1_000_000 + str(n), n, 1) for n in range(80)]
    export(xpuprof, events, "-o", f"ours.{extension}")
    assert launches(xpuprof, f"ours.{extension}") == "and 80 more"


@pytest.mark.parametrize("extension", FORMATS[:3])
def test_a_closing_block_of_80_megabytes(xpuprof, extension):
    events = [kernel("k" * 1_000_000 + str(n), n, 1) for n in range(80)]
    export(xpuprof, events, "--max-size", "1kB", "-o", f"ours.{extension}")
    assert launches(xpuprof, f"ours.{extension}") == "and 80 more"


def test_a_name_that_grows_when_it_is_escaped(xpuprof):
    export(xpuprof, [kernel("\\" * 3_000_000, 0, 1)], "-o", "ours.json")
    assert launches(xpuprof, "ours.json") == "and 1 more"


def test_a_range_of_its_own_for_each_launch_keeps_to_the_cap(xpuprof, tmp_path):
    events = []
    for n in range(1, 100_001):
        events += [annotation(f"step {n}", 10 * n, 9), call("cudaLaunchKernel", 10 * n, 2, n)]
        events.append(kernel("k", 10 * n + 3, 5, n))
    export(xpuprof, events, "--max-size", "1MB", "-o", "ours.json", "-o", "ours.pftrace")
    for file in ["ours.json", "ours.pftrace"]:
        report = xpuprof.report(file)
        assert (report["kernels"][0]["total_ns"], report["outside_ranges_ns"]) == (500_000_000, 0)
        assert (tmp_path / file).stat().st_size < 1_100_000
