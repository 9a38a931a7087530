"""Real SYCL programs under xpuprof. dpnp_work.py checks its own results against NumPy's."""

import json

import pytest

from harness.perfetto_importer import assert_imports_whole
from harness.places import VENV
from level_zero.agreement import assert_agrees, commands, other_warnings
from level_zero.builds import PROGRAMS
from level_zero.cases import on_current_loader
from level_zero.environment import DPNP, two_drivers

pytestmark = [pytest.mark.large, on_current_loader]

SUBMITTED_BY = {
    "v1": "zeCommandListAppendLaunchKernel",
    "v1-regular-lists": "zeCommandQueueExecuteCommandLists",
    "v2": "zeCommandListAppendLaunchKernelWithArguments",
}


def test_every_kernel_of_dpnp_is_timed_and_its_own_event_keeps_the_time(xpuprof, driver_log, adapter):
    profile = xpuprof.run(*DPNP)

    assert driver_log.complaints() == []
    assert_agrees(profile, driver_log, commands(driver_log))
    assert profile.report["lost"]["untimed"] == 0
    assert other_warnings(profile) == []
    kernels = driver_log.runs("kernel")
    assert {run["via"] for run in kernels} == {SUBMITTED_BY[adapter]}

    assert any("oneapi3mkl2vm" in run["name"] for run in kernels)
    for expected in ("add_contig_kernel<int, int, int", "reduction"):
        assert any(expected in name for name in profile.launches)
    assert not [name for name in profile.launches if "_ZTS" in name or "typeinfo" in name or len(name) > 110]

    event = json.loads(profile.stdout)
    logged_ns = kernels[-1]["end_ns"] - kernels[-1]["start_ns"]
    assert event["end_ns"] - event["start_ns"] == pytest.approx(logged_ns, abs=driver_log.tick_ns() + 1)
    if adapter == "v2":
        assert_imports_whole(profile.trace)


@pytest.mark.parametrize("adapter", ["v2"], indirect=True)
def test_each_command_of_a_graph_that_sycl_has_the_driver_record_is_timed(
    xpuprof, shell, driver_log, adapter
):
    [library] = VENV.glob("lib/libsycl.so.?")
    flags = [
        "-std=c++17",
        "-Wall",
        "-Werror",
        "-DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING",
        "-isystem",
        VENV / "include",
    ]
    link = [library, f"-Wl,-rpath,{library.parent},--allow-shlib-undefined"]
    shell.run("c++", *flags, PROGRAMS / "sycl_native_graph.cpp", *link, "-o", "graph")
    profile = xpuprof.run(shell.folder / "graph")

    assert {run["via"] for run in driver_log.runs("kernel")} == {"zeCommandListAppendGraphExt"}
    assert driver_log.complaints() == driver_log.hazards() == []
    assert_agrees(profile, driver_log, commands(driver_log))
    profile.assert_complete({"increment": 5, "twice": 5})


def test_the_adapters_link_the_loader_statically(shell, loader):
    """So the test above is also the test of the static loader."""
    for adapter in ("level_zero", "level_zero_v2"):
        library = VENV / f"lib/libur_adapter_{adapter}.so.0"
        assert "libze_loader" not in shell.run("readelf", "--dynamic", library).stdout
        assert b"zeGetGlobalProcAddrTable" in library.read_bytes()


# Adapter v2 crashes where the loader wraps handles, because it leaves the default context unwrapped.
@pytest.mark.parametrize(("adapter", "ddi_handles"), [("v1", "0"), ("v2", "1")], indirect=["adapter"])
def test_dpnp_is_timed_among_two_drivers_of_two_devices_of_two_tiles(
    xpuprof, driver_log, adapter, ddi_handles
):
    many = {"ZE_TEST_DEVICES": "2", "ZE_TEST_TILES": "2", "ZE_TEST_DDI_HANDLES": ddi_handles}
    profile = xpuprof.run(*DPNP, env=two_drivers() | many | {"ZE_FLAT_DEVICE_HIERARCHY": "FLAT"})

    assert len(driver_log.records("init")) == 2
    assert driver_log.complaints() == []
    pairs = assert_agrees(profile, driver_log, commands(driver_log))
    assert len({work.args["device"] for work, _ in pairs}) == 1
