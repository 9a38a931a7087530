"""llama.cpp's SYCL back end and JAX's oneAPI plugin under xpuprof, on the test driver and on Intel's.

Named so that pytest runs it only when asked to: on first use it installs 6 GB.
"""

import dataclasses
import functools
import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from harness.places import CACHE
from harness.shell import Word
from intel import differences
from intel.check_driver import fail_on, run_both  # noqa: F401
from level_zero.agreement import assert_agrees, commands, other_warnings
from level_zero.cases import on_current_loader
from level_zero.environment import ADAPTERS

APPLICATIONS = Path(__file__).resolve().parent / "applications"
INSTALLED = CACHE / "applications"

LLAMA_ON_TEST_DRIVER = {
    "GGML_NO_BACKTRACE": "1",
    "ZE_TEST_BUILD_BY_KERNEL": "1",
    # Such kernels use vector instructions that only a GPU has.
    "GGML_SYCL_ENABLE_ESIMD": "0",
}
# SYCL 2025.3 never returns from the allocations with which llama.cpp would reorder weights inside a graph.
LLAMA_GRAPHS = {"GGML_SYCL_ENABLE_GRAPH": "1", "GGML_SYCL_ENABLE_OPT": "0"}
JAX_ON_TEST_DRIVER = {
    # XLA counts on sub-groups of 32, and does not ask for them.
    "CL_CONFIG_CPU_VECTORIZER_MODE": "32",
    # XLA then writes its own kernels for matrix products. oneDNN's are machine code for a GPU.
    "XLA_FLAGS": "--xla_gpu_gemm_rewrite_size_threshold=1000000",
}


@functools.cache
def installed(name: str) -> Path:
    """A venv with the packages of applications/NAME.txt, which it keeps a copy of. Both need Python 3.12."""
    python, venv, packages = INSTALLED / "python/bin/python", INSTALLED / name, APPLICATIONS / f"{name}.txt"
    if not python.exists():
        conda = ["micromamba", "create", "-q", "-y", "--override-channels", "--channel", "conda-forge"]
        subprocess.run([*conda, "--prefix", python.parents[1], "python=3.12", "pip"], check=True)
    copy = venv / packages.name
    if not copy.exists() or copy.read_text() != packages.read_text():
        subprocess.run([python, "-m", "venv", venv], check=True)
        pip = [venv / "bin/pip", "install", "--quiet", "--no-compile", "--no-deps"]
        subprocess.run([*pip, "--requirement", packages], check=True)
        shutil.copy(packages, copy)
    return venv


def find_libraries_in(shell, *folders: Path) -> None:
    shell.env["LD_LIBRARY_PATH"] = ":".join(
        filter(None, [shell.env.get("LD_LIBRARY_PATH"), *map(str, folders)])
    )


def llama(shell, device: str, prompt: int = 32) -> list[Word]:
    python = installed("llama") / "bin/python"
    find_libraries_in(shell, installed("llama") / "lib")
    if not (shell.folder / "tiny.gguf").exists():
        shell.run(python, APPLICATIONS / "tiny_model.py", "tiny.gguf")
    return [python, APPLICATIONS / "llama_decode.py", "tiny.gguf", device, prompt]


def jax(shell, adapter: str) -> list[Path]:
    if adapter == "v2":
        # The plugin's own runtimes are older than that adapter, so it gets llama.cpp's. It links to the
        # earlier allocator, which must not be loaded beside theirs.
        runtimes = installed("llama") / "lib"
        (shell.folder / "libumf.so.0").symlink_to(runtimes / "libumf.so.1")
        find_libraries_in(shell, shell.folder, runtimes)
    find_libraries_in(shell, installed("jax") / "lib")
    return [installed("jax") / "bin/python", APPLICATIONS / "jax_train.py"]


def numbers(stdout: str) -> np.ndarray:
    return np.concatenate([json.loads(line) for line in stdout.splitlines()])


def refusals(driver_log) -> set[tuple[str, str]]:
    return {(record["call"], record["why"]) for record in driver_log.complaints()}


def profile_against_bare_run(xpuprof, shell, driver_log, command, env):
    """xpuprof changes nothing that the program does, and reports all of it as the driver's log has it."""
    bare = shell.run(*command, env=env)
    launched = Counter(driver_log.kernel_names())
    refused, hazards = refusals(driver_log), set(driver_log.hazards())
    driver_log.path.unlink()

    profile = xpuprof.run(*command, env=env)
    assert profile.stdout == bare.stdout
    assert Counter(driver_log.kernel_names()) == launched
    assert refusals(driver_log) == refused
    assert set(driver_log.hazards()) <= hazards

    assert_agrees(profile, driver_log, commands(driver_log))
    assert (
        profile.sums("kernels", "symbol", "count") == profile.sums("kernels", "symbol", "timed") == launched
    )
    assert not [name for name in profile.launches if name.startswith("_Z")]
    [device] = profile.report["devices"]
    assert device["peak_memory_bytes"] == driver_log.records("peak")[-1]["bytes"]
    assert other_warnings(profile) == []
    assert "nothing lost" in profile.stderr
    print(f"{launched.total()} launches of {len(launched)} kernels, {len(driver_log.runs('copy'))} copies")
    return profile


