"""Scenes that no stream from a real GPU has, which programs/cuda/script.c acts out."""

import pytest

# More than the CLI keeps open.
MANY = (1 << 18) + 1000
# The timeline of so many would only make the test slow.
BRIEF = ["--keep-last", "1ms"]


def test_a_kernel_that_outlasts_many_others_is_timed_with_them(script):
    lines = ["create 1", "launch long 1 -1", "20000 launch short 0 10", "flushes 8", "release", "sync"]

    script(*lines, options=BRIEF).assert_complete({"long": 1, "short": 20_000})


@pytest.mark.parametrize("options", [[], ["--sample=0.1"]], ids=["all timed", "sampled"])
def test_a_kernel_that_outlasts_very_many_others_costs_no_time_but_its_own(script, options):
    lines = ["create 1", "launch long 1 -1", f"{MANY} launch short 0 10", "flushes 2", "release", "sync"]
    profile = script(*lines, options=[*options, *BRIEF])

    assert profile.launches == {"long": 1, "short": MANY}
    assert profile.report["lost"]["untimed"] == 1 - profile.timed["long"]
    assert ("without its time" in " ".join(profile.report["warnings"])) == (profile.timed["long"] == 0)


def test_graphs_that_are_queued_behind_a_long_kernel_keep_their_times_though_another_stream_is_idle(script):
    lines = ["create 1", "launch long 0 800000000", "flushes 4", "graph 200000 0", "fill 1", "sync"]

    script(*lines, options=BRIEF).assert_complete({"long": 1, "node": 200_000})


def test_a_launch_whose_record_comes_long_before_its_call_returns_is_counted_once(script):
    profile = script("launch scale 0 10", "linger 10; launch scale 0 10", "launch scale 0 10; sync")

    profile.assert_complete({"scale": 3})
    assert profile.report["warnings"] == []


@pytest.mark.parametrize(
    ("options", "words", "partly_traced"),
    [([], "they have no lines", 0), (["--sample"], "--sample cannot count", 1)],
    ids=["all timed", "sampled"],
)
def test_kernels_whose_calls_were_not_seen_have_a_notice(script, options, words, partly_traced):
    profile = script("launch scale 0 10", "3 unfollowed hidden", "sync", options=options)

    assert profile.launches == {"scale": 1, "hidden": 3}
    [notice] = profile.report["warnings"]
    assert "submitted 3 CUDA commands by calls that xpuprof did not see" in notice
    assert words in notice
    assert profile.report["lost"]["processes"] == partly_traced


def test_sampling_switches_no_record_while_another_thread_is_in_a_call(script):
    """The stand-in aborts if it does, and the script hangs if it waits for that call."""
    loop = "1500 " + "; ".join(["upload 100", *["launch scale 0 10000"] * 20, "sync 0"])
    profile = script(
        "create 1", loop, "block 1", loop, "release; join", loop, options=["--sample=0.1", *BRIEF]
    )

    assert profile.launches == {"scale": 90_000}
    assert profile.report["lost"]["untimed"] == 0


def test_capture_that_begins_while_another_thread_is_in_a_call_says_why_some_times_are_missing(script):
    lines = ["create 1; block 1; start", "3 launch early 0 10", "release; join", "3 launch late 0 10; sync"]
    profile = script(*lines, options=["--start-paused"])

    assert (profile.launches, profile.timed) == ({"early": 3, "late": 3}, {"early": 0, "late": 3})
    assert "another thread was blocked" in " ".join(profile.report["warnings"])


def test_very_many_kernels_that_are_held_up_together_are_each_counted_once(script):
    profile = script("launch long 0 -1", f"{MANY} launch short 0 0", "release", "sync", options=BRIEF)

    assert profile.launches == {"long": 1, "short": MANY}


def test_very_many_nodes_of_graphs_beside_a_long_kernel_are_each_counted_once(script):
    lines = ["create 1", "launch long 1 -1", "1100 graph 1000 10", "flushes 2", "release", "sync"]
    profile = script(*lines, options=BRIEF)

    assert profile.launches == {"long": 1, "node": 1_100_000}
    assert profile.timed["node"] == 1_100_000


def test_a_sampled_graph_that_runs_fewer_kernels_than_it_did_has_none_made_up(script):
    """Once a timed launch has shown that, each that is skipped counts as one graph."""
    profile = script("400 graph 30 20000; sync", "3000 graph 20 20000; sync", options=["--sample=1"])

    calls = profile.trace.named("cuGraphLaunch")
    first_timed = next(kernel for kernel in profile.trace.kernels if kernel.start > calls[400].start)
    # Launches that were skipped before the change was seen still have the old nodes.
    before = calls.index(profile.trace.call_of(first_timed))
    most = 30 * before + 20 * (3400 - before - profile.launches["CUDA graph"])
    # A window may open or close in the middle of a launch.
    assert most - 400 < profile.launches["node"] <= most
    [fills] = profile.report["fills"]
    assert 3400 - profile.launches["CUDA graph"] <= fills["count"] <= 3400


def test_sampling_counts_all_that_a_conditional_graph_runs(script):
    others = "; ".join(["launch scale 0 1000"] * 20)
    lines = [
        "condition; instantiate 0",
        f"1000 graph 30 20000; {others}; sync",
        f"1000 graph 20 20000; {others}; sync",
    ]
    profile = script(*lines, options=["--sample=1", *BRIEF])

    assert profile.launches == {"node": 50_000, "scale": 40_000}
    assert profile.timed["node"] == 50_000
    assert profile.timed["scale"] < 40_000
    assert "times all its graphs" in " ".join(profile.report["warnings"])
    assert profile.report["lost"]["processes"] == 0


