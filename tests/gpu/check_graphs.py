"""Graphs that change while the program runs. Its kernels count their own launches."""

import pytest
import toolkit
from gpu_profiler import last_json

pytestmark = pytest.mark.parametrize("options", [[], ["--sample"]], ids=["all timed", "sampled"])


@pytest.fixture(scope="session")
def graphs():
    return toolkit.build("graphs.cu")


@pytest.mark.parametrize("scene", ["recaptured", "updated"])
def test_every_kernel_is_counted(xpuprof, graphs, scene, options):
    profile = xpuprof.run_compact(graphs, scene, 12, options=options)

    assert profile.launches == last_json(profile.stdout)
    assert all(profile.timed.values())
    assert (profile.timed == profile.launches) == (not options)
    assert profile.report["lost"]["untimed"] == 0


def test_a_loop_on_the_device(xpuprof, graphs, options):
    profile = xpuprof.run_compact(graphs, "conditional", 4, options=options)

    ran = last_json(profile.stdout)
    assert profile.launches == ran | {"repeat": ran["inside"]}
