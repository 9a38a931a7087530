"""CUPTI is found wherever it is installed. Without it the program runs on, and one notice says why."""

import shutil
import subprocess
import sys

import pytest

from harness import cuda

PACKAGES = "lib/python3.12/site-packages/nvidia"


def notices(profile):
    return [line for line in profile.report["warnings"] if "CUPTI" in line]


@pytest.fixture
def runtime(shell):
    """Makes a library with the name of CUDA's runtime of a major, and nothing in it."""

    def make(major):
        library = shell.folder / f"libcudart.so.{major}"
        subprocess.run(["cc", "-shared", "-xc", "/dev/null", "-o", library], check=True)
        return library

    return make


@pytest.mark.parametrize(
    ("variable", "file"),
    [
        ("VIRTUAL_ENV", f"{PACKAGES}/cu13/lib/libcupti.so.13"),
        ("VIRTUAL_ENV", f"{PACKAGES}/cuda_cupti/lib/libcupti.so.12"),
        ("CONDA_PREFIX", "lib/libcupti.so.13"),
        ("CUDA_HOME", "extras/CUPTI/lib64/libcupti.so.12"),
        ("CUDA_PATH", "lib64/libcupti.so.13"),
        ("LD_LIBRARY_PATH", "libcupti.so.13"),
    ],
)
def test_it_is_found(shell, play, variable, file):
    place = shell.folder / "installed" / file
    place.parent.mkdir(parents=True)
    shutil.copy(cuda.cupti(), place)

    profile = play("graph", env={"XPUPROF_CUPTI": "", variable: str(shell.folder / "installed")})

    profile.assert_complete({"scale": 10, "reverse": 5})


@pytest.mark.parametrize("major", [11, 12, 13])
def test_nvidias_own_has_all_that_the_library_looks_up(xpuprof, stream, runtime, major):
    """It gets as far as subscribing, which the real CUPTI refuses on a stand-in for the driver."""
    env = {"XPUPROF_CUPTI": str(cuda.real_cupti(major)), "LD_PRELOAD": str(runtime(major))}
    [notice] = notices(xpuprof.run_unchanged(cuda.player(), stream("graph").path, env=env))

    assert "CUPTI refused with CUPTI_ERROR_" in notice


def test_a_copy_that_is_loaded_comes_first(xpuprof, stream):
    profile = xpuprof.run(cuda.player_with_guest(), stream("graph").path, env={"XPUPROF_CUPTI": "/nowhere"})

    profile.assert_complete({"scale": 10, "reverse": 5})


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"XPUPROF_CUPTI": "/nowhere"}, "CUPTI was not found; pip install nvidia-cuda-cupti"),
        ({"XPUPROF_CUPTI": "libc.so.6"}, "libc.so.6 has no cuptiGetVersion; pip install nvidia-cuda-cupti"),
        ({"STAND_IN_VERSION": "17"}, "CUDA 11.8 or later; pip install nvidia-cuda-cupti"),
        ({"STAND_IN_REFUSE": "15"}, "CUPTI refused with error 15"),
        ({"STAND_IN_REFUSE": "39"}, "has CUPTI, so xpuprof stood aside"),
    ],
    ids=["missing", "another library", "too old", "refused", "taken"],
)
def test_without_it_the_program_runs_on(xpuprof, stream, env, words):
    profile = xpuprof.run_unchanged(cuda.player(), stream("graph").path, env=env)

    [notice] = notices(profile)
    assert words in notice
    assert profile.report["lost"]["processes"] == 1


@pytest.mark.parametrize(
    ("version", "major", "is_older"),
    [("11.8", 11, False), ("12", 12, False), ("12", 13, True), ("12", None, True)],
)
def test_one_that_may_be_older_than_the_runtime_has_a_notice(play, runtime, version, major, is_older):
    """The real CUPTI 12 makes no callback for CUDA 13's cudaDeviceSynchronize."""
    env = {"XPUPROF_CUPTI": str(cuda.cupti(version)), "LD_PRELOAD": str(runtime(major)) if major else ""}
    profile = play("graph", env=env)

    profile.assert_complete({"scale": 10, "reverse": 5})
    assert ["some of its calls are missing" in notice for notice in notices(profile)] == [True] * is_older


