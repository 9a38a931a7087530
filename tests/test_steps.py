"""Steps, windows and the gates of `diff`, on real runs. Each program tells when its steps ended."""

import csv
import http.client
import json
import re
import sqlite3
import statistics
import sys
from contextlib import closing
from itertools import pairwise

import pytest

from harness import foreign
from harness.compiler import build_on_opencl
from harness.places import PROGRAMS
from harness.runtimes import opencl
from harness.shell import DEADLINE_S, read_line

LOOP = "steps/loop.c"


def assert_steps_are_its_own(profile):
    """Within one step, and 3% at the median. On a busy machine the middle half of the times is as good."""
    ends, steps = [int(line) for line in profile.stdout.split()], profile.report["steps"]
    walls = [end - start for start, end in pairwise(ends[max(steps["warmup"] - 1, 0) :])]
    low, _, high = statistics.quantiles(walls, n=4)
    assert (steps["source"], steps["count"]) == ("detected", pytest.approx(len(ends), abs=1))
    assert 0.97 * low <= steps["p50_ns"] <= 1.03 * high
    assert re.search(rf"^steps +{steps['count']} · p50 ", profile.stderr, flags=re.MULTILINE)
    return steps


def test_a_loop_has_its_steps_on_each_api(xpuprof, light_api):
    steps = assert_steps_are_its_own(xpuprof.run(light_api.build(LOOP), 40, 5000))
    assert sum(steps["mean"].values()) == steps["mean_ns"]
    assert steps["mean"]["idle_ns"] >= 4_900_000


def test_a_sampled_run_has_estimates_and_an_untimed_one_has_no_parts(xpuprof, shell):
    shell.env |= opencl("null") | {"NULL_DRIVER_TIMES": "increment=1,decrement=1"}
    sampled = assert_steps_are_its_own(
        xpuprof.run(build_on_opencl(LOOP), 100, 2000, options=["--sample=0.01"])
    )
    assert sampled["estimated"]
    untimed = assert_steps_are_its_own(xpuprof.run(build_on_opencl(LOOP), 40, 5000, options=["--host-only"]))
    assert set(untimed["mean"].values()) == {None}


def test_a_solver_has_a_step_for_each_iteration(xpuprof):
    assert_steps_are_its_own(xpuprof.run(sys.executable, PROGRAMS / "steps/solver.py"))


@pytest.mark.large
@pytest.mark.parametrize("mode", ["train", "generate"])
def test_a_transformer_has_a_step_for_each_batch_or_token(xpuprof, mode):
    assert_steps_are_its_own(
        xpuprof.run(sys.executable, PROGRAMS / "steps/models.py", mode, env={"DEV": "CL"})
    )


@pytest.mark.large
def test_one_pass_through_its_layers_has_none(xpuprof):
    profile = xpuprof.run(sys.executable, PROGRAMS / "steps/models.py", "once", env={"DEV": "CL"})
    assert max(profile.launches.values()) >= 12
    assert profile.report["steps"] is None
    assert not re.search("^steps", profile.stderr, flags=re.MULTILINE)
    assert "No steps" in xpuprof("report", "out.json", "--by", "step").stdout


def test_the_waited_share_of_a_captured_window_is_of_that_window(xpuprof):
    # The program waits for half of the window, which is a sixth of the run.
    env = opencl("null") | {"NULL_DRIVER_DELAYS": "wait=5000"}
    options = ["--delay", "500ms", "--duration", "1s"]
    profile = xpuprof.run(build_on_opencl(LOOP), 300, 5000, options=options, env=env)
    [run], [device] = profile.report["runs"], profile.report["devices"]
    assert run["captured_from_ns"] > 0
    assert run["captured_ns"] < run["wall_ns"] - 1_000_000_000
    shown = re.search(r"waited [^,]*, <?(\d+)%", profile.stderr)
    assert int(shown[1]) == pytest.approx(100 * run["waited_ns"] / run["captured_ns"], abs=1)
    assert device["busy_ns"] <= run["captured_ns"]


def write_loop(xpuprof, file, kernel_us=1000, host_us=1000, startup_us=0, steps=40, jitter_us=20):
    """A trace of torch.profiler's, in which the host works, launches a kernel and waits."""
    events, now = [foreign.call("cudaMalloc", 0, 10)], 10 + startup_us
    for step in range(1, steps + 1):
        begin, now = now, now + host_us + step * 7 % 11 * jitter_us // 10
        events += [
            foreign.call("cudaLaunchKernel", now, 5, step),
            foreign.kernel("gemm", now + 10, kernel_us, step),
            foreign.call("cudaDeviceSynchronize", now + 6, kernel_us + 10),
            foreign.annotation(f"phase {step}", begin, now + kernel_us + 20 - begin),
        ]
        now += kernel_us + 20
    (xpuprof.shell.folder / file).write_text(json.dumps(foreign.torch(events)))


