"""The demo, on either API."""

import sys

import pytest

from harness import runtimes
from harness.places import ROOT, TESTS, VENV, require
from level_zero.environment import on_test_driver


def assert_profiled(xpuprof, result, api):
    kernels = {"add_heat": 10, "diffuse": 200, "sum_rows": 10}
    assert "results are correct" in result.stdout
    assert all(name in result.stderr for name in [*kernels, api])
    report = xpuprof.report("out.json")
    assert report["runs"][0]["command"] == "xpuprof demo"
    assert {kernel["name"]: kernel["timed"] for kernel in report["kernels"]} == kernels
    copies = {row["direction"]: row["bytes"] for row in report["copies"]}
    assert copies == {"host_to_device": 10 * 512 * 512 * 4, "device_to_host": 10 * 512 * 4}
    assert [row["bytes"] for row in report["fills"]] == [512 * 512 * 4]


@runtimes.on_real_drivers
def test_the_demo_profiles_its_checked_workload(xpuprof, driver):
    assert_profiled(xpuprof, xpuprof("demo", "--api", "opencl", env=runtimes.opencl(driver)), "(OpenCL)")


@pytest.mark.large
def test_the_demo_prefers_a_level_zero_gpu_to_the_cpu(xpuprof):
    assert_profiled(xpuprof, xpuprof("demo", env=on_test_driver("1.8")), "(Level Zero)")


@pytest.mark.large
@pytest.mark.parametrize("name", ["heat", "count"])
def test_the_committed_spirv_is_that_of_the_kernels_source(shell, name):
    compiler = [sys.executable, TESTS / "level_zero/to_spirv.py", require(VENV / "lib/libcommon_clang.so")]
    shell.run(*compiler, ".", ROOT / f"cli/device/{name}.cl")
    assert (shell.folder / f"{name}.spv").read_bytes() == (ROOT / f"cli/device/{name}.spv").read_bytes()


def test_the_demo_fails_on_a_device_that_computes_nothing(xpuprof):
    result = xpuprof("demo", "--api", "opencl", env=runtimes.opencl("null"), status=1)
    assert "results are correct" not in result.stdout


def test_the_demo_says_what_to_install_when_there_is_no_device(xpuprof, shell):
    [line] = xpuprof("demo", "--api", "opencl", env=runtimes.opencl(), status=1).stderr.splitlines()
    assert "No OpenCL driver is installed" in line
    assert "pocl-opencl-icd" in line
    assert list(shell.folder.iterdir()) == []
