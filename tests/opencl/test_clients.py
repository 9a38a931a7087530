"""Other people's programs: each launch is counted once and timed, and their results do not change."""

import re
import sys
from collections import Counter

import pytest

from harness.compiler import SHARED, build
from harness.perfetto_importer import assert_imports_whole
from harness.places import PROGRAMS, VENV
from harness.runtimes import drivers, on_real_drivers, opencl


@pytest.fixture
def profile_client(xpuprof, shell, driver, tmp_path):
    """Counts a program's launches with a loader layer, then profiles it with no layer."""

    def run(*program, varying="", **env):
        shell.env |= opencl(driver) | env
        layer, log = build("opencl/launch_log.c", flags=SHARED), tmp_path / "launches.log"
        alone = shell.run(*program, env={"OPENCL_LAYERS": str(layer), "LAUNCH_LOG": str(log)})
        profile = xpuprof.run(*program)
        assert re.sub(varying, "", profile.stdout) == re.sub(varying, "", alone.stdout)
        profile.assert_complete(Counter(log.read_text().splitlines()))
        assert "looked up" not in profile.stderr
        profile.trace.assert_sound()
        assert len(profile.trace.kernels) == sum(profile.launches.values()) > 0
        return profile

    return run


@on_real_drivers
def test_clpeak(profile_client):
    profile = profile_client("clpeak", "--kernel-latency", varying=r"[\d.]+ us|\d+ MHz")
    assert sum(profile.launches.values()) == 20_002
    profile.trace.assert_kernels_end_before("clFinish")


@on_real_drivers
def test_clblast(profile_client):
    profile = profile_client("clblast_test_xaxpy", "-q")
    assert set(re.findall(r"(\d+) test\(s\) failed", profile.stdout)) == {"0"}
    assert_imports_whole(profile.trace)


@on_real_drivers
def test_pyopencl_with_its_own_loader(profile_client):
    profile = profile_client(sys.executable, PROGRAMS / "clients/pyopencl_arrays.py")
    assert profile.stdout == f"sum {sum(1024 * n - 1023 for n in range(1000))}\n"


@on_real_drivers
def test_tinygrad_training(profile_client):
    profile = profile_client(sys.executable, PROGRAMS / "train.py", 5, 16, DEV="CL")
    assert "step 4: loss" in profile.stdout
    assert_imports_whole(profile.trace)


@pytest.mark.large
@on_real_drivers
def test_opencv(profile_client):
    script = PROGRAMS / "clients/opencv_filters.py"
    profile = profile_client(sys.executable, script, OPENCV_OPENCL_DEVICE=":CPU:0")
    assert profile.launches["threshold"] == 3


@drivers("intel")
def test_dpnp_has_the_launches_that_sycl_logs_under_readable_names(xpuprof, shell, driver):
    shell.env |= opencl(driver) | {"ONEAPI_DEVICE_SELECTOR": "opencl:*", "LD_LIBRARY_PATH": str(VENV / "lib")}
    program = [sys.executable, PROGRAMS / "clients/dpnp_arrays.py"]
    logged = shell.run(*program, env={"SYCL_UR_TRACE": "2"})
    log = logged.stdout + logged.stderr

    profile = xpuprof.run_unchanged(*program)

    assert profile.stdout == f"sum {32 * sum(range(1000))}\n"
    assert sum(profile.timed.values()) == log.count("<--- urEnqueueKernelLaunch") == 7
    assert profile.launches == profile.timed
    assert "looked up" not in profile.stderr
    assert profile.calls["clEnqueueMemcpyINTEL"] == log.count("<--- urEnqueueUSMMemcpy(")
    additions = [kernel for kernel in profile.trace.kernels if kernel.name.startswith("add_contig_kernel<")]
    assert len(additions) == 5
    assert additions[0].args["full name"].startswith("dpnp::tensor::kernels::add::add_contig_kernel<int")
    assert_imports_whole(profile.trace)