def test_a_page_and_a_database_take_the_steps_that_are_chosen(xpuprof):
    write_loop(xpuprof, "a.json")
    folder = xpuprof.shell.folder
    trace = json.loads((folder / "a.json").read_text())
    trace["traceEvents"] += [foreign.annotation("epoch", 20_000 * at, 19_000) for at in range(3)]
    (folder / "a.json").write_text(json.dumps(trace))

    xpuprof("export", "a.json", "--step", "epoch", "-o", "a.sqlite", "-o", "chosen.html")
    xpuprof("export", "a.json", "-o", "found.html", "-o", "again.html")
    assert xpuprof.report("a.json", "--step", "epoch")["steps"]["count"] == 3
    with closing(sqlite3.connect(folder / "a.sqlite")) as database:
        assert database.execute("SELECT number FROM steps").fetchall() == [(0,), (1,), (2,)]
    chosen, found, again = ((folder / f"{name}.html").read_bytes() for name in ["chosen", "found", "again"])
    assert chosen != found == again
    view = xpuprof.shell.start(
        xpuprof.binary, "view", "a.json", "--step", "epoch", "--html", "--port", 0, "--no-browser"
    )
    offer = re.search(r"http://127.0.0.1:(\d+)(/\S+)", read_line(view))
    with closing(http.client.HTTPConnection("127.0.0.1", int(offer[1]), timeout=DEADLINE_S)) as connection:
        connection.request("GET", offer[2])
        assert connection.getresponse().read() == chosen
    for command in (["export", "-o", "b.html"], ["view", "--port", 0, "--no-browser"]):
        refusal = xpuprof(*command, "a.json", "--step", "none", status=1).stderr
        assert 'a.json has no whole range named "none"' in refusal
    assert "--step needs" in xpuprof("export", "a.json", "--step", "epoch", "-o", "b.json", status=1).stderr
    assert not list(folder.glob("b.*"))


def test_a_window_of_a_trace_is_what_export_cuts_out(xpuprof):
    write_loop(xpuprof, "a.json", startup_us=500_000, kernel_us=9000, jitter_us=0)
    window = ["--from", "600ms", "--to", "800ms"]
    xpuprof("export", "a.json", *window, "-o", "cut.json")
    report = xpuprof.report("a.json", *window)
    assert report == xpuprof.report("cut.json")
    assert (report["steps"]["count"], report["steps"]["p50_ns"]) == (19, 10_020_000)
    assert [finding["rule"] for finding in report["findings"]] != []
    assert re.search(r"busy [^,]*, 90%", xpuprof("report", "a.json", *window).stdout)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--from", "2s", "--to", "1s"], 2, "--to must be later than --from"),
        (["--from", "1h"], 1, "a.json has a timeline that ends after"),
        (["--step", "absent"], 1, 'a.json has no whole range named "absent"'),
    ],
)
def test_a_choice_of_nothing_is_refused(xpuprof, words, status, message):
    write_loop(xpuprof, "a.json")
    assert message in xpuprof("report", "a.json", *words, status=status).stderr


@pytest.mark.parametrize(
    ("change", "failing"),
    [
        ({"jitter_us": 30}, []),
        ({"host_us": 33_000}, ["step", "wall"]),
        ({"kernel_us": 1400}, ["device", "step", "wall"]),
        ({"startup_us": 100_000}, ["wall"]),
        ({"steps": 80}, ["device", "wall"]),
        ({"host_us": 500}, []),
    ],
)
def test_each_gate_fails_on_what_it_watches(xpuprof, change, failing):
    write_loop(xpuprof, "a.json")
    write_loop(xpuprof, "b.json", **change)
    for gate in ("device", "step", "wall"):
        xpuprof("diff", "a.json", "b.json", "--fail-above", "5", "--gate", gate, status=3 * (gate in failing))
    default = xpuprof("diff", "a.json", "b.json", "--fail-above", "5", status=3 * ("device" in failing))
    is_missed = bool(failing) and "device" not in failing
    assert bool(re.search(r"became slower, .* while device time did not", default.stdout)) == is_missed


