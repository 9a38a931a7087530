"""Children and threads are followed into one trace. Nothing is lost or counted twice."""

import shlex
import sys

import pytest

from harness.compiler import SHARED, build, build_on_opencl
from harness.perfetto_importer import assert_imports_whole
from harness.places import PROGRAMS
from harness.runtimes import opencl
from harness.shell import DEADLINE_S

WAYS_TO_START = [
    *["execve", "execv", "execvp", "execvpe", "execl", "execlp", "execle", "fexecve", "execveat"],
    *["posix_spawn", "posix_spawnp", "vfork", "system", "popen"],
]


def pids(profile):
    return {process["pid"] for process in profile.report["processes"]}


def test_children_share_one_trace_and_one_device(xpuprof, api):
    profile = xpuprof.run("sh", "-c", '"$0" 3; "$0" 4 & "$0" 5; wait', api.build("launches.c"))
    profile.assert_complete({"increment": 12})
    assert (len(pids(profile)), len(profile.report["devices"])) == (3, 1)
    profile.trace.assert_sound()
    assert_imports_whole(profile.trace)


def test_fork_without_exec_records_nothing_twice(xpuprof, light_api):
    profile = xpuprof.run_unchanged(light_api.build("hazards/fork.c"))
    inherited = {"increment": 35, "decrement": 3}
    profile.assert_complete(inherited if light_api.inherits_queues else {"increment": 35})
    assert profile.calls[light_api.launch_call] == 38
    assert len(pids(profile)) == 2
    profile.trace.assert_sound()


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing_workers_are_followed(xpuprof, method):
    profile = xpuprof.run(sys.executable, PROGRAMS / "hazards/pool.py", method)
    assert profile.stdout == "result 100\n"
    profile.assert_complete({"increment": 100})
    assert len(pids(profile)) == 4


@pytest.mark.parametrize("how", WAYS_TO_START)
def test_a_child_with_an_empty_environment_is_followed(xpuprof, light_api, how):
    driver = [f"{name}={value}" for name, value in light_api.env().items()]
    script = shlex.join(["/usr/bin/env", *driver, str(light_api.build("launches.c")), "7"])
    profile = xpuprof.run(light_api.build("hazards/bare_child.c"), how, script)
    assert profile.stdout == "result 10\nresult 7\n"
    profile.assert_complete({"increment": 17})


def test_a_program_may_close_every_descriptor(xpuprof, light_api):
    profile = xpuprof.run_unchanged(light_api.build("hazards/close_descriptors.c"))
    profile.assert_complete({"increment": 2000})


def test_a_thousand_short_lived_threads(xpuprof, light_api):
    profile = xpuprof.run(light_api.build("hazards/threads.c"), 100, 10, 3)
    assert profile.stdout == "result 3000\n"
    profile.assert_complete({"increment": 3000})
    assert len({call.tid for call in profile.trace.named(light_api.launch_call)}) == 1000
    profile.trace.assert_sound()


def test_a_thousand_threads_at_once(xpuprof, light_api):
    xpuprof.run(light_api.build("hazards/threads.c"), 1, 1000, 3).assert_complete({"increment": 3000})


def test_sixty_four_processes_at_once(xpuprof, light_api):
    profile = xpuprof.run(light_api.build("hazards/processes.c"), 64)
    assert profile.stdout == "result 10\n" * 128
    profile.assert_complete({"increment": 64 * 20})
    assert len(pids(profile)) == 64
    profile.trace.assert_sound()


def test_a_daemon_neither_holds_up_the_run_nor_suffers_from_its_end(xpuprof, light_api):
    run = xpuprof.start(light_api.build("hazards/daemon.c"))
    assert run.wait(DEADLINE_S) == 0
    profile = xpuprof.finish(run)
    assert profile.stdout == "result 10\nresult 1000000\n"
    profile.assert_complete({"increment": 10})
    assert "still running when the program ended" in " ".join(profile.stderr.split())


@pytest.mark.parametrize("order", ["after ours", "around ours"])
def test_other_preloaded_libraries_still_find_the_next_definition(xpuprof, api, order):
    one, two = (build("hazards/other_preload.c", flags=[*SHARED, f"-DTAG={tag}"]) for tag in (1, 2))
    program = api.build("launches.c")
    if order == "after ours":
        profile = xpuprof.run(program, env={"LD_PRELOAD": f"{one}:{two}"})
    else:
        profile = xpuprof.run("sh", "-c", 'LD_PRELOAD="$1:$LD_PRELOAD:$2" exec "$0"', program, one, two)
    assert profile.stdout == "result 10\n" + "through 1\nthrough 2\n" * 2
    profile.assert_complete({"increment": 10})


def test_a_child_that_preloads_libc_before_us_runs(xpuprof):
    result = xpuprof("run", "--", "sh", "-c", 'LD_PRELOAD="libc.so.6:$LD_PRELOAD" exec env echo alive')
    assert result.stdout == "alive\n"


def test_xpuprof_inside_xpuprof_records_each_launch_in_the_nearest_trace(xpuprof, api):
    script = '"$0" 3; "$1" run -o inner.json -- "$0" 40; "$0" 500'
    outer = xpuprof.run("sh", "-c", script, api.build("launches.c"), xpuprof.binary)
    assert outer.stdout == "result 3\nresult 40\nresult 500\n"
    outer.assert_complete({"increment": 503})
    assert [(row["count"], row["timed"]) for row in xpuprof.report("inner.json")["kernels"]] == [(40, 40)]


def test_a_child_can_load_a_library_though_another_thread_was_taking_its_stack(xpuprof):
    program = build_on_opencl("hazards/fork_and_load.c")
    profile = xpuprof.run(program, options=["--stacks", "--max-size", "1MB"], env=opencl("null"))
    assert profile.stdout == "result 1\n1000 children loaded it\n"


@pytest.mark.parametrize("how", ["exit", "exec"])
def test_a_childs_device_memory_goes_when_its_program_does_though_nobody_has_reaped_it(xpuprof, how):
    profile = xpuprof.run(
        build_on_opencl("hazards/in_turn.c"), how, env=opencl("null") | {"NULL_DRIVER_GPU": "1"}
    )
    profile.assert_complete({"increment": 3})
    [device] = profile.report["devices"]
    assert device["peak_memory_bytes"] == 4
