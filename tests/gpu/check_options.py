"""The options of `run`, and the annotations that choose what is captured."""

import re

import pytest
from gpu_profiler import last_json, line_row, notices, python

from harness.call_log import CallLog

MIX = {"reverse": 100, "inside": 7}
NOT_COVERED = re.compile(r"not cover CUDA")


def launch_calls(counts):
    return sum(count for name, count in counts.items() if "LaunchKernel" in name)


def test_nvtx_ranges_hold_the_kernels_that_were_launched_in_them(xpuprof, scenes):
    profile = xpuprof.run(scenes, "ranges")

    profile.assert_complete({"before": 5, "inside": 30, "after": 4})
    rows = {row["name"]: row for row in profile.report["ranges"]}
    figures = {name: (row["count"], row["commands"], row["self_commands"]) for name, row in rows.items()}
    assert figures == {"step": (10, 30, 10), "sweep": (10, 20, 20), "ending": (1, 4, 4)}
    assert rows["sweep"]["domain"] == "solver"
    assert rows["step"]["total_ns"] == sum(kernel.duration for kernel in profile.trace.named("inside"))


def test_a_pushed_or_a_started_range_can_be_the_capture_range(xpuprof, scenes):
    xpuprof.run(scenes, "ranges", options=["--capture-range", "sweep"]).assert_complete({"inside": 20})
    xpuprof.run(scenes, "ranges", options=["--capture-range", "ending"]).assert_complete({"after": 4})


def test_cuda_profiler_start_and_stop_bound_a_run_that_starts_paused(xpuprof, scenes):
    profile = xpuprof.run(scenes, "start-and-stop", options=["--start-paused"])

    assert last_json(profile.stdout) == {"count": 30_705}
    profile.assert_complete({"inside": 7})


def test_capture_that_starts_beside_a_blocked_call_counts_all_and_says_what_it_could_not_time(
    xpuprof, scenes
):
    profile = xpuprof.run(scenes, "start-while-blocked", options=["--start-paused"])

    assert profile.launches == {"before": 5, "inside": 7}
    assert profile.timed == {"before": 0, "inside": 7}
    assert any("another thread was blocked" in line for line in notices(profile))


def test_sample_counts_every_launch_and_estimates_their_time(xpuprof, scenes):
    profile = xpuprof.run_compact(scenes, "launches", 300_000, options=["--sample"])

    assert last_json(profile.stdout) == {"count": 300_000}
    [row] = profile.report["kernels"]
    assert (row["name"], row["count"], row["estimated"]) == ("before", 300_000, True)
    assert 0 < row["timed"] < 150_000
    assert row["min_ns"] <= row["total_ns"] / 300_000 <= row["max_ns"]
    assert profile.report["lost"]["untimed"] == 0


def test_sample_times_each_copy_of_the_hosts_and_estimates_the_other_transfers(xpuprof, scenes):
    def rows(report):
        return {row.get("direction", "fill"): row for row in report["copies"] + report["fills"]}

    steps = 2000
    whole = rows(xpuprof.run_compact(scenes, "transfers", steps).report)
    profile = xpuprof.run_compact(scenes, "transfers", steps, options=["--sample"])

    assert profile.launches == {"before": 40 * steps, "spin": 9 * steps, "after": steps}
    assert profile.report["lost"]["untimed"] == 0
    for name, row in rows(profile.report).items():
        print(name, *((each["timed"], each["total_ns"], each["error_ns"]) for each in (whole[name], row)))
        assert (row["count"], row["bytes"]) == (whole[name]["count"], whole[name]["bytes"])
        assert (row["timed"] == row["count"]) == ("host" in name)
        # Other tests share the device, and its time slices stretch some commands.
        assert row["p50_ns"] == pytest.approx(whole[name]["p50_ns"], rel=0.2, abs=2000)
    assert len(whole) == len(rows(profile.report)) == 4


def test_sample_switches_records_thousands_of_times_among_threads_and_miscounts_nothing(xpuprof, scenes):
    steps = 3000
    profile = xpuprof.run_compact(scenes, "crowd", steps, options=["--sample"])

    assert profile.launches == {"before": last_json(profile.stdout)["count"]} == {"before": 20 * steps}
    assert 0 < profile.timed["before"] < 20 * steps
    counts = profile.sums("copies", "direction", "count")
    assert counts == {"host_to_device": 2 * steps, "device_to_device": 20 * steps, "device_to_host": 1}
    assert profile.report["lost"]["untimed"] == 0


