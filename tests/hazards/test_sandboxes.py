"""A process that is cut off in some way is traced, or the summary says that something is missing."""

import os
import stat

import pytest

from harness.compiler import SHARED, build
from harness.runtimes import library_of
from harness.shell import finish, read_line

UNSHARE = ["unshare", "--map-root-user"]
HIDE_LIBRARY = 'mount -t tmpfs none "${LD_PRELOAD%/*}" && "$@"'
OUT_OF_REACH = "could not reach xpuprof or its library"


def forbid(call):
    return [build("hazards/forbid.c", flags=[]), call]


def hiding(folder, *namespaces):
    """Runs a program that finds the folder empty."""
    return [*UNSHARE, "--mount", *namespaces, "sh", "-c", 'mount -t tmpfs none "$0" && "$@"', folder]


def said(profile):
    return " ".join(profile.stderr.split())


def assert_admits(profile, cause):
    assert cause in said(profile)
    assert "nothing lost" not in said(profile)


@pytest.fixture
def sockets(shell, public):
    """The folder of the run's socket. The library lies in another."""
    for name, variable in [("cache", "XDG_CACHE_HOME"), ("tmp", "TMPDIR")]:
        (public / name).mkdir(mode=0o755)
        shell.env[variable] = str(public / name)
    return public / "tmp"


@pytest.mark.parametrize(
    "namespaces", ["--net", "--net --ipc", "--net --ipc --mount --pid --fork --mount-proc"]
)
def test_a_child_in_other_namespaces_is_traced(xpuprof, light_api, sockets, namespaces):
    """It launches more than a ring holds, and so asks whether the CLI is still there."""
    program = [*UNSHARE, *namespaces.split(), light_api.build("launches.c"), 20_000]
    profile = xpuprof.run(*program, options=["--max-size", "1MB"])
    profile.assert_complete({"increment": 20_000})
    assert "not all traced" not in said(profile)
    assert not list(sockets.iterdir())


def test_a_child_that_can_see_neither_socket_is_traced(xpuprof, light_api, sockets):
    profile = xpuprof.run(*hiding(sockets, "--net", "--pid", "--fork"), light_api.build("launches.c"), 7)
    profile.assert_complete({"increment": 7})
    [process] = profile.report["processes"]
    assert process["command"].endswith("launches 7")
    assert process["pid"] > 2


@pytest.mark.parametrize("call", ["socket", "connect", "sendmsg", "memfd_create"])
def test_a_child_that_may_not_make_a_system_call_is_traced(xpuprof, light_api, call):
    xpuprof.run(*forbid(call), light_api.build("launches.c"), 7).assert_complete({"increment": 7})


def test_a_child_with_a_small_limit_on_file_size_is_traced(xpuprof, light_api):
    profile = xpuprof.run("prlimit", "--fsize=65536", light_api.build("launches.c"), 7)
    profile.assert_complete({"increment": 7})


@pytest.mark.parametrize("free", [0, 1])
def test_threads_that_start_at_the_limit_of_descriptors_are_traced(xpuprof, light_api, free):
    profile = xpuprof.run(light_api.build("hazards/exhaust_descriptors.c"), free)
    assert profile.stdout == "result 200\n"
    profile.assert_complete({"increment": 200})


def test_a_child_with_no_socket_outlives_a_killed_cli(xpuprof, light_api, sockets):
    run = xpuprof.start(*forbid("socket"), light_api.build("hazards/two_phases.c"), 10, 100_000)
    assert read_line(run) == "result 10"
    run.kill()
    assert finish(run, -9, stdin="\n").stdout == "result -99990\n"


def test_a_child_that_can_share_no_memory_is_named(xpuprof, light_api):
    script = 'echo $$; exec "$@"'
    profile = xpuprof.run(
        "sh", "-c", script, "sh", *forbid("shmget"), *forbid("memfd_create"), light_api.build("launches.c")
    )
    pid, result = profile.stdout.splitlines()
    assert result == "result 10"
    assert_admits(profile, f"Process {pid} is not traced: Operation not permitted")


