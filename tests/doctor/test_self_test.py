"""The self-test on sound drivers, and on drivers with one fault, with xpuprof or without it."""

from collections import Counter
from pathlib import Path

import pytest

from doctor.forms import COLUMNS, detail, faults, self_test
from harness import runtimes
from harness.compiler import SHARED, build
from level_zero.driver_log import DriverLog
from level_zero.environment import on_test_driver

# These always run.
OPENCL_REFERENCE = "profiling/kernel/event"
LEVEL_ZERO_REFERENCE = "immediate/kernel/timestamp"
# OpenCL has no form of this name.
REFERENCE_ALONE = "--form=graph/"
ONE_FORM = ["--form", "with-properties/"]


def assert_all_pass(forms):
    for name, form in forms.items():
        unchecked = {"waits": "unchecked"} if "synchronous" in name else {}
        verdicts = {check["name"]: check["verdict"] for check in form["checks"]}
        assert (form["status"], verdicts) == ("passed", dict.fromkeys(COLUMNS, "passed") | unchecked), form


def misbehaving(fault, **switches):
    library = runtimes.library_of("pocl3")
    link = ["-Wl,--no-as-needed", library if "/" in library else f"-l:{library}"]
    driver = build(Path(__file__).with_name("misbehaving_driver.c"), flags=[*SHARED, *link])
    return {"OCL_ICD_VENDORS": str(driver), "FAULT": fault} | switches


@runtimes.drivers("pocl3", "intel")
def test_a_sound_opencl_device_passes_in_every_form(xpuprof, shell, driver):
    result, forms = self_test(xpuprof, "opencl", status=0, env=runtimes.opencl(driver))
    assert_all_pass(forms)
    assert {"profiling", "in-order", "out-of-order", "command-buffer"} < {
        name.split("/")[0] for name in forms
    }
    assert "of its own event's duration" in detail(forms[OPENCL_REFERENCE], "times")
    assert (result["advice"], shell.files()) == ([], [])


@pytest.mark.large
def test_a_sound_level_zero_device_passes_in_every_form(xpuprof):
    _, forms = self_test(xpuprof, "level-zero", status=0, env=on_test_driver())
    assert_all_pass(forms)
    lists = {"immediate", "immediate-copy-engine", "regular-in-order", "appended", "mutable", "graph"}
    assert lists < {name.split("/")[0] for name in forms}


@pytest.mark.large
def test_a_form_is_what_its_name_says_and_one_that_the_loader_lacks_is_not_passed(xpuprof, shell):
    log = DriverLog(shell.folder / "driver.jsonl")
    chosen = ["regular-copy-engine/copy/no-event", "regular/indirect/", "mutable/kernel/no-event"]
    words = ["doctor", "--self-test", "--api=level-zero", *(f"--form={part}" for part in chosen)]
    page = xpuprof(*words, env=on_test_driver("1.8", log.path) | {"COLUMNS": "80"}).stdout
    assert "    regular/\n      indirect/no-event                " + "ok     " * 5 + "ok\n" in page
    assert "    mutable/\n      kernel/no-event                  not offered\n" in page
    assert "3 forms passed, 1 not offered (no zeCommandListGetNextCommandIdExp)" in page
    assert all(fact in page for fact in ["xpuprof 0.", "Level Zero test device", "driver 1.15.38000"])
    runs = [run for run in log.runs("kernel") + log.runs("copy") if run.get("bytes") != 65536]
    assert Counter((run["call"], run["via"], run["engine"]) for run in runs) == {
        ("zeCommandListAppendLaunchKernel", "zeCommandListAppendLaunchKernel", "compute"): 2 * 1810,
        ("zeCommandListAppendLaunchKernelIndirect", "zeCommandQueueExecuteCommandLists", "compute"): 2 * 1810,
        ("zeCommandListAppendMemoryCopy", "zeCommandQueueExecuteCommandLists", "copy"): 2 * 1810,
    }
    # That one is a question, to which a refusal is an answer.
    assert {record["call"] for record in log.records("refused")} <= {"zexEventGetDeviceAddress"}
    assert not log.records("misuse")


@pytest.mark.large
@pytest.mark.parametrize(
    ("switch", "column", "cause"),
    [
        ("JUNK_TIMESTAMPS=50", "times", "its own timestamps make a command"),
        ("DRIFT_PPM=-300000", "times", "of the host's clock"),
        ("NEVER_READY=50", "calls", "an event is not ready after the wait for it"),
        ("NEVER_SIGNAL=50", "calls", "hung for 8.00 s in zeEventHostSynchronize"),
        ("LOST_AFTER=100", "calls", "failed with ZE_RESULT_ERROR_DEVICE_LOST"),
    ],
)
def test_a_test_driver_that_misbehaves_fails_and_takes_the_blame(xpuprof, switch, column, cause):
    name, value = switch.split("=")
    env = on_test_driver() | {f"ZE_TEST_{name}": value}
    words = ["--form=regular/kernel/no-event", "--timeout=8s" if name == "NEVER_SIGNAL" else "--timeout=30s"]
    result, forms = self_test(xpuprof, "level-zero", *words, status=1, env=env)
    culprit = forms["regular/kernel/no-event" if name == "LOST_AFTER" else LEVEL_ZERO_REFERENCE]
    assert faults(culprit)[column] == culprit["status"] == "driver_fault"
    assert detail(culprit, column).startswith("without xpuprof, ")
    assert cause in detail(culprit, column)
    assert "failed" not in {form["status"] for form in forms.values()}
    assert "without xpuprof too" in result["advice"][-1]


