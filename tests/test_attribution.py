"""`run --stacks` on OpenCL: whose work it was, and what it waited for."""

import csv
import io
import shutil
import signal
import sys
from collections import Counter

import pytest

from harness.compiler import SHARED, build
from harness.perfetto_importer import PROBLEMS, assert_imports_whole, query
from harness.places import PROGRAMS, VENV
from harness.runtimes import opencl

STACKS = ["--stacks"]
COPY, READ = "Memcpy DtoD (Device -> Device)", "Memcpy DtoH (Device -> Host)"
CHAIN = {("increment", COPY): 3, (COPY, "churn"): 3, ("churn", "increment"): 2, ("churn", READ): 1}


def library(name):
    return build(f"stacks/{name}.c", flags=[*SHARED, "-lOpenCL"])


def line_of(source, site):
    lines = (PROGRAMS / "stacks" / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"SITE {site}" in line)


def by_name(rows):
    return {row["name"]: row for row in rows}


@pytest.fixture
def pipeline():
    return [build("stacks/pipeline.c"), library("engine"), library("compiler")]


def test_two_libraries_on_one_queue_each_get_their_own_work(xpuprof, pipeline):
    profile = xpuprof.run_unchanged(*pipeline, options=STACKS)

    profile.assert_complete({"increment": 3, "churn": 3})
    rows, kernels = by_name(profile.report["libraries"]), by_name(profile.report["kernels"])
    keys = ("launches", "copies", "syncs", "allocations", "allocated_bytes", "top_kernel")
    assert {name: tuple(row[key] for key in keys) for name, row in rows.items()} == {
        "engine.so": (3, 0, 0, 0, 0, "increment"),
        "compiler.so": (3, 3, 0, 3, 3 * 4096, "churn"),
        "pipeline": (0, 1, 2, 1, 4, None),
    }
    assert rows["engine.so"]["total_ns"] == kernels["increment"]["total_ns"]
    assert rows["compiler.so"]["kernel_ns"] == kernels["churn"]["total_ns"]
    assert "Libraries" in profile.stderr

    sites = {row["function"]: row for row in profile.report["sites"]}
    for function, source in [("infer", "engine.c"), ("save", "compiler.c")]:
        site = sites[function]
        assert (site["name"], site["count"]) == (f"{function} ({source}:{line_of(source, function)})", 3)
        assert [caller["function"] for caller in site["callers"][:2]] == ["run_stage", "main"]


def test_wait_lists_become_flows_through_markers_and_barriers_and_across_queues(xpuprof, shell, pipeline):
    profile = xpuprof.run(*pipeline, options=STACKS)
    xpuprof("export", profile.path, "-o", "out.pftrace")

    profile.trace.assert_sound()
    assert Counter((a.name, b.name) for a, b in profile.trace.dependencies()) == CHAIN | {
        ("increment", READ): 1
    }
    assert_imports_whole(profile.trace)
    between_commands = """select a.name || '>' || b.name from flow join slice a on a.id = slice_out
        join slice b on b.id = slice_in where a.category not like 'xpu_%'"""
    # In a .pftrace, a command's second flow starts from a mark within it.
    for path, second in [(profile.path, "increment"), (shell.folder / "out.pftrace", "dependency")]:
        problems, flows = query(path, PROBLEMS, between_commands)
        assert problems == []
        assert Counter(flows) == {
            f"{a}>{b}": count for (a, b), count in (CHAIN | {(second, READ): 1}).items()
        }


def test_every_trace_format_gives_the_same_sites_and_dependencies(xpuprof, shell, pipeline):
    names = ["out.json", "a.json.gz", "a.pftrace", "a.xpuprof"]
    profile = xpuprof.run(*pipeline, options=[*STACKS, *(f"-o{name}" for name in names)])
    xpuprof("export", "a.xpuprof", "-o", "again.json")
    xpuprof("export", "out.json", "-o", "capped.json", "--max-size", "2kB")
    xpuprof("export", "out.json", "a.xpuprof", "-o", "both.json")

    for name in [*names[1:], "capped.json"]:
        assert xpuprof.report(name)["sites"] == profile.report["sites"] != []
    assert (shell.folder / "again.json").read_text() == profile.path.read_text()
    assert by_name(xpuprof.report("both.json")["libraries"])["engine.so"]["launches"] == 6