def test_steps_that_scatter_must_move_by_more(xpuprof):
    write_loop(xpuprof, "a.json", jitter_us=3000)
    write_loop(xpuprof, "b.json", jitter_us=3000, host_us=1300)
    result = xpuprof("diff", "a.json", "b.json", "--fail-above", "5", "--gate", "step", "--format", "csv")
    [step] = [row for row in csv.DictReader(result.stdout.splitlines()) if row["kind"] == "step"]
    assert (float(step["change_percent"]) > 5, step["verdict"]) == (True, "noise")


def test_the_gate_of_steps_is_never_passed_for_want_of_them(xpuprof):
    write_loop(xpuprof, "a.json")
    write_loop(xpuprof, "b.json", steps=1)
    result = xpuprof("diff", "a.json", "b.json", "--fail-above", "5", "--gate", "step", status=1)
    assert "b.json has no steps" in result.stderr


@pytest.mark.parametrize(("reads", "verdict"), [(1, "faster"), (50, "noise")])
def test_a_short_kernel_in_other_company_must_move_by_more(xpuprof, reads, verdict):
    for file, microseconds, copies in [("a.json", 8, reads), ("b.json", 7, 1)]:
        events = [foreign.kernel("k", 1000 * step, microseconds) for step in range(100)]
        events += [
            foreign.copy("DtoH", 1000 * s + 20 + 5 * n, 1, 0) for s in range(100) for n in range(copies)
        ]
        (xpuprof.shell.folder / file).write_text(json.dumps(foreign.torch(events)))
    [row] = json.loads(xpuprof("diff", "a.json", "b.json", "--format", "json").stdout)["kernels"]
    assert row["verdict"] == verdict


def test_diff_names_the_line_that_became_slower_though_an_edit_moved_it(xpuprof, shell):
    program = """import time, numpy, pyopencl, pyopencl.array
queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
values = pyopencl.array.to_device(queue, numpy.ones(16, numpy.float32))
(values + values).get()
def load():
    time.sleep(SECONDS)
for _ in range(20):
    load()
    (values + values).get()
"""
    for file, text in [("a.json", program.replace("SECONDS", "0.01")), ("b.json", "\n" + program)]:
        (shell.folder / "loop.py").write_text(text.replace("SECONDS", "0.06"))
        xpuprof("run", "-o", file, "--", sys.executable, "loop.py")
    result = json.loads(xpuprof("diff", "a.json", "b.json", "--format", "json").stdout)
    [row] = [row for row in result["lines"] if row["name"] == "loop.py:7 load"]
    assert (row["verdict"], result["step"]["verdict"]) == ("slower", "slower")


def test_numbered_ranges_are_one_row_and_self_orders_by_own_time(xpuprof):
    events = [foreign.annotation("conv1", 5000, 10)]
    for step in range(3):
        at, link = 1000 * step, 2 * step + 1
        events += [foreign.annotation(f"outer #{step}", at, 900), foreign.annotation("inner", at + 100, 100)]
        events += [foreign.call("cudaLaunchKernel", at + 10, 5, link), foreign.kernel("a", at + 20, 10, link)]
        events += [foreign.call("cudaLaunchKernel", at + 110, 5, link + 1)]
        events += [foreign.kernel("b", at + 120, 50, link + 1)]
    orders = [foreign.report_of(xpuprof, foreign.torch(events), "--sort", by) for by in ("total", "self")]
    assert [[(row["name"], row["count"]) for row in report["ranges"]] for report in orders] == [
        [("outer", 3), ("inner", 3), ("conv1", 1)],
        [("inner", 3), ("outer", 3), ("conv1", 1)],
    ]


def test_copies_are_listed_by_size(xpuprof):
    sizes = [4] * 5 + [600, 1024] + [1025]
    events = [foreign.copy("DtoH", 100 * at, 10, 0, size) for at, size in enumerate(sizes)]
    report = foreign.report_of(xpuprof, foreign.torch(events))
    assert foreign.rows(report, "copy_sizes", "min_bytes", "max_bytes", "count", "bytes", "total_ns") == [
        (4, 4, 5, 20, 50_000),
        (600, 1024, 2, 1624, 20_000),
        (1025, 1025, 1, 1025, 10_000),
    ]
    assert "600 B to 1.02 kB" in xpuprof("report", "theirs.json", "--by", "size").stdout
    listed = csv.DictReader(
        xpuprof("report", "theirs.json", "--by", "size", "--format", "csv").stdout.splitlines()
    )
    assert [row["count"] for row in listed] == ["5", "2", "1"]