def test_a_loop_in_a_graph_that_was_made_before_capture_began_has_all_its_turns(script):
    profile = script(
        "condition; instantiate 0; fill 0; start", "3 graph 5 1000; sync", options=["--start-paused"]
    )

    profile.assert_complete({"node": 15})
    [notice] = profile.report["warnings"]
    assert "has 15 commands with no line" in notice


@pytest.mark.parametrize(("flags", "partly_traced"), [(1, 0), (4, 1)], ids=["by the host", "by kernels"])
def test_a_graph_that_kernels_can_launch_is_not_claimed_to_be_traced(script, flags, partly_traced):
    report = script(f"instantiate {flags}", "graph 5 1000; sync").report

    assert report["lost"]["processes"] == len(report["warnings"]) == partly_traced


def test_sampling_leaves_all_records_off_for_most_commands_and_still_times_each_upload(script):
    """The real CUPTI makes each launch dearer while any kind of record is on."""
    step = "; ".join(["upload 3000", *["launch scale 0 1000; copy 1000; fill 0"] * 20, "sync"])
    profile = script(f"6000 {step}", "tell", options=["--sample=0.1", *BRIEF])

    assert int(profile.stdout) < 6000 * 61 * 0.7
    copies = {row["direction"]: row for row in profile.report["copies"]}
    upload, within, [fill] = copies["host_to_device"], copies["device_to_device"], profile.report["fills"]
    assert (upload["count"], upload["timed"], upload["estimated"]) == (6000, 6000, False)
    for row, each_ns in [(within, 1000), (fill, 100)]:
        assert row["timed"] < row["count"] == 120_000
        assert (row["estimated"], row["total_ns"]) == (True, pytest.approx(120_000 * each_ns, rel=0.01))
    [device] = profile.report["devices"]
    assert device["kernel_ns"] == profile.report["kernels"][0]["total_ns"]
    assert device["copy_ns"] == pytest.approx(upload["total_ns"] + within["total_ns"], abs=1)
    assert device["other_ns"] == fill["total_ns"]
    assert profile.report["lost"]["untimed"] == 0


def test_a_graph_that_sampling_skips_spoils_no_time_of_its_last_launch(script):
    profile = script("4000 graph 30 2000; sync", options=["--sample=25", *BRIEF])

    assert profile.timed["node"] < profile.launches["node"] == 120_000
    assert profile.report["lost"]["untimed"] == 0


def test_an_upload_that_is_the_first_call_after_a_timed_slice_is_timed(script):
    profile = script("5000 upload 3000; launch scale 0 1000; sync", options=["--sample=0.1", *BRIEF])

    assert profile.timed["scale"] < 5000
    assert [(row["count"], row["timed"]) for row in profile.report["copies"]] == [(5000, 5000)]


def test_a_rare_large_copy_is_estimated_from_one_of_its_own_size(xpuprof, script):
    small = "100000 launch scale 0 1000; copy 1000"
    profile = script(small, "copy 50000000", small, "copy 50000000", "sync", options=["--sample=0.1", *BRIEF])

    [row] = profile.report["copies"]
    assert row["timed"] < row["count"] == 200_002
    assert row["total_ns"] == pytest.approx(300e6, rel=0.01)
    sizes = {row["max_bytes"]: row["total_ns"] for row in profile.report["copy_sizes"]}
    assert sizes == pytest.approx({1000: 200e6, 50_000_000: 100e6}, rel=0.01)


def test_migrations_and_faults_are_captured_by_when_they_happened(script):
    lines = ["manage", "migrate 1", "start", "migrate 2", "flushes 2", "migrate 4", "stop", "migrate 8"]
    profile = script(*lines, options=["--start-paused"])

    assert profile.sums("migrations", "direction", "bytes") == {"host_to_device": 6}
    assert "had 6 page faults on the device, and 2 on the host" in " ".join(profile.report["warnings"])


@pytest.mark.parametrize(
    "lines",
    [
        ["create 1; create 2; fill 1; fill 2", "device 0", "launch long 1 -1", "sync"],
        ["create 1; create 2", "device 0", "launch long 1 -1", "fill 2; sync 2; sync"],
        ["adopt 1; adopt 2", "device 0", "launch long 1 -1", "fill 2; sync 2; sync"],
    ],
    ids=["used before", "first used so", "of unknown origin"],
)
def test_work_for_another_devices_stream_is_not_bounded_by_waits_for_other_work(script, lines):
    profile = script("device 1", *lines, "flushes 2; release; sync 1", env={"STAND_IN_DEVICES": "2"})

    profile.assert_complete({"long": 1})
    [kernel] = profile.trace.kernels
    assert kernel.end > profile.trace.named("cuCtxSynchronize")[0].end


def test_a_stream_is_its_own_devices_whichever_is_current(script):
    lines = ["device 1; create 1; launch own 0 10", "device 0; launch other 1 10; launch here 0 10"]
    report = script(*lines, options=["--host-only"], env={"STAND_IN_DEVICES": "2"}).report

    devices = {row["name"]: row["device"] for row in report["kernels"]}
    assert devices["own"] == devices["other"] != devices["here"]


@pytest.mark.parametrize("place", ["record", "callback", "enable"])
def test_a_signal_handler_may_exit_while_its_thread_holds_a_lock(script, place):
    lines = ["3 launch scale 0 1000", "sync; stop; flushes 5; launch paused 0 10; start", f"signal {place}"]

    assert script(*lines, "launch scale 0 1000", status=3).launches == {"scale": 3}


def test_a_signal_handler_that_exits_in_a_wait_loses_no_time(script):
    script("3 launch scale 0 1000", "signal wait", "sync", status=3).assert_complete({"scale": 3})