@pytest.mark.parametrize(
    ("fault", "column", "cause"),
    [
        ("answer", "calls", "CL_QUEUE_PROPERTIES gives [42] under xpuprof, and [2] without it"),
        ("unseen", "count", "the trace has 0 commands for 1,810"),
        ("shorten", "times", "by its own event lasts"),
        ("stall", "waits", "clEnqueueNDRangeKernel waits for the device only under xpuprof"),
        ("leak", "memory", "B a command"),
        ("map", "memory", "4.10 kB a command"),
    ],
)
def test_a_fault_that_only_profiling_meets_fails_its_own_column(xpuprof, fault, column, cause):
    env = misbehaving(fault, FAULT_WHEN="profiled")
    result, forms = self_test(xpuprof, "opencl", REFERENCE_ALONE, status=1, env=env)
    [form] = forms.values()
    assert (form["status"], faults(form)) == ("failed", {column: "failed"})
    assert cause in detail(form, column)
    assert "only under xpuprof" in result["advice"][-1]


@pytest.mark.parametrize(("when", "verdict"), [({"FAULT_WHEN": "profiled"}, "failed"), ({}, "driver_fault")])
def test_a_wrong_result_is_ours_only_if_the_bare_run_is_right(xpuprof, when, verdict):
    _, forms = self_test(xpuprof, "opencl", *ONE_FORM, status=1, env=misbehaving("skip", **when))
    spoiled, sound = forms.values()
    assert faults(spoiled)["result"] == spoiled["status"] == verdict
    assert detail(spoiled, "result").endswith("word 0 of device memory is 1809, not 1810")
    assert sound["status"] == "passed"


@pytest.mark.parametrize(
    ("fault", "column", "verdict"), [("stall", "waits", "unchecked"), ("map", "memory", "passed")]
)
def test_what_a_driver_does_to_any_program_is_no_harm_of_ours(xpuprof, fault, column, verdict):
    _, forms = self_test(xpuprof, "opencl", REFERENCE_ALONE, status=0, env=misbehaving(fault))
    [check] = (check for check in forms[OPENCL_REFERENCE]["checks"] if check["name"] == column)
    assert check["verdict"] == verdict


def test_a_stall_that_does_not_come_again_is_no_failure(xpuprof, shell):
    env = misbehaving("stall", FAULT_WHEN="profiled", FAULT_ONCE=str(shell.folder / "once"))
    _, forms = self_test(xpuprof, "opencl", REFERENCE_ALONE, status=0, env=env)
    assert forms[OPENCL_REFERENCE]["attempts"] >= 2


@pytest.mark.parametrize(
    ("fault", "when", "word", "cause"),
    [
        (
            "crash",
            {"FAULT_WHEN": "profiled"},
            "FAIL",
            "under xpuprof, crashed with signal: 6 (SIGABRT) in clEnqueueNDRangeKernel",
        ),
        ("refuse", {}, "DRIVER", "without xpuprof, clEnqueueNDRangeKernel failed with CL_OUT_OF_RESOURCES"),
    ],
)
def test_a_form_that_stops_names_its_call_and_hides_no_other(xpuprof, fault, when, word, cause):
    words = ["--form=out-of-order/kernel/no-event", "--form=out-of-order/copy/"]
    env = misbehaving(fault, **when) | {"COLUMNS": "80"}
    page = xpuprof("doctor", "--self-test", "--api=opencl", *words, env=env, status=1).stdout
    rows = [line.split() for line in page.splitlines()]
    assert ["kernel/no-event", "-", word, "-", "-", "-", "-"] in rows
    assert ["copy/no-event", *["ok"] * 6] in rows
    assert f"{word} calls of out-of-order/kernel/no-event: {cause}" in " ".join(page.split())
    assert page.endswith("0 of 1 device passed every check.\n")


def test_a_fake_clock_is_the_drivers_fault_in_forms_that_cannot_see_it(xpuprof):
    _, forms = self_test(
        xpuprof, "opencl", *ONE_FORM, "--form=out-of-order/copy", status=1, env=runtimes.opencl("rusticl")
    )
    assert [faults(form).get("times") for form in forms.values()] == ["driver_fault", "driver_fault", None]
    assert forms["out-of-order/copy/no-event"]["lacks"] == "no out-of-order queues"


def test_every_device_must_pass_and_one_that_cannot_start_runs_no_more_forms(xpuprof, shell):
    flags = [*SHARED, "-DWHEN=in_build", "-DWHAT=crash", "-Wl,--no-as-needed", runtimes.library_of("null")]
    env = {"OCL_ICD_FILENAMES": str(build("opencl/faulty_driver.c", flags=flags))}
    page = xpuprof("doctor", "--self-test", "--api=opencl", *ONE_FORM, env=env, status=1).stdout
    assert "0 forms passed, 1 failed through the driver's fault, 1 not run" in page
    assert page.endswith("1 of 2 devices passed every check.\n")


def test_a_form_must_have_a_name_and_a_self_test(xpuprof):
    assert "no form has that" in xpuprof("doctor", "--self-test", "--form=nothing", status=2).stderr
    assert "--self-test" in xpuprof("doctor", "--form=regular", status=2).stderr
