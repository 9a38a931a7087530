"""A SYCL graph, oneMKL, OpenMP offload and Intel's PTI under xpuprof, on the test driver.

Named so that pytest runs it only when asked to: on first use it downloads a compiler of 3.4 GB.
"""

import json
import shutil
import subprocess
import sys

import pytest

from harness.places import CACHE, VENV
from level_zero.agreement import assert_agrees, commands
from level_zero.builds import PROGRAMS
from level_zero.cases import on_current_loader

pytestmark = on_current_loader
ONEAPI = CACHE / "oneapi"
PYTHON = VENV / "bin/python"


@pytest.fixture(scope="module")
def oneapi():
    """conda-forge's compiler lacks the OpenMP runtime, which PyPI has."""
    if not (ONEAPI / "lib/libpti_view.so").exists():
        conda = [
            "micromamba",
            "create",
            "--quiet",
            "--yes",
            "--override-channels",
            "--channel",
            "conda-forge",
        ]
        subprocess.run([*conda, "--prefix", ONEAPI, "dpcpp_linux-64=2025.3.2"], check=True)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--ignore-installed"]
        subprocess.run([*pip, "--prefix", ONEAPI, "intel-openmp==2025.3.2", "intel-pti==1.2.0"], check=True)
    return ONEAPI


@pytest.fixture
def compile_with(shell, driver_log, oneapi):
    def compiled(*command):
        shell.run("micromamba", "run", "--prefix", oneapi, *command, "-O1", "-o", "program")
        shell.env["LD_LIBRARY_PATH"] += f":{oneapi}/lib"
        return shell.folder / "program"

    return compiled


def assert_all_timed(profile, driver_log):
    assert driver_log.complaints() == []
    assert driver_log.kernel_names()
    assert_agrees(profile, driver_log, commands(driver_log))
    assert profile.report["lost"]["untimed"] == 0


def test_each_kernel_of_a_sycl_graph_is_timed(xpuprof, driver_log, adapter, compile_with):
    profile = xpuprof.run(compile_with("icpx", "-fsycl", PROGRAMS / "sycl_graph.cpp"))
    assert_all_timed(profile, driver_log)
    assert profile.launches == {"add_one": 3, "times_two": 3}


@pytest.mark.parametrize("adapter", ["v1", "v1-regular-lists"], indirect=True)
def test_a_sycl_buffer_that_is_declared_read_write_and_only_read_is_an_access_mode(
    xpuprof, driver_log, adapter, compile_with
):
    """Adapter v2 moves nothing here: it lets each device read the other's memory."""
    program = compile_with("icpx", "-fsycl", PROGRAMS / "sycl_access_mode.cpp")

    def run(*words):
        profile = xpuprof.run(program, *words, env={"ZE_TEST_DEVICES": "2"}, options=["--check-transfers"])
        findings = [
            (row["rule"], row["count"]) for row in profile.report["findings"] if "copies" in row["what"]
        ]
        table = {kernel.args["buffers"].split("(16.8 MB) ")[1] for kernel in profile.trace.kernels}
        return findings, table

    assert run("wasteful", 20) == ([("access-mode", 38)], {"read-write, indirect"})
    assert run("mended", 20) == ([], {"read, indirect"})
    # Between two contexts SYCL goes through the host whatever the accessor says, so the advice must differ.
    assert {rule for rule, _ in run("mended", 20, "apart")[0]} & {"access-mode", "redundant-copy"} == {
        "redundant-copy"
    }
    assert driver_log.complaints() == []


def test_an_openmp_target_region_is_timed(xpuprof, driver_log, compile_with):
    program = compile_with("icx", "-fiopenmp", "-fopenmp-targets=spir64", PROGRAMS / "openmp.c")
    profile = xpuprof.run(program, env={"OMP_TARGET_OFFLOAD": "MANDATORY"})
    assert_all_timed(profile, driver_log)
    assert profile.launches == {"main [line 8]": 3}


def test_diff_matches_an_openmp_region_between_two_checkouts(xpuprof, shell, driver_log, compile_with):
    for side in "ab":
        source = shutil.copy(PROGRAMS / "openmp.c", shell.folder / f"{side}.c")
        program = compile_with("icx", "-fiopenmp", "-fopenmp-targets=spir64", source)
        xpuprof("run", "-o", f"{side}.json", "--", program)
    assert len(set(driver_log.kernel_names())) == 2
    rows = json.loads(xpuprof("diff", "a.json", "b.json", "--format", "json").stdout)["kernels"]
    assert [(row["name"], row["before"]["count"], row["after"]["count"]) for row in rows] == [
        ("main [line 8]", 3, 3)
    ]


@pytest.mark.parametrize("part", ["vm", "lapack"])
def test_a_onemkl_call_is_timed(xpuprof, driver_log, adapter, part):
    assert_all_timed(xpuprof.run(PYTHON, PROGRAMS / "onemkl.py", part), driver_log)


def test_pti_and_xpuprof_each_get_their_kernels(xpuprof, driver_log, adapter, oneapi):
    profile = xpuprof.run(PYTHON, PROGRAMS / "with_pti.py", oneapi / "lib/libpti_view.so")
    assert profile.stdout.split() == ["0", "1", "1", "2", "2"]
    assert_all_timed(profile, driver_log)
    assert sum(profile.launches.values()) == 5