def test_both_tables_come_in_every_output_format(xpuprof, pipeline):
    profile = xpuprof.run(*pipeline, options=STACKS)

    for by, key, name in [("library", "libraries", "engine.so"), ("site", "sites", "infer ")]:
        table, markdown, sheet = (
            xpuprof("report", profile.path, "--by", by, "--format", form).stdout
            for form in ("table", "markdown", "csv")
        )
        assert f"\n{name}" in table
        assert f"\n| {name}" in markdown
        assert "Host calls" not in table + markdown
        assert [(row["name"], int(row["total_ns"])) for row in csv.DictReader(io.StringIO(sheet))] == [
            (row["name"], row["total_ns"]) for row in profile.report[key]
        ]
    kept = xpuprof.report(profile.path, "--by", "site", "--filter", "engine.so")["sites"]
    assert [row["function"] for row in kept] == ["infer"]


def test_sites_outlive_dlclose_and_the_process_and_no_name_is_guessed(xpuprof, shell):
    for name in ("first", "second", "stripped", "symbols", "doomed"):
        shutil.copy(library("engine"), shell.folder / f"{name}.so")
    shutil.copy(library("compiler"), shell.folder / "spare.so")
    shell.run("strip", "stripped.so")
    shell.run("strip", "--strip-debug", "symbols.so")
    plugins = ["./first.so", "./second.so", "./stripped.so", "./symbols.so", "./doomed.so"]

    profile = xpuprof.run(build("stacks/plugins.c"), *plugins, options=STACKS, status=128 + signal.SIGKILL)

    assert len(set(profile.stdout.split())) < len(plugins), "no library took another's address"
    sites = {row["library"]: row for row in profile.report["sites"] if row["launches"]}
    first, second, stripped, symbols, doomed = (sites[str((shell.folder / p).resolve())] for p in plugins)
    offset = first["offset"]
    assert first["name"] == second["name"] == f"infer (engine.c:{line_of('engine.c', 'infer')})"
    assert symbols["name"] == f"infer ({offset:#x})"
    assert (stripped["name"], doomed["name"]) == (f"stripped.so+{offset:#x}", f"doomed.so+{offset:#x}")
    assert {row["launches"] for row in sites.values()} == {1}
    assert shell.run("addr2line", "-fe", "first.so", f"{offset:#x}").stdout.split()[0] == "infer"
    assert profile.trace.dependencies() == []


def test_a_sampled_librarys_total_is_an_estimate_with_its_error(xpuprof):
    env = opencl("null") | {"NULL_DRIVER_TIMES": "relu=100"}
    profile = xpuprof.run(
        build("opencl/named.c"), *["relu"] * 600, options=[*STACKS, "--sample=0.01"], env=env
    )

    [kernel], [row] = profile.report["kernels"], profile.report["libraries"]
    assert kernel["estimated"]
    assert (row["estimated"], row["launches"]) == (True, 600)
    assert (row["kernel_ns"], row["error_ns"]) == (kernel["total_ns"], kernel["error_ns"])
    assert "±" in xpuprof("report", profile.path, "--by", "library").stdout.split("Libraries")[1]


def test_a_trace_without_sites_says_how_to_get_them(xpuprof, launches):
    profile = xpuprof.run(launches, "1", options=["--runtime-calls"])

    assert (profile.report["libraries"], profile.report["sites"]) == ([], [])
    assert "xpuprof run --stacks" in xpuprof("report", profile.path, "--by", "site", status=1).stderr
    assert "No call of Unified Runtime was seen" in profile.stderr


@pytest.mark.large
def test_dpnp_on_opencl_is_seen_past_sycl_and_through_its_runtime(xpuprof):
    env = opencl("intel") | {"ONEAPI_DEVICE_SELECTOR": "opencl:*", "LD_LIBRARY_PATH": str(VENV / "lib")}
    program = [sys.executable, PROGRAMS / "clients/dpnp_arrays.py"]

    profile = xpuprof.run(*program, options=[*STACKS, "--runtime-calls"], env=env)

    profile.trace.assert_sound()
    assert len(profile.trace.kernels) == 7
    for kernel in profile.trace.kernels:
        call = profile.trace.call_of(kernel)
        of_thread = (s for s in profile.trace.runtime_calls if s.tid == call.tid)
        [around] = [s for s in of_thread if s.start <= call.start and call.end <= s.end]
        assert around.name.startswith("urEnqueueKernelLaunch")
        assert kernel.args["library"].startswith("_tensor")
