"""Other people's programs print what they printed when they were recorded."""

import json
import sys
import zlib

import pytest

from harness.places import PROGRAMS
from harness.runtimes import opencl
from level_zero.environment import ADAPTERS, DPNP, on_test_driver


@pytest.fixture
def replayed_twice(recorder, tmp_path):
    """These programs cache what they compile. One replay has what recording left, and one has nothing."""

    def run(machine, *program):
        recording = recorder.record(machine | {"XDG_CACHE_HOME": str(tmp_path / "cache")}, *program)
        recorder.assert_replays(recording)
        recorder.assert_replays(recording, env={"XDG_CACHE_HOME": str(tmp_path / "empty")})
        return recording.result.stdout

    return run


def test_pyopencl(replayed_twice):
    stdout = replayed_twice(opencl("pocl3"), sys.executable, PROGRAMS / "clients/pyopencl_arrays.py")
    assert stdout == f"sum {sum(1024 * n - 1023 for n in range(1000))}\n"


@pytest.mark.large
def test_opencv(replayed_twice):
    machine = opencl("pocl3") | {"OPENCV_OPENCL_DEVICE": ":CPU:0"}
    stdout = replayed_twice(machine, sys.executable, PROGRAMS / "clients/opencv_filters.py")
    first, *others = stdout.splitlines()
    assert others == [first, first]
    assert first != f"crc {zlib.crc32(bytes(128 * 128))}"


def test_tinygrad_training(replayed_twice):
    stdout = replayed_twice(opencl("pocl3") | {"DEV": "CL"}, sys.executable, PROGRAMS / "train.py", 3, 16)
    first, last = (float(line.rpartition(" ")[2]) for line in stdout.splitlines())
    assert 0 < min(first, last) < max(first, last) < 1


@pytest.mark.large
@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_dpnp_on_level_zero(recorder, adapter):
    event = json.loads(recorder.round_trip(on_test_driver() | ADAPTERS[adapter], *DPNP))
    assert 0 < event["start_ns"] < event["end_ns"]


@pytest.mark.large
@pytest.mark.parametrize(("adapter", "kind"), [("v1", "device"), ("v2", "device"), ("v2", "shared")])
def test_a_sycl_loop_whose_threads_free_its_temporaries(recorder, adapter, kind):
    program = [DPNP[0], PROGRAMS / "replay/dpnp_loop.py", 12, kind]
    stdout = recorder.round_trip(on_test_driver() | ADAPTERS[adapter], *program)
    assert stdout.splitlines() == [f"{step} {(step + 1) * (step + 2) / 8}" for step in range(12)]
