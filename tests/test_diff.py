"""`diff` on real runs. The null driver takes as long as it is told to, so the right answer is known."""

import csv
import json

import pytest

from harness.compiler import build
from harness.runtimes import opencl

STEP = ["gemm", "relu"] * 40


@pytest.fixture
def record(xpuprof):
    def record(file, names=STEP, options=(), **times):
        times = {"gemm": 400, "relu": 100} | times
        env = opencl("null") | {"NULL_DRIVER_TIMES": ",".join(f"{name}={us}" for name, us in times.items())}
        xpuprof("run", "-o", file, *options, "--", build("opencl/named.c"), *names, env=env)

    record("a.json")
    return record


def diff(xpuprof, *words, status=0):
    return json.loads(xpuprof("diff", "a.json", "b.json", "--format", "json", *words, status=status).stdout)


def verdicts(result, table="kernels"):
    return {row["name"]: row["verdict"] for row in result[table]}


def test_the_same_program_twice_is_quiet(xpuprof, record):
    record("b.json")
    result = diff(xpuprof, "--fail-above", "0")
    assert verdicts(result) == {"gemm": "noise", "relu": "noise"}
    assert (result["device"]["verdict"], result["warnings"]) == ("noise", [])
    assert xpuprof("diff", "a.json", "b.json").stdout.endswith(
        "No kernel or transfer changed beyond noise.\n"
    )


def test_a_slowed_kernel_fails_a_limit_below_its_slowdown_only(xpuprof, record):
    record("b.json", relu=110)
    result = diff(xpuprof, "--fail-above", "5", status=3)
    assert verdicts(result) == {"relu": "slower", "gemm": "noise"}
    assert [row["regression"] for row in result["kernels"]] == [True, False]
    assert result["kernels"][0]["change_percent"] == pytest.approx(10, abs=2)
    totals = {row["name"]: row["total_ns"] for row in xpuprof.report("b.json")["kernels"]}
    assert {row["name"]: row["after"]["total_ns"] for row in result["kernels"]} == totals
    assert not diff(xpuprof, "--fail-above", "15%")["regression"]
    assert not diff(xpuprof, "--fail-above", "5", "--filter", "gemm")["regression"]
    assert not diff(xpuprof)["regression"]
    assert "faster" in xpuprof("diff", "b.json", "a.json", "--fail-above", "5").stdout


def test_more_launches_of_the_same_speed_are_a_regression(xpuprof, record):
    record("b.json", STEP + ["relu"] * 20)
    row = diff(xpuprof, "--fail-above", "5", status=3)["kernels"][0]
    assert (row["name"], row["before"]["count"], row["after"]["count"]) == ("relu", 40, 60)


@pytest.mark.parametrize(("microseconds", "status"), [(100, 0), (200, 3)])
def test_a_renamed_kernel_counts_through_device_time(xpuprof, record, microseconds, status):
    record("b.json", ["gemm", "gelu"] * 40, gelu=microseconds)
    result = diff(xpuprof, "--fail-above", "5", status=status)
    assert verdicts(result) == {"gelu": "new", "relu": "vanished", "gemm": "noise"}
    assert result["device"]["regression"] == bool(status)


def test_a_slowed_copy_is_named_by_its_direction(xpuprof, launches):
    for file, microseconds in [("a.json", 1000), ("b.json", 3000)]:
        env = opencl("null") | {"NULL_DRIVER_TIMES": f"increment=100,read={microseconds}"}
        xpuprof("run", "-o", file, "--", launches, 10, env=env)
    [row] = diff(xpuprof, "--fail-above", "5", status=3)["transfers"]
    assert (row["direction"], row["verdict"], row["few_samples"]) == ("device_to_host", "slower", True)


@pytest.mark.parametrize(("stall", "status"), [(0, 3), (5000, 0)])
def test_one_slow_fill_is_no_regression_if_kernels_stall_too(xpuprof, tmp_path, stall, status):
    for file, fill in [("a.json", 500), ("b.json", 5000)]:
        work = [("kernel", 100 + stall * (launch % 10 == 0)) for launch in range(50)] + [("gpu_memset", fill)]
        events = [
            {"ph": "X", "cat": kind, "name": "k", "pid": 0, "tid": 7, "ts": 10_000 * at, "dur": duration}
            for at, (kind, duration) in enumerate(work)
        ]
        (tmp_path / file).write_text(json.dumps({"traceEvents": events}))
    assert verdicts(diff(xpuprof, "--fail-above", "5", status=status), "transfers") == {"fill": "slower"}


@pytest.mark.parametrize(("microseconds", "verdict"), [(100, "noise"), (130, "slower")])
def test_a_sampled_run_is_compared_by_its_estimates(xpuprof, record, microseconds, verdict):
    record("a.json", ["relu"] * 600)
    record("b.json", ["relu"] * 600, ["--sample=0.01"], relu=microseconds)
    [row] = diff(xpuprof)["kernels"]
    assert (row["verdict"], row["estimated"], row["after"]["estimated"]) == (verdict, True, True)
    assert row["after"]["timed"] < row["after"]["count"] == 600
    assert row["change_percent"] == pytest.approx(microseconds - 100, abs=2)
    assert "Changes marked ~ are estimates" in xpuprof("diff", "a.json", "b.json").stdout


def test_a_limit_is_never_passed_for_want_of_times(xpuprof, record):
    record("b.json", options=["--host-only"])
    assert verdicts(diff(xpuprof)) == {"gemm": "untimed", "relu": "untimed"}
    result = xpuprof("diff", "a.json", "b.json", "--fail-above", "5", status=1)
    assert "b.json has no timed device work" in result.stderr


@pytest.mark.usefixtures("record")
def test_a_limit_is_never_passed_by_half_a_trace(xpuprof, tmp_path):
    whole = (tmp_path / "a.json").read_bytes()
    (tmp_path / "b.json").write_bytes(whole[: len(whole) * 3 // 4])
    xpuprof("export", "b.json", "-o", "b.xpuprof")
    xpuprof("export", "a.json", "-o", "capped.json", "--max-size", "2kB")
    xpuprof("export", "capped.json", "a.json", "-o", "merged.json")
    for half in ("b.json", "b.xpuprof", "merged.json"):
        assert f"{half} is cut off" in xpuprof("diff", "a.json", half, "--fail-above", "5", status=1).stderr
        assert "nothing lost" not in xpuprof("report", half).stdout


def test_every_format_shows_the_regression_and_keeps_names_as_text(xpuprof, record):
    record("b.json", [*STEP, "=1|\x1b[2J"], gemm=800)

    def shown(form):
        return xpuprof("diff", "a.json", "b.json", "--fail-above", "5", "--format", form, status=3).stdout

    rows = {row["name"]: row for row in csv.DictReader(shown("csv").splitlines())}
    assert [rows["gemm"][key] for key in ("verdict", "regression", "after_count")] == ["slower", "true", "40"]
    assert rows["'=1|\\u{1b}[2J"]["verdict"] == "new"
    assert shown("markdown").startswith("## 2 regressions above 5%: device time +")
    assert "| \\=1\\|" in shown("markdown")
    table = shown("table")
    assert "\x1b" not in table
    assert max(map(len, table.splitlines())) <= 100
    assert table.splitlines()[-1].startswith("2 regressions above 5%")


@pytest.mark.parametrize("limit", ["-1", "nan", "inf", "five"])
def test_a_limit_that_is_no_percentage_is_bad_usage(xpuprof, limit):
    assert "give a percentage" in xpuprof("diff", "a", "b", "--fail-above", limit, status=2).stderr