def test_that_of_cuda_11_is_not_used_for_a_runtime_that_may_be_later(xpuprof, stream):
    """It would give that runtime's commands to the wrong calls."""
    env = {"XPUPROF_CUPTI": str(cuda.real_cupti(11))}
    profile = xpuprof.run_unchanged(cuda.player(), stream("graph").path, env=env)

    [notice] = notices(profile)
    assert "the program may be of CUDA 13; pip install nvidia-cuda-cupti" in notice
    assert profile.report["lost"]["processes"] == 1


def test_if_it_will_not_time_the_device_commands_are_still_counted(play):
    profile = play("commands", env={"STAND_IN_UNTIMED": "2"})

    assert len(notices(profile)) == 1
    assert profile.launches == {"scale": 10, "reverse": 3}
    assert {why for _, why in profile.trace.untimed()} == {"no_stamps"}


@pytest.mark.parametrize("kind", [2, 10, 22], ids=["fills", "kernels", "copies between devices"])
def test_if_it_refuses_one_kind_of_record_each_command_is_counted_once(play, kind):
    profile = play("commands", env={"STAND_IN_UNTIMED": "2", "STAND_IN_ONLY_KIND": str(kind)})

    assert profile.launches == {"scale": 10, "reverse": 3}
    assert [sum(row["count"] for row in profile.report[table]) for table in ("copies", "fills")] == [6, 1]


def test_if_it_refuses_us_a_guests_records_are_not_counted_again(script):
    guest = f"load {cuda.guest_library()}; guest cuptiActivityEnable 10"
    env = {"STAND_IN_UNTIMED": "2", "STAND_IN_ONLY_KIND": "1"}

    assert script(guest, "5 launch scale 0 1000", "sync", env=env).launches == {"scale": 5}


@pytest.mark.parametrize(("wheels_major", "chosen"), [(12, "venv"), (13, "toolkit")])
def test_in_python_a_wheels_comes_before_a_toolkits_of_the_same_major(xpuprof, shell, wheels_major, chosen):
    """A framework that is imported later would get the toolkit's by its name, and may need a newer one."""
    wheel = shell.folder / f"venv/{PACKAGES}/cuda_cupti/lib/libcupti.so.{wheels_major}"
    toolkit, nvrtc = (shell.folder / f"toolkit/lib64/lib{name}.so.12" for name in ("cupti", "nvrtc"))
    for place, library in [(wheel, cuda.cupti()), (toolkit, cuda.cupti()), (nvrtc, cuda.player_library())]:
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, place)
    code = f"import ctypes; ctypes.CDLL('{nvrtc}').cuInit(0); print(open('/proc/self/maps').read())"

    maps = xpuprof.run(sys.executable, "-c", code, env={"VIRTUAL_ENV": str(shell.folder / "venv")}).stdout

    loaded = {word for word in maps.split() if "/libcupti.so" in word}
    assert loaded == {str({"venv": wheel, "toolkit": toolkit}[chosen])}


def test_outside_python_the_newest_comes_first(shell, play):
    """Its runtime may be static, and newer than the wheels of an environment that happens to be active."""
    wheel = shell.folder / f"venv/{PACKAGES}/cuda_cupti/lib/libcupti.so.12"
    toolkit = shell.folder / "toolkit/lib64/libcupti.so.13"
    for place, library in [(wheel, cuda.real_cupti(12)), (toolkit, cuda.cupti())]:
        place.parent.mkdir(parents=True)
        shutil.copy(library, place)
    env = {"VIRTUAL_ENV": str(shell.folder / "venv"), "CUDA_HOME": str(shell.folder / "toolkit")}

    play("graph", env=env | {"XPUPROF_CUPTI": ""}).assert_complete({"scale": 10, "reverse": 5})
