"""Level Zero is profiled beside OpenCL, the loader's layers and other tools, with nothing counted twice."""

import pytest

from harness.places import PROGRAMS
from harness.runtimes import drivers, opencl
from level_zero.agreement import assert_agrees, assert_unharmed, commands
from level_zero.builds import program
from level_zero.cases import on_current_loader
from level_zero.environment import BUILT_IN

pytestmark = pytest.mark.large


@on_current_loader
def test_a_tool_that_turns_the_tracing_layer_on_and_off_sees_what_it_saw(xpuprof, driver_log):
    profile = xpuprof.run(program("other_tracer"), env=BUILT_IN)

    assert profile.stdout.split() == ["0", "2", "2", "4", "4"]
    profile.assert_complete({"increment": 10})
    assert profile.calls["zeCommandListAppendLaunchKernel"] == 10
    assert_agrees(profile, driver_log, commands(driver_log))
    assert_unharmed(driver_log)


@on_current_loader
@pytest.mark.parametrize(
    "layers",
    [
        ["ZE_ENABLE_TRACING_LAYER"],
        ["ZE_ENABLE_LOADER_INTERCEPT"],
        ["ZE_ENABLE_VALIDATION_LAYER", "ZE_ENABLE_PARAMETER_VALIDATION"],
    ],
    ids=lambda names: names[0],
)
def test_the_loaders_layers_change_nothing(xpuprof, driver_log, layers):
    profile = xpuprof.run(program("pool_events"), env=BUILT_IN | dict.fromkeys(layers, "1"))

    assert profile.calls["zeCommandListAppendLaunchKernel"] == 6
    assert_agrees(profile, driver_log, commands(driver_log))
    assert_unharmed(driver_log)


@on_current_loader
@drivers("pocl3", "intel")
def test_a_program_that_uses_both_apis_gets_one_timeline(xpuprof, driver_log, driver):
    """The Level Zero driver builds and launches on Intel's OpenCL runtime, and none of that may show."""
    both = program("both_apis", PROGRAMS / "opencl/queue.c", libraries=["-lOpenCL"])
    profile = xpuprof.run(both, env=opencl(driver))

    profile.assert_complete({"increment": 6, "decrement": 4})
    assert [kernel.name for kernel in profile.trace.kernels] == (["increment"] * 3 + ["decrement"] * 2) * 2
    api_of = {device["id"]: device["api"] for device in profile.report["devices"]}
    assert {(row["name"], api_of[row["device"]]) for row in profile.report["kernels"]} == {
        ("increment", "Level Zero"),
        ("decrement", "OpenCL"),
    }
    counted = ["zeCommandListAppendLaunchKernel", "clEnqueueNDRangeKernel", "clBuildProgram", "clFinish"]
    assert [profile.calls[name] for name in counted] == [6, 4, 1, 2]
    assert len(profile.report["processes"]) == 1
    profile.trace.assert_sound()
    assert_unharmed(driver_log)
