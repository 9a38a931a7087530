"""The real Holistic Trace Analysis loads a job's traces, and agrees with `report`."""

import json

import pytest

from harness.places import CACHE, TESTS, require
from harness.runtimes import opencl


@pytest.mark.large
def test_its_kernel_totals_are_ours_up_to_its_rounding(xpuprof, shell, launches):
    (shell.folder / "job").mkdir()
    for rank in range(2):
        env = opencl("null") | {"NULL_DRIVER_TIMES": f"increment={500 * (rank + 1)},read=300"}
        env |= {"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": "2"}
        xpuprof("run", "-o", "job/out.json", "--", launches, 20 + rank, env=env)
    python = require(CACHE / "hta/bin/python")
    theirs = json.loads(
        shell.run(python, "-I", TESTS / "harness/hta_totals.py", "job").stdout.splitlines()[-1]
    )

    for rank in range(2):
        ours = xpuprof.report(f"job/out.rank{rank}.json")
        rows = {row["name"]: row for row in theirs["kernels"] if row["rank"] == rank}
        assert {name: row["kernel_type"] for name, row in rows.items()} == {
            "increment": "COMPUTATION",
            "Memcpy DtoH (Device -> Host)": "MEMORY",
        }
        [kernel], [copy] = ours["kernels"], ours["copies"]
        [temporal] = [row for row in theirs["temporal"] if row["rank"] == rank]
        for row, microseconds in [
            (kernel, rows["increment"]["sum (us)"]),
            (kernel, temporal["compute_time(us)"]),
            (copy, rows["Memcpy DtoH (Device -> Host)"]["sum (us)"]),
        ]:
            # It rounds each start up and each end down, to whole microseconds.
            assert 0 <= row["total_ns"] - 1000 * microseconds < 2000 * row["count"]