def test_migrations_are_captured_only_between_the_profilers_start_and_stop(xpuprof, scenes):
    profile = xpuprof.run(scenes, "managed-thrice", options=["--start-paused"])

    assert profile.timed == {"reverse": 1}
    moved = profile.sums("migrations", "direction", "bytes")
    if not any("managed" in line.lower() for line in notices(profile)) or moved:
        assert moved == pytest.approx({"host_to_device": 4 << 20, "device_to_host": 4 << 20}, rel=0.5)


def test_delay_and_duration_capture_the_launches_of_their_window(xpuprof, scenes):
    profile = xpuprof.run(scenes, "ticks", 12, options=["--delay", "7s", "--duration", "4s"])

    launches = last_json(profile.stdout)["launches"]
    run = profile.trace.of_phase("M")[0]["args"]["run"]
    opens, closes = (run["base_ns"] + run["time"] + at * 10**9 for at in (7, 11))
    slack = 200_000_000
    surely = sum(opens + slack < start and end < closes - slack for start, end in launches)
    perhaps = sum(opens - slack < end and start < closes + slack for start, end in launches)
    assert 0 < surely <= profile.launches["before"] <= perhaps < len(launches)
    assert profile.timed == profile.launches


def test_include_and_exclude_choose_kernels_even_in_graphs(xpuprof, scenes):
    xpuprof.run(scenes, "mix", options=["--exclude", "^reverse"]).assert_complete({"inside": 7})
    xpuprof.run(scenes, "graph", 5, options=["--include", "^after"]).assert_complete({"after": 5})


def test_host_only_counts_launches_and_times_none(xpuprof, scenes):
    profile = xpuprof.run(scenes, "mix", options=["--host-only"])

    assert profile.launches == MIX
    assert sum(profile.timed.values()) == 0
    assert launch_calls(profile.calls) == 107


def test_stacks_name_the_line_that_launched_through_a_static_runtime(xpuprof, scenes):
    profile = xpuprof.run(scenes, "mix", options=["--stacks"])

    profile.assert_complete(MIX)
    assert line_row(profile, "scenes.cu", "reverse<<<64")["launches"] == 100
    assert [(row["name"], row["launches"]) for row in profile.report["libraries"] if row["launches"]] == [
        ("scenes", 107)
    ]


def test_no_python_leaves_out_the_lines(xpuprof):
    profile = xpuprof.run(*python("cupy_solver.py", 3), options=["--no-python"])

    assert profile.timed["relax"] == 12
    assert profile.report["lines"] == []


def test_the_call_log_has_each_launch_and_its_arguments(xpuprof, shell, scenes):
    xpuprof.run(scenes, "mix", options=["--log-calls=calls.log"]).assert_complete(MIX)

    log = CallLog(shell.folder / "calls.log")
    assert launch_calls(log.counts) == 107
    assert any("MemAlloc" in call and str(8 << 20) in call and "SUCCESS" in call for call in log.calls)


def test_serialize_block_waits_for_each_launch(xpuprof, scenes):
    profile, result, alone = xpuprof.run_twice(scenes, "poll", options=["--serialize", "block"])

    assert (alone["finished"], result["finished"]) == (False, True)
    profile.assert_complete({"spin": 2})


def test_serialize_block_leaves_the_capture_of_a_graph_alone(xpuprof, scenes):
    profile = xpuprof.run(scenes, "graph", 5, options=["--serialize", "block"])

    profile.assert_complete({"spin": 45, "after": 5})


def test_api_chooses_whether_cuda_is_traced(xpuprof, scenes):
    without = xpuprof.run(scenes, "launches", 9, options=["--api", "opencl,level-zero"])
    assert last_json(without.stdout) == {"count": 9}
    assert without.launches == {}

    xpuprof.run(scenes, "launches", 9, options=["--api", "cuda"]).assert_complete({"before": 9})


def test_check_transfers_says_that_it_does_not_cover_cuda(xpuprof, scenes):
    profile = xpuprof.run(scenes, "mix", options=["--check-transfers"])

    profile.assert_complete(MIX)
    assert any(map(NOT_COVERED.search, notices(profile)))


def test_record_says_that_it_does_not_cover_cuda(xpuprof, scenes):
    result = xpuprof("record", "-o", "out.rec", "--", scenes, "launches", 9)

    assert last_json(result.stdout) == {"count": 9}
    assert NOT_COVERED.search(result.stderr), result.stderr
