"""Graphs that change, and work that the device launches. Kernels count their own launches."""

import pytest
import toolkit
from gpu_profiler import last_json, notices


@pytest.fixture(scope="session")
def graphs():
    return toolkit.build("graphs.cu")


@pytest.fixture(scope="session")
def nested():
    return toolkit.build("nested.cu", "-rdc=true", "-lcudadevrt")


@pytest.mark.parametrize("options", [[], ["--sample"]], ids=["all timed", "sampled"])
@pytest.mark.parametrize("scene", ["recaptured", "updated"])
def test_every_kernel_is_counted(xpuprof, graphs, scene, options):
    profile = xpuprof.run_compact(graphs, scene, 12, options=options)

    assert profile.launches == last_json(profile.stdout)
    assert all(profile.timed.values())
    assert (profile.timed == profile.launches) == (not options)
    assert profile.report["lost"]["untimed"] == 0


@pytest.mark.parametrize(
    "options", [[], ["--sample"], ["--start-paused"]], ids=["all timed", "sampled", "paused"]
)
def test_a_loop_on_the_device(xpuprof, graphs, options):
    profile = xpuprof.run_compact(graphs, "conditional", 4, options=options)

    ran = last_json(profile.stdout)
    profile.assert_complete(ran | {"repeat": ran["inside"]})
    assert profile.report["lost"]["processes"] == 0


def test_kernels_that_launch_kernels_still_do_and_are_timed(xpuprof, nested):
    """CUPTI has no record of their children."""
    profile = xpuprof.run(nested, "kernels", 20)

    assert last_json(profile.stdout) == {"inside": 20}
    profile.assert_complete({"parent": 20})


def test_a_graph_that_a_kernel_launches_is_said_to_be_missing(xpuprof, nested):
    profile = xpuprof.run(nested, "graphs", 20)

    assert (last_json(profile.stdout), profile.launches) == ({"inside": 20}, {"launcher": 20})
    assert any("graph that kernels can launch" in notice for notice in notices(profile))
    assert "nothing lost" not in profile.stderr