@pytest.mark.parametrize("way", ["namespaces", "seccomp", "hidden_library", "huge_environment"])
def test_a_child_that_is_cut_off_altogether_is_owned_up_to(xpuprof, light_api, sockets, way):
    sandbox = {
        "namespaces": hiding(sockets, "--net", "--ipc"),
        "seccomp": [*forbid("socket"), *forbid("shmget")],
        "hidden_library": [*UNSHARE, "--mount", "sh", "-c", HIDE_LIBRARY, "sh"],
        "huge_environment": ["env", "-u", "LD_PRELOAD", *(f"FILLER_{n}=1" for n in range(1100))],
    }[way]
    program = light_api.build("launches.c")
    profile = xpuprof.run("sh", "-c", '"$0" 3; "$@"', program, *sandbox, program, 40)
    assert profile.stdout == "result 3\nresult 40\n"
    assert profile.launches == {"increment": 3}
    assert_admits(profile, OUT_OF_REACH)


def test_only_the_user_can_open_the_socket_file_and_the_mailbox(xpuprof, sockets):
    run = xpuprof.start("sh", "-c", "echo started; cat", umask=0)
    assert read_line(run) == "started"
    [about] = (path.stat() for path in sockets.iterdir())
    assert (about.st_mode, about.st_uid) == (stat.S_IFSOCK | 0o600, os.geteuid())
    with open("/proc/sysvipc/shm") as table:
        header, *rows = (line.split() for line in table)
    # The first digit marks it for removal.
    assert [row[header.index("perms")] for row in rows if row[header.index("cpid")] == str(run.pid)] == [
        "1600"
    ]
    finish(run)


def run_plugin(xpuprof, api, how, *function, env=None):
    plugin = api.build_with("hazards/plugin.c", SHARED)
    return xpuprof.run(build("hazards/plugin_host.c", flags=[]), how, plugin, *function, env=env)


def test_a_deeply_bound_plugin_that_brings_its_loader_is_traced(xpuprof, api):
    profile = run_plugin(xpuprof, api, "deep", "work")
    profile.assert_complete({"increment": 10})
    assert "nothing lost" in said(profile)


def test_a_deeply_bound_plugin_that_is_its_own_loader_is_traced(xpuprof):
    flags = [*SHARED, "-DOPEN_FLAGS=RTLD_DEEPBIND"]
    plugin = build("hazards/plugin.c", "opencl/queue.c", "opencl/own_loader.c", flags=flags)
    host = build("hazards/plugin_host.c", flags=[])
    profile = xpuprof.run(host, "deep", plugin, "work", env={"VENDOR_LIBRARY": library_of("null")})
    profile.assert_complete({"increment": 10})
    assert "nothing lost" in said(profile)


@pytest.mark.parametrize("function", [[], ["work"]], ids=["never_called", "called"])
def test_a_deeply_bound_plugin_that_reaches_a_driver_as_it_loads_is_named(xpuprof, light_api, function):
    assert_admits(
        run_plugin(xpuprof, light_api, "deep", *function, env={"EAGER": "1"}), "under RTLD_DEEPBIND"
    )


def test_a_deeply_bound_plugins_own_variable_is_left_alone(xpuprof):
    host, plugin = build("hazards/plugin_host.c", flags=[]), build("hazards/lookup_variable.c", flags=SHARED)
    assert xpuprof("run", "--", host, "deep", plugin, "whose_lookup").stdout == "its own\n"


def test_a_child_that_is_forked_during_a_lookup_in_a_deeply_bound_plugin_runs(xpuprof):
    host, plugin = build("hazards/deep_forks.c", flags=[]), build("hazards/lookup_variable.c", flags=SHARED)
    assert xpuprof("run", "--", host, plugin).stdout == ""


def test_a_plugin_in_a_namespace_of_its_own_is_named(xpuprof, light_api):
    profile = run_plugin(xpuprof, light_api, "namespace", "work")
    assert profile.stdout == "result 10\n"
    assert_admits(profile, "with dlmopen")
