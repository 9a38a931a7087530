"""Records a program on a driver, and replays it where no driver can be found."""

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.profiler import Profiler
from harness.runtimes import opencl
from harness.shell import Env, Word

Result = subprocess.CompletedProcess[str]


def without_drivers(machine: Mapping[str, str]) -> dict[str, str]:
    """The loaders stay, as does the folder from which the Level Zero programs read their SPIR-V."""
    kept = {name: value for name, value in machine.items() if name == "ZE_TEST_KERNELS" or name[:3] != "ZE_"}
    return kept | opencl()


@dataclass(frozen=True)
class Recording:
    path: Path
    program: Sequence[Word]
    machine: Mapping[str, str]
    result: Result


class Recorder:
    """A `machine` is the variables that select drivers and loaders, and any that the program always needs."""

    def __init__(self, xpuprof: Profiler) -> None:
        self._xpuprof = xpuprof

    def record(
        self,
        machine: Mapping[str, str],
        *program: Word,
        env: Env = None,
        status: int = 0,
        to: Path | None = None,
    ) -> Recording:
        path = to or self._xpuprof.shell.folder / "bug.rec"
        everything = {**machine, **(env or {})}
        result = self._xpuprof("record", "-o", path, "--", *program, env=everything, status=status)
        return Recording(path, program, machine, result)

    def replay(
        self,
        recording: Recording,
        *program: Word,
        env: Env = None,
        status: int | None = 0,
        options: Sequence[Word] = (),
    ) -> Result:
        """Replays `program`, or else the one that was recorded."""
        words = ["replay", *options, recording.path, "--", *(program or recording.program)]
        everything = without_drivers(recording.machine) | dict(env or {})
        return self._xpuprof(*words, env=everything, status=status)

    def assert_replays(self, recording: Recording, env: Env = None) -> None:
        replayed = self.replay(recording, env=env, status=recording.result.returncode)
        assert replayed.stdout == recording.result.stdout
        assert "diverged" not in replayed.stderr

    def round_trip(self, machine: Mapping[str, str], *program: Word, status: int = 0) -> str:
        """Records and replays. Both runs must end with `status` and print the same, which is returned."""
        recording = self.record(machine, *program, status=status)
        self.assert_replays(recording)
        return recording.result.stdout
