"""An nvcc program with a static runtime: every kind of work, every format, and a sudden end."""

import re
import signal
from collections import Counter

import pytest
from gpu_profiler import assert_nothing_lost, last_json, notices

MIX = {"reverse": 100, "inside": 7}
BYTES = 64 * 256 * 4


def test_kernels_have_their_shapes_and_resources(xpuprof, scenes):
    profile, result, alone = xpuprof.run_twice(scenes, "mix")

    assert result == alone
    profile.assert_complete(MIX)
    assert_nothing_lost(profile)
    [row] = xpuprof.report(profile.path, "--by", "shape", "--filter", "^reverse$")["kernels"]
    assert row["shape"] == {"global": [64 * 256, 1, 1], "local": [256, 1, 1]}
    assert row["local_bytes"] == 1024
    # The hardware gives a thread at least 16 registers.
    assert row["registers"] in (result["registers"], max(16, result["registers"]))


def test_copies_fills_and_memory_are_described(xpuprof, scenes):
    profile = xpuprof.run(scenes, "mix")

    copies = [work.args for work in profile.trace.work if work.category == "gpu_memcpy"]
    assert [(copy["direction"], copy["bytes"], copy.get("host memory")) for copy in copies] == [
        ("host_to_device", BYTES, "pageable"),
        ("device_to_device", BYTES, None),
        ("device_to_host", BYTES, "pinned"),
    ]
    assert [(row["count"], row["bytes"]) for row in profile.report["fills"]] == [(2, 2 * BYTES + 8)]
    [device] = profile.report["devices"]
    assert device["peak_memory_bytes"] == (12 << 20) + 8
    assert "NVIDIA" in device["name"] or "Tesla" in device["name"]
    assert device["memory_bytes"] > 2**30


def test_work_lies_on_its_stream_between_its_call_and_its_sync(xpuprof, scenes):
    trace = xpuprof.run(scenes, "mix").trace

    trace.assert_sound()
    assert sorted(Counter(kernel.args["stream"] for kernel in trace.kernels).values()) == [7, 100]
    first, second = (call for call in trace.calls if "StreamSynchronize" in call.name)
    assert (first.category, second.category) == ("xpu_sync", "xpu_sync")
    assert trace.named("reverse")[-1].end <= first.end
    assert trace.named("inside")[-1].end <= second.end


def test_each_kernel_of_a_graph_is_timed(xpuprof, scenes):
    profile = xpuprof.run(scenes, "graph", 50)

    assert last_json(profile.stdout) == {"count": 50 * 10_009}
    profile.assert_complete({"spin": 450, "after": 50})
    profile.trace.assert_sound()
    assert all("GraphLaunch" in profile.trace.call_of(kernel).name for kernel in profile.trace.kernels)
    assert 18_000 < min(kernel.duration for kernel in profile.trace.named("spin")) < 200_000


def test_several_threads_launch_at_once(xpuprof, scenes):
    profile = xpuprof.run(scenes, "threads", 2000)

    assert last_json(profile.stdout) == {"count": 8000}
    profile.assert_complete({"before": 8000})
    threads = Counter(profile.trace.call_of(kernel).tid for kernel in profile.trace.kernels)
    assert list(threads.values()) == [2000] * 4


def test_several_processes_share_a_device(xpuprof, scenes):
    profile = xpuprof.run("sh", "-c", '"$0" launches 300 & "$0" launches 400; wait', scenes)

    profile.assert_complete({"before": 700})
    assert (len(profile.report["processes"]), len(profile.report["devices"])) == (2, 1)


def test_every_format_holds_the_run(xpuprof, shell, scenes):
    traces = ["out.json.gz", "out.pftrace", "out.xpuprof"]
    profile = xpuprof.run(
        scenes, "mix", options=[f"--output={name}" for name in ["out.json", "out.folded", *traces]]
    )

    profile.assert_complete(MIX)
    for name in traces:
        assert xpuprof.report(name) == profile.report, name
    stacks = (shell.folder / "out.folded").read_text()
    assert re.search(r"reverse \d+$", stacks, re.MULTILINE)
    for summary in ("table", "csv", "markdown"):
        assert "reverse" in xpuprof("report", "out.json", "--format", summary).stdout


def test_after_sigkill_every_launch_is_counted_and_only_the_last_lack_times(xpuprof, scenes):
    profile = xpuprof.run(scenes, "killed", status=128 + signal.SIGKILL)

    assert sum(profile.launches.values()) == 20_500
    assert sum(profile.timed.values()) >= 20_000
    assert profile.report["lost"]["records"] == 0
    assert not profile.report["runs"][0]["cut_off"]
    profile.trace.assert_sound()


def test_long_kernels_that_ended_before_sigkill_have_their_times(xpuprof, scenes):
    profile = xpuprof.run(scenes, "killed-while-busy", status=128 + signal.SIGKILL)

    assert 17 <= profile.timed["spin"] < profile.launches["spin"] == 20


@pytest.mark.parametrize("options", [[], ["--sample"]], ids=["all timed", "sampled"])
def test_a_kernel_that_outlasts_very_many_others_costs_no_time_but_its_own(xpuprof, scenes, options):
    profile = xpuprof.run_compact(scenes, "outlasted", 300_000, options=options)

    assert last_json(profile.stdout) == {"count": 300_000}
    assert profile.launches == {"hold": 1, "before": 300_000}
    assert profile.report["lost"]["untimed"] == 1 - profile.timed["hold"]


def test_a_signal_handler_that_exits_in_a_wait_loses_no_time(xpuprof, scenes):
    profile = xpuprof.run(scenes, "interrupted", status=3)

    assert profile.launches == {"before": 3, "spin": 1}
    assert profile.timed["before"] == 3


def test_managed_memory_has_its_migrations_unless_the_device_withholds_them(xpuprof, scenes):
    profile = xpuprof.run(scenes, "managed")

    assert last_json(profile.stdout) == {"sum": 2 << 20}
    assert profile.timed == {"reverse": 1}
    moved = profile.sums("migrations", "direction", "bytes")
    if not any("managed" in line.lower() for line in notices(profile)) or moved:
        assert moved == pytest.approx({"host_to_device": 4 << 20, "device_to_host": 4 << 20}, rel=0.5)
