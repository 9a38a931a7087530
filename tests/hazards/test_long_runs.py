"""A long run stays exact, and leaves nothing piling up in the driver. tests/bench measures its memory."""

import json

import pytest

from harness.compiler import build, build_on_opencl
from harness.perfetto_importer import assert_imports_whole
from harness.runtimes import opencl

SMALL_FILE = ["--max-size", "1MB"]


@pytest.mark.parametrize("waiting", ["sync", "poll", "never"])
def test_every_launch_is_timed_however_the_program_waits(xpuprof, api, waiting):
    profile = xpuprof.run(api.build("hazards/long_run.c"), waiting, 20_000, options=SMALL_FILE)
    assert profile.stdout == "result 20000\n"
    profile.assert_complete({"increment": 20_000})


@pytest.mark.parametrize("waiting", ["sync", "poll", "never"])
def test_opencl_events_are_given_back_as_the_run_goes_on(xpuprof, waiting):
    env = opencl("null") | {"NULL_DRIVER_STATS": "1"}
    profile = xpuprof.run(
        build_on_opencl("hazards/long_run.c"), waiting, 500_000, options=SMALL_FILE, env=env
    )
    profile.assert_complete({"increment": 500_000})
    driver = json.loads(profile.stdout.splitlines()[-1])
    assert driver["live_events"] == 0
    assert driver["most_live_events"] < 10_000


def test_polls_are_counted_but_stay_off_the_timeline(xpuprof):
    profile = xpuprof.run(build_on_opencl("hazards/long_run.c"), "poll", 1000)
    assert profile.calls["clGetEventInfo"] >= 10
    assert profile.trace.named("clGetEventInfo") == []


def test_a_capped_timeline_says_so_and_its_summary_covers_the_whole_run(xpuprof, light_api):
    profile = xpuprof.run(light_api.build("hazards/long_run.c"), "sync", 100_000, options=SMALL_FILE)
    assert 900_000 < profile.path.stat().st_size < 1_100_000
    assert "--max-size" in profile.stderr
    assert 0 < len(profile.trace.kernels) < 100_000
    profile.assert_complete({"increment": 100_000})
    assert (profile.calls[light_api.launch_call], profile.calls[light_api.sync_call]) == (100_000, 1000)
    assert xpuprof("report", "out.json").stdout in profile.stderr
    assert_imports_whole(profile.trace)


def test_device_totals_stay_exact_past_the_cap(xpuprof):
    profile = xpuprof.run(build("opencl/timestamps.c"), options=["--max-size", "64kB"])
    own = {name: kernel["total_ns"] for name, kernel in json.loads(profile.stdout)["kernels"].items()}
    assert len(profile.trace.kernels) < 300
    assert profile.sums("kernels", "name", "total_ns") == pytest.approx(own, rel=0.001)
