"""Under `--check-transfers`, programs do what they do alone, and other people's get only true findings."""

import sys

import pytest

from harness.compiler import build
from harness.places import PROGRAMS, VENV
from harness.runtimes import drivers, opencl
from level_zero.cases import CASES
from level_zero.driver_log import DriverLog
from level_zero.environment import ADAPTERS, on_test_driver
from transfers.scripts import CHECK, kinds


@pytest.mark.parametrize("form", ["buffers", "images"])
def test_each_form_of_opencl_command_passes_through(xpuprof, form):
    profile = xpuprof.run_unchanged(build("opencl/transfers.c"), form, options=CHECK)

    assert kinds(profile) == {}


def test_calls_that_the_driver_refuses_fail_as_they_would(xpuprof):
    assert kinds(xpuprof.run_unchanged(build("opencl/failures.c"), options=CHECK)) == {}


@drivers("pocl3", "intel")
def test_threads_on_out_of_order_queues_are_judged_exactly_amid_bad_copies(xpuprof, driver):
    profile = xpuprof.run_unchanged(build("transfers/threads.c"), env=opencl(driver), options=CHECK)

    assert "0" not in profile.stdout.split()
    assert kinds(profile) == {"redundant": 200, "outward": 200, "return": 200}


# Ways of submitting that scripts lack. The first uploads one array three times, and never reads it.
FORMS = {
    "every_engine": {"redundant": 2, "unused": 1},
    **{line: {} for line in ("append_lists", "copy_forms", "gated_list", "graph core", "mutable_list")},
}


@pytest.mark.large
@pytest.mark.parametrize(
    ("case", "loader"),
    [
        pytest.param(case, one, id=f"{case.line}-{one}")
        for case in CASES
        if case.line in FORMS
        for one in case.loaders
    ],
)
def test_each_form_of_level_zero_command_passes_through(xpuprof, shell, case, loader):
    log = DriverLog(shell.folder / "driver.jsonl")
    profile = xpuprof.run(
        *case.command(), env=on_test_driver(loader, log.path) | case.quickly(), options=CHECK
    )

    assert (log.complaints(), log.kernel_names()) == ([], case.kernels)
    assert log.leaked() == {"events": 0, "pools": 0}
    assert kinds(profile) == FORMS[case.line]


@pytest.mark.large
@pytest.mark.parametrize("api", ["opencl", "level-zero"])
def test_dpnp_has_a_round_trip_only_where_numpy_changes_nothing(xpuprof, api):
    on_opencl = opencl("intel") | {"ONEAPI_DEVICE_SELECTOR": "opencl:*", "LD_LIBRARY_PATH": str(VENV / "lib")}
    env = on_opencl if api == "opencl" else on_test_driver() | ADAPTERS["v2"]
    profile = xpuprof.run(sys.executable, PROGRAMS / "clients/dpnp_round_trips.py", env=env, options=CHECK)

    assert kinds(profile) == {"outward": 3, "return": 3}
    assert "cannot follow" not in profile.stderr
