"""When the profiler fails, the program runs on to its right result."""

import json
import os
import random
import re

import pytest

from harness.shell import finish, read_line

# A sweep passes over one in this many of the allocations that it has got to. A large number tries them all.
SPARSENESS = int(os.environ.get("XPUPROF_TEST_SWEEP", "3"))


def test_the_program_outlives_a_killed_cli(xpuprof, light_api):
    """The second phase is far more than a ring holds."""
    run = xpuprof.start(light_api.build("hazards/two_phases.c"), 10, 1_000_000)
    assert read_line(run) == "result 10"
    run.kill()
    assert finish(run, -9, stdin="\n").stdout == "result -999990\n"


def test_a_child_that_starts_after_the_cli_was_killed_runs(xpuprof, light_api):
    run = xpuprof.start("sh", "-c", 'echo ready; read -r line; "$0" 100000', light_api.build("launches.c"))
    assert read_line(run) == "ready"
    run.kill()
    result = finish(run, -9, stdin="\n")
    assert (result.stdout, result.stderr) == ("result 100000\n", "")


def test_a_full_disk_costs_only_the_end_of_the_timeline(xpuprof, shell, light_api):
    script = 'mkdir disk && mount -t tmpfs -o size=256k none disk && "$@" && cp disk/out.json .'
    run = [xpuprof.binary, "run", "-o", "disk/out.json", "--", light_api.build("launches.c"), 54_321]
    result = shell.run("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *run)

    assert result.stdout == "result 54321\n"
    assert "No space left on device" in result.stderr
    assert re.search(r"increment .*\b54,?321\b", result.stderr)
    assert 0 < xpuprof.report("out.json")["kernels"][0]["count"] < 54_321


def test_a_limit_on_file_size_does_not_kill_the_program(xpuprof, shell, light_api):
    result = shell.run(
        "prlimit", "--fsize=65536", xpuprof.binary, "run", "--", light_api.build("launches.c"), 5000
    )
    assert result.stdout == "result 5000\n"
    assert "File too large" in result.stderr or "file size" in result.stderr


def test_a_cut_off_trace_is_read_up_to_its_last_whole_event(xpuprof, light_api, tmp_path):
    whole = xpuprof.run(light_api.build("launches.c"), 100).path.read_bytes()
    kernels = list(re.finditer(rb'(?m)^(\{.*"cat": ?"kernel".*\}),?$', whole))
    assert [json.loads(line[1])["name"] for line in kernels] == ["increment"] * 100
    for size in random.Random(0).sample(range(kernels[0].end(), kernels[-1].end()), 10):
        (tmp_path / "cut.json").write_bytes(whole[:size])
        result = xpuprof("report", "cut.json", "--format", "json")
        assert json.loads(result.stdout)["kernels"][0]["count"] == sum(
            line.end(1) <= size for line in kernels
        )
        assert "cut off" in result.stderr
        assert "cut.json" in result.stderr


@pytest.mark.parametrize("call", [1, 5, 20, 500])
def test_a_panic_in_the_library_is_reported_and_harmless(xpuprof, api, call):
    profile = xpuprof.run(api.build("launches.c"), 1000, 3, status=3, env={"XPUPROF_TEST_PANIC": str(call)})
    assert profile.stdout == "result 1000\n"
    assert "library panicked" in profile.stderr
    assert "nothing lost" not in profile.stderr
    assert "RUST_BACKTRACE" not in profile.stderr
    assert profile.launches.get("increment", 0) <= call


@pytest.mark.parametrize("seed", range(12))
def test_a_program_that_scribbles_over_its_ring_cannot_crash_the_cli(xpuprof, light_api, seed):
    program = light_api.build("hazards/scribble.c")
    profile = xpuprof.run(program, seed, options=["--max-size", "2MB"])
    assert profile.stdout == "result 1000\nresult 102000\n"
    assert "panicked" not in profile.stderr
    assert profile.trace.document["traceEvents"]
    assert profile.report["schema"] == 1


def test_a_ring_that_is_zeroed_before_its_first_drain_is_still_read(xpuprof, light_api):
    program = light_api.build("hazards/scribble.c")
    profile = xpuprof.run(program, 0, options=["--max-size", "2MB"], env={"EARLY": "1"})
    assert profile.stdout == "result 1000\nresult 102000\n"
    # Each later launch is in the trace, or is counted as lost.
    assert sum(profile.launches.values()) + profile.report["lost"]["records"] >= 100_000


def test_a_program_that_has_used_up_its_memory_runs_on(xpuprof, light_api):
    # With one arena, what the program has freed is there for each of its threads.
    profile = xpuprof.run_unchanged(
        light_api.build("hazards/exhaust_memory.c"), env={"MALLOC_ARENA_MAX": "1"}
    )
    assert profile.stdout == "result 10\nresult 430\n"
    assert "ran out of memory" in profile.stderr
    assert "nothing lost" not in profile.stderr
    assert profile.timed["increment"] >= 10


@pytest.mark.parametrize(
    "options",
    [[], ["--stacks", "--check-transfers", "--log-calls=log", "--serialize=all"]],
    ids=["plain", "features"],
)
def test_any_allocation_of_ours_may_be_the_first_to_fail(xpuprof, light_api, options):
    """The variable also takes the reserve away, so each failure unwinds. The last run has memory enough."""
    program, allocations = light_api.build("hazards/threads.c"), 0
    while True:
        env = {"XPUPROF_TEST_ALLOCATIONS": str(allocations)}
        profile = xpuprof.run(program, 2, 2, 5, options=[*options, "-o", f"{allocations}.json"], env=env)
        assert profile.stdout == "result 20\n"
        if "ran out of memory" not in " ".join(profile.stderr.split()):
            break
        assert "nothing lost" not in profile.stderr
        allocations += 1 + allocations // SPARSENESS
    assert allocations > 10
    assert xpuprof.report(profile.path.with_name(f"{allocations}.json"))["kernels"][0]["timed"] == 20
