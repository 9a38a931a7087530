"""The doctor on sound drivers, on those with a wrong clock, and on those that hang or crash."""

import json
from pathlib import Path

import pytest

from harness import runtimes
from harness.compiler import SHARED, build
from level_zero import builds
from level_zero.driver_log import DriverLog
from level_zero.environment import on_test_driver

CHECKS = ["complete", "clock", "timed", "durations", "placement"]


def examine(xpuprof, api, *words, status=0, env=None):
    """The whole result, and its drivers."""
    result = json.loads(
        xpuprof("doctor", "--api", api, "--format=json", *words, env=env, status=status).stdout
    )
    assert (result["schema"], result["passed"]) == (1, status == 0)
    [stack] = result["apis"]
    return result, stack["drivers"]


def failed_checks(device):
    return [check["name"] for check in device["checks"] if not check["passed"]]


def assert_verified(device, forms):
    assert device["passed"]
    assert [(check["name"], check["passed"]) for check in device["checks"]] == [
        (name, True) for name in CHECKS
    ]
    assert {sample["form"] for sample in device["samples"]} == forms
    for sample in device["samples"]:
        (before, after), (start, end) = sample["host_ns"], sample["traced_ns"]
        assert before - 100_000 <= start <= end <= after + 100_000


def faulty(when, what, base="null"):
    flags = [*SHARED, f"-DWHEN={when}", f"-DWHAT={what}", "-Wl,--no-as-needed"]
    library = runtimes.library_of(base)
    return build("opencl/faulty_driver.c", flags=[*flags, library if "/" in library else f"-l:{library}"])


def register(shell, *libraries):
    """Makes these the only OpenCL drivers, in this order."""
    (shell.folder / "vendors").mkdir()
    for index, library in enumerate(libraries):
        (shell.folder / f"vendors/{index}.icd").write_text(f"{library}\n")
    shell.env["OCL_ICD_VENDORS"] = f"{shell.folder}/vendors/"


@runtimes.drivers("pocl3", "oclgrind", "pocl7", "intel")
def test_a_sound_opencl_device_passes_every_check(xpuprof, shell, driver):
    env = runtimes.opencl(driver, icd2_loader=driver == "pocl7")
    _, [found] = examine(xpuprof, "opencl", env=env)
    [device] = found["devices"]
    assert found["source"].endswith(f"/{driver}.icd")
    assert not device["is_gpu"]
    assert_verified(device, {"no_event", "plain_event", "timestamp_event"})
    assert list(shell.folder.iterdir()) == []


