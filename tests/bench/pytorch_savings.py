"""Compares the saving that a finding predicts with the one that its fix gives, for PyTorch on an NVIDIA GPU.

Each program of tests/gpu/programs/mistakes has one mistake, on the line that is marked with its rule, and a
mended twin. docs/performance.md has the results."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from measures.bench import Spread, header, row

from gpu import toolkit
from harness import places
from harness.profiler import Profiler
from harness.shell import Shell, finish, read_line

MISTAKES = toolkit.PROGRAMS / "mistakes"
ALLOWED_ERROR = 0.25


@dataclass(frozen=True)
class Trial:
    """A program's processes, each of which waits for its turn on the GPU."""

    program: Path
    bare: subprocess.Popen[str]
    # By the name of their trace. The mended twin's is last.
    profiled: dict[str, subprocess.Popen[str]]

    @classmethod
    def start(cls, program: Path, shell: Shell, rounds: int, profiles: int) -> "Trial":
        profiled = {}
        for number, twin in enumerate([*["mistaken"] * profiles, "mended"]):
            trace = f"{program.stem}.{number}.{twin}.xpuprof"
            profiled[trace] = shell.start(
                places.binary(), "run", "-o", trace, "--", sys.executable, program, twin
            )
        bare = shell.start(sys.executable, program, *["mistaken", "mended"] * (1 + rounds))
        return cls(program, bare, profiled)

    @property
    def processes(self) -> list[subprocess.Popen[str]]:
        """The bare one comes amid the others, since the host's speed drifts."""
        first, *rest = self.profiled.values()
        return [first, self.bare, *rest]

    def planted(self) -> tuple[str, int]:
        """The rule that should be found, and its line."""
        lines = enumerate(self.program.read_text().splitlines(), 1)
        [found] = [(mark[1], n) for n, line in lines if (mark := re.search(r"# planted: (\S+)", line))]
        return found


def judge(trial: Trial, xpuprof: Profiler) -> bool:
    """Runs the processes in turn, and prints the program's row."""
    _, bare, *_ = (json.loads(finish(process, 0, "\n").stdout) for process in trial.processes)
    # The first round warms up.
    mistaken, mended = bare["ms_a_step"][2::2], bare["ms_a_step"][3::2]
    measured = Spread([slow - fast for slow, fast in zip(mistaken, mended, strict=True)])

    *reports, of_twin = (xpuprof.report(trace)["findings"] for trace in trial.profiled)
    rule, line = trial.planted()
    source = {"file": str(trial.program), "line": line}

    def is_planted(finding: Any) -> bool:
        return bool(finding["rule"] == rule and source.items() <= (finding["source"] or {}).items())

    ranks = [next((at for at, one in enumerate(found, 1) if is_planted(one)), 0) for found in reports]
    savings_ns = [sum(one["saving_ns"] for one in found if is_planted(one)) for found in reports]
    predicted = Spread([ns / bare["steps"] / 1e6 for ns in savings_ns])
    error = predicted.median / measured.median - 1
    in_twin = any(finding["rule"] == rule for finding in of_twin)
    is_met = set(ranks) == {1} and abs(error) <= ALLOWED_ERROR and not in_twin
    figures = [f"{Spread(mistaken).median:.2f}", measured.show(), predicted.show(), f"{error:+.0%}"]
    place, verdict = ", ".join(str(rank or "none") for rank in ranks), "met" if is_met else "MISSED"
    row(trial.program.stem, rule, place, *figures, "yes" if in_twin else "no", verdict)
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="of both twins, with no profiler")
    parser.add_argument("--profiles", type=int, default=3, help="profiled runs of each mistaken program")
    parser.add_argument("--keep", type=Path, help="a folder for the traces")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        shell = Shell(args.keep or Path(scratch), dict(os.environ))
        try:
            programs = sorted(path for path in MISTAKES.glob("*.py") if path.stem != "twins")
            trials = [Trial.start(program, shell, args.rounds, args.profiles) for program in programs]
            for trial in trials:
                for process in trial.processes:
                    read_line(process)
            figures = ["Step, ms", "Measured saving", "Predicted", "Error"]
            header("Program", "Rule", "Place among findings", *figures, "In the twin", "Target")
            verdicts = [judge(trial, Profiler(places.binary(), shell)) for trial in trials]
        finally:
            shell.close()
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
