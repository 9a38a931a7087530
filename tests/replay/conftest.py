"""Fixtures for recording and replaying."""

import pytest

pytest.register_assert_rewrite("replay.recorder")

from harness.runtimes import opencl  # noqa: E402
from replay.recorder import Recorder  # noqa: E402
from replay.stages import STAGES  # noqa: E402

FOREIGN = ("ZE_", "ZEL_", "ZES_", "ZET_", "UR_", "SYCL_", "CCACHE", "PYOPENCL_", "OPENCV_")


@pytest.fixture
def recorder(xpuprof, shell):
    """Leaves `shell` with no driver at all, so that only a recording's `machine` brings one."""
    shell.env = {name: value for name, value in shell.env.items() if not name.startswith(FOREIGN)} | opencl()
    return Recorder(xpuprof)


@pytest.fixture(params=STAGES)
def stage(request):
    """Each API in turn. To choose one, parametrize the test on `stage`."""
    return request.param


@pytest.fixture(scope="session")
def usual_recordings():
    return {}


@pytest.fixture
def usual(recorder, stage, usual_recordings, tmp_path_factory):
    """The program `changes` with nothing changed. It is recorded once, so tests leave the file as it is."""
    if stage not in usual_recordings:
        path = tmp_path_factory.mktemp(stage.name) / "usual.rec"
        recording = recorder.record(stage.machine(), stage.program("changes"), to=path)
        assert recording.result.stdout == "result: 3 to 192\ndone\n"
        usual_recordings[stage] = recording
    return usual_recordings[stage]