@on_current_loader
@pytest.mark.parametrize("graphs", [False, True], ids=["launches", "graphs"])
def test_llama_cpp_on_the_test_driver(xpuprof, shell, driver_log, adapter, graphs):
    shell.env |= LLAMA_ON_TEST_DRIVER
    # A long prompt goes to oneMKL, whose kernels for an unknown GPU wait for events, which a graph forbids.
    # And without AVX-512, Intel's CPU runtime cannot build its attention kernel.
    prompt = 32 if not graphs and "avx512f" in Path("/proc/cpuinfo").read_text() else 4
    expected = numbers(shell.run(*llama(shell, "cpu", prompt)).stdout)
    assert driver_log.kernel_names() == []

    env = LLAMA_GRAPHS if graphs else {}
    profile = profile_against_bare_run(xpuprof, shell, driver_log, llama(shell, "gpu", prompt), env)

    # Each back end rounds activations to 8 bits in its own places. The logits spread about 1 from zero.
    np.testing.assert_allclose(numbers(profile.stdout), expected, atol=0.15)
    # In each of 8 steps, each of 2 layers rotates its queries and its keys.
    assert sum(count for name, count in profile.launches.items() if name.startswith("rope_norm")) == 32
    assert profile.calls["zeVirtualMemMap"]
    if adapter != "v1-regular-lists":
        assert {run["via"] != run["call"] for run in driver_log.runs("kernel")} == {graphs}


@on_current_loader
def test_jax_on_the_test_driver(xpuprof, shell, driver_log, adapter):
    shell.env |= JAX_ON_TEST_DRIVER
    command = jax(shell, adapter)
    expected = numbers(shell.run(*command, env={"JAX_PLATFORMS": "cpu"}).stdout)

    profile = profile_against_bare_run(xpuprof, shell, driver_log, command, {"JAX_PLATFORMS": "oneapi"})

    np.testing.assert_allclose(numbers(profile.stdout), expected, rtol=1e-4)
    # Once in each of 5 steps, and once for the predictions.
    assert sum(count for name, count in profile.launches.items() if "tanh" in name) == 6
    # Of the adapters, only v2 waits for a list.
    assert ("zeCommandListHostSynchronize" in profile.calls) == (adapter == "v2")


def as_one_thread(run):
    return dataclasses.replace(run, threads=[sorted(line for lines in run.threads for line in lines)])


def compare_on_intels_driver(shell, run_both, product, adapter, command, in_order):  # noqa: F811
    shell.env |= ADAPTERS[adapter] | {"ONEAPI_DEVICE_SELECTOR": "level_zero:*", "INTEL_TEST_PACE": "slow"}
    bare, profiled, profile = run_both(product, command)
    launches = sum(count for name, count in bare.calls.items() if "LaunchKernel" in name)
    assert launches
    print(f"{launches} launches of {len(profile.launches)} kernels")
    calls = [run if in_order else as_one_thread(run) for run in (bare, profiled)]
    fail_on(
        *differences.in_results(bare, profiled),
        *differences.in_calls_and_waits_of_threads(*calls),
        *differences.in_memory_safety(bare, profiled),
        *differences.in_report(profiled, profile),
        *differences.in_launches(profiled, profile, launches, False),
        profile=profile,
    )


# Each product with the adapter that it gets by default.
on_each_product = pytest.mark.parametrize(("product", "adapter"), [("pvc", "v1"), ("bmg", "v2")])


@on_each_product
def test_llama_cpp_on_intels_driver(shell, run_both, product, adapter):  # noqa: F811
    """With its oneDNN and ESIMD kernels. The first run on each product compiles for about a minute."""
    # With no hardware the driver cannot map virtual memory.
    shell.env |= {"GGML_NO_BACKTRACE": "1", "GGML_SYCL_ENABLE_VMM": "0"}
    compare_on_intels_driver(shell, run_both, product, adapter, llama(shell, "gpu"), in_order=True)


@on_each_product
def test_jax_on_intels_driver(shell, run_both, product, adapter):  # noqa: F811
    """With oneDNN's kernels. Which of its threads submits a copy varies from run to run."""
    shell.env["JAX_PLATFORMS"] = "oneapi"
    compare_on_intels_driver(shell, run_both, product, adapter, jax(shell, adapter), in_order=False)
