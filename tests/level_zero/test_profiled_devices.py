"""Work is put down to the right driver, device, tile and engine, and what the driver tells is reported."""

from collections import Counter

import pytest

from harness.perfetto_importer import assert_imports_whole
from level_zero.agreement import assert_agrees, assert_unharmed, commands
from level_zero.builds import kernels, program
from level_zero.cases import on_current_loader
from level_zero.environment import BUILT_IN, two_drivers

pytestmark = pytest.mark.large


def assert_one_to_one(pairs):
    pairs = set(pairs)
    assert len({ours for ours, _ in pairs}) == len({theirs for _, theirs in pairs}) == len(pairs), pairs


def queues_of(trace):
    definitions = [event["args"] for event in trace.of_phase("M") if event["name"] == "xpuprof_queue"]
    return {queue["id"] + 1: queue for queue in definitions}


@on_current_loader
@pytest.mark.parametrize("hierarchy", ["COMPOSITE", "COMBINED", "FLAT"])
def test_busy_time_is_kept_for_each_tile_and_engine_of_two_devices(xpuprof, driver_log, hierarchy):
    many = {"ZE_TEST_DEVICES": "2", "ZE_TEST_TILES": "2", "ZE_FLAT_DEVICE_HIERARCHY": hierarchy}
    profile = xpuprof.run(program("every_engine"), env=BUILT_IN | many)
    pairs = assert_agrees(profile, driver_log, commands(driver_log))
    assert_unharmed(driver_log)

    queues, engines, tiles, places = queues_of(profile.trace), Counter(), Counter(), []
    for work, run in pairs:
        queue = queues[work.args["stream"]]
        assert queue["engine"]["kind"] == run["engine"]
        # A flat hierarchy shows each tile as a device, and nothing says that two belong together.
        assert queue["tile"] == (None if hierarchy == "FLAT" else run["tile"])
        ours = (queue["device"], queue["tile"], queue["engine"]["kind"], queue["engine"]["index"])
        places.append((ours, (run["device"], run["tile"], run["ordinal"], run["index"])))
        engines[ours] += work.duration
        if queue["tile"] is not None:
            tiles[ours[:2]] += work.duration
    assert_one_to_one(places)

    devices = profile.report["devices"]
    assert len(devices) == (4 if hierarchy == "FLAT" else 2)
    assert {(d["id"], t["tile"]): t["busy_ns"] for d in devices for t in d["tiles"]} == tiles
    assert {
        (d["id"], e["tile"], e["kind"], e["index"]): e["busy_ns"] for d in devices for e in d["engines"]
    } == engines
    if hierarchy == "COMPOSITE":
        assert_imports_whole(profile.trace)


@pytest.mark.parametrize("ddi_handles", ["0", "1"])
def test_two_drivers_are_two_devices(xpuprof, driver_log, ddi_handles):
    env = BUILT_IN | two_drivers() | {"ZE_TEST_DDI_HANDLES": ddi_handles}
    profile = xpuprof.run(program("every_engine"), env=env)

    pairs = assert_agrees(profile, driver_log, commands(driver_log))
    assert_one_to_one((work.args["device"], run["driver"]) for work, run in pairs)
    assert [(d["name"], d["api"]) for d in profile.report["devices"]] == [
        ("Level Zero test device", "Level Zero")
    ] * 2
    assert_unharmed(driver_log)


@on_current_loader
@pytest.mark.parametrize("drivers", [1, 2])
@pytest.mark.parametrize("line", ["counter_events intel", "regular_list 2", "default_context -"])
def test_handles_that_carry_their_tables_are_followed(xpuprof, driver_log, line, drivers):
    name, argument = line.split()
    env = BUILT_IN | {"ZE_TEST_DDI_HANDLES": "1"} | (two_drivers() if drivers == 2 else {})
    profile = xpuprof.run(program(name), argument, env=env)

    assert assert_agrees(profile, driver_log, commands(driver_log))
    assert_unharmed(driver_log)


@on_current_loader
def test_a_kernels_resources_and_shape_and_its_modules_build_are_the_drivers(xpuprof, driver_log):
    profile = xpuprof.run(program("kernel_properties"), env={"ZE_TEST_SPILL_BYTES": "96"})

    assert profile.stdout == "16 256 96\n"
    [row] = xpuprof.report("out.json", "--by", "shape")["kernels"]
    assert (row["name"], row["simd_width"], row["local_bytes"], row["spill_bytes"]) == (
        "reverse",
        16,
        256,
        96,
    )
    assert row["shape"] == {"global": [64, 1, 1], "local": [64, 1, 1]}
    [module], [build] = driver_log.records("module"), profile.report["builds"]
    assert build["name"] == "zeModuleCreate"
    assert build["duration_ns"] == pytest.approx(module["end_ns"] - module["start_ns"], rel=0.25)
    assert profile.report["runs"][0]["built_ns"] == build["duration_ns"]
    assert build["bytes"] == (kernels() / "counting.spv").stat().st_size


@on_current_loader
def test_peak_memory_is_the_most_device_memory_held_at_once(xpuprof, driver_log):
    profile = xpuprof.run(program("allocations"), env=BUILT_IN)

    [device] = profile.report["devices"]
    assert (device["peak_memory_bytes"], device["peak_memory_is_upper_bound"]) == (6_000_000, False)
    held = [event["args"]["bytes"] for event in profile.trace.of_phase("C")]
    assert held == [megabytes * 1_000_000 for megabytes in (1, 3, 2, 6, 2, 0)]
    assert [(row["name"], row["last_error"]) for row in profile.report["calls"] if row["errors"]] == [
        ("zeMemAllocDevice", "ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT")
    ]