@pytest.mark.large
def test_level_zero_is_verified_in_every_form_while_its_counter_wraps(xpuprof, shell):
    # The loader finds this one by its name, as it does Intel's.
    (shell.folder / "libze_intel_gpu.so.1").symlink_to(builds.driver())
    log, wrap_ms = DriverLog(shell.folder / "driver.jsonl"), 700
    env = on_test_driver(log=log.path) | {"ZE_ENABLE_ALT_DRIVERS": ""}
    env["LD_LIBRARY_PATH"] += f":{shell.folder}"
    # Each run aims the wrap at the middle of the kernels of the one before.
    for _ in range(8):
        _, [found] = examine(xpuprof, "level-zero", env=env | {"ZE_TEST_WRAP_MS": str(wrap_ms)})
        [device] = found["devices"]
        assert (found["library"], device["is_gpu"]) == (str(builds.driver()), True)
        assert_verified(
            device, {"no_event", "plain_event", "timestamp_event", "counter_event", "regular_list"}
        )
        first, *_, last = log.runs("kernel")
        if first["start_ticks"] < 2**36 < last["start_ticks"]:
            return
        [init] = (record for record in log.records("init") if record["pid"] == first["pid"])
        wrap_ms = ((first["start_ns"] + last["start_ns"]) // 2 - init["ns"]) // 1_000_000
        log.path.unlink()
    raise AssertionError("the counter never wrapped between two kernels")


@pytest.mark.large
def test_a_level_zero_counter_that_is_slower_than_it_claims_fails(xpuprof):
    env = on_test_driver("1.8") | {"ZE_TEST_DRIFT_PPM": "-300000"}
    result, [found] = examine(xpuprof, "level-zero", env=env, status=1)
    assert "clock" in failed_checks(found["devices"][0])
    assert "does not keep time" in result["advice"][-1]


def test_a_fake_clock_is_blamed_on_the_driver(xpuprof):
    result, [found] = examine(xpuprof, "opencl", env=runtimes.opencl("rusticl"), status=1)
    assert failed_checks(found["devices"][0]) == ["clock", "timed"]
    assert "does not keep time" in result["advice"][-1]


def test_broken_drivers_are_each_explained_and_hide_no_other(xpuprof, shell):
    broken = [faulty("at_load", "crash"), faulty("at_load", "quit"), faulty("at_exit", "crash")]
    register(shell, *broken, "libgone.so", "libm.so.6", "", runtimes.library_of("pocl3"))
    result, drivers = examine(xpuprof, "opencl")
    failures = [driver["failure"] for driver in drivers[:-1]]
    assert [failure["kind"] for failure in failures] == ["crash"] * 3 + ["error"] * 3
    causes = ["SIGSEGV", "exit status: 0", "at exit", "No such file", "has no clGetExt", "names no library"]
    for index, (failure, cause) in enumerate(zip(failures, causes, strict=True)):
        assert cause in failure["message"]
        assert any(f"vendors/{index}.icd" in sentence for sentence in result["advice"])
    assert drivers[-1]["devices"][0]["passed"]
    assert "results are correct" in xpuprof("demo", "--api", "opencl").stdout


def test_a_hang_is_a_result_that_names_its_call_and_leaves_no_process(xpuprof, shell):
    hanging = faulty("in_build", "hang")
    register(shell, faulty("at_load", "hang"), hanging)
    result, [first, second] = examine(xpuprof, "opencl", "--timeout", "1.5s", status=1)
    assert (first["failure"]["kind"], first["failure"]["output"]) == ("hang", "\033[2Jlast words")
    [device] = second["devices"]
    assert device["failure"]["message"] == "hung for 1.50 s in clBuildProgram"
    assert device["works_untraced"] is False
    assert "--timeout" in result["advice"][-1]
    # A process that was killed still has its mappings for a moment, and this waits for their end.
    wait = f"while grep -qsF {hanging} /proc/[0-9]*/maps; do sleep 0.05; done"
    shell.run("sh", "-c", wait)


def test_a_crash_is_ours_only_if_the_trial_works_untraced(xpuprof, shell):
    register(shell, faulty("in_traced_build", "crash", "pocl3"), faulty("in_build", "crash"))
    result, drivers = examine(xpuprof, "opencl", status=1)
    devices = [driver["devices"][0] for driver in drivers]
    assert [device["works_untraced"] for device in devices] == [True, False]
    assert all(device["failure"]["message"].endswith("in clBuildProgram") for device in devices)
    assert "fails only under xpuprof" in result["advice"][-2]
    assert "fails without xpuprof too" in result["advice"][-1]
    assert shell.files() == ["vendors"]


def test_what_a_driver_says_cannot_steer_the_terminal(xpuprof, shell):
    register(shell, faulty("in_build", "crash"))
    env = {"NULL_DRIVER_DEVICE": "odd\033[31m\u009b" + "long " * 40, "COLUMNS": "80"}
    page = xpuprof("doctor", "--api", "opencl", env=env, status=1).stdout
    assert "FAIL  crashed with signal: 11 (SIGSEGV) in clBuildProgram" in page
    assert r"It printed: \u{1b}[2Jlast words" in page
    assert page.endswith("0 of 1 device passed every check.\n")
    assert max(map(len, page.splitlines())) <= 80
    text = xpuprof("doctor", "--api", "opencl", "--format", "json", env=env, status=1).stdout
    assert not {"\033", "\u009b"} & set(page + text)


def test_a_driver_that_is_named_twice_is_listed_once(xpuprof):
    env = runtimes.opencl("pocl3")
    _, [alone] = examine(xpuprof, "opencl", env=env)
    _, drivers = examine(xpuprof, "opencl", env=env | {"OCL_ICD_FILENAMES": alone["library"]})
    assert [driver["library"] for driver in drivers] == [alone["library"]]


@pytest.mark.parametrize("variable", ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"])
def test_a_driver_that_a_variable_names_is_found(xpuprof, variable):
    library = faulty("in_build", "quit")
    _, [found] = examine(xpuprof, "opencl", env=runtimes.opencl() | {variable: str(library)}, status=1)
    assert (found["source"], Path(found["library"])) == (variable, library)
    assert [device["name"] for device in found["devices"]] == ["Null device"]
