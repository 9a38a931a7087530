"""Measures xpuprof's cost on an NVIDIA GPU, beside the bare program, CUPTI's floor, nsys and torch.profiler.

Each contender is a few live processes, since equal ones differ, and all take short turns in an order that
changes, since the machine drifts. A round gives each contender the mean of its turns. `bare again` shows
what is left of the noise. It exits with 1 if a target is missed. docs/performance.md has the results."""

import argparse
import contextlib
import itertools
import math
import os
import random
import re
import select
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from measures.bench import header, row

from gpu import toolkit
from harness import places
from harness.compiler import SHARED, build
from harness.profiler import Profiler
from harness.shell import DEADLINE_S, Shell, Word

ALWAYS_ON = ["--sample", "--keep-last", "10s", "--snapshot-on", "slow-step,hang"]
CALLBACKS, SAMPLED = "floor, callbacks alone", "floor, after one window"
# They cost so much more that one process and a few rounds tell.
PEERS, PEERS_ROUNDS = ("torch.profiler", "nsys"), 8


@dataclass(frozen=True)
class Workload:
    title: str
    program: Sequence[Word]
    # Steps or launches in each turn.
    turn: int
    # A contender, what it is compared with, and the largest ratio that is allowed.
    targets: Sequence[tuple[str, str, float]]
    is_pytorch: bool = False


@dataclass
class Contender:
    """A process that does as much work as a line in the pipe `requests` asks, and replies with its time."""

    name: str
    shell: Shell
    process: subprocess.Popen[str]
    requests: int
    replies: int
    turns_ns: list[int] = field(default_factory=list)

    @classmethod
    def start(cls, name: str, folder: Path, words: Sequence[Word], env: Mapping[str, str]) -> "Contender":
        folder.mkdir(parents=True)
        pipes = []
        for pipe in (folder / "requests", folder / "replies"):
            os.mkfifo(pipe)
            pipes.append(os.open(pipe, os.O_RDWR))
        shell = Shell(folder, {**os.environ, **env})
        with open(folder / "log", "w") as log:
            return cls(name, shell, shell.start(*words, stdout=log, stderr=log), pipes[0], pipes[1])

    @property
    def log(self) -> str:
        return (self.shell.folder / "log").read_text(errors="replace")

    def ask(self, amount: int) -> None:
        os.write(self.requests, b"%d\n" % amount)

    def answer(self) -> int:
        deadline = time.monotonic() + DEADLINE_S
        while self.process.poll() is None and time.monotonic() < deadline:
            if select.select([self.replies], [], [], 0.5)[0]:
                return int(os.read(self.replies, 64))
        sys.exit(f"{self.name} stopped answering:\n{self.log[-2000:]}")

    def evidence(self) -> str:
        """What it recorded. A profiler that saw nothing would look cheap, so that is an error."""
        if self.name.startswith("floor"):
            counts: list[str] = re.findall(r"floor: (.*[1-9].*)", self.log)
            if not counts or counts[0].startswith("0 ") != (self.name == CALLBACKS):
                sys.exit(f"{self.name} got the wrong records:\n{self.log[-2000:]}")
            return counts[0]
        if self.name == "nsys":
            return f"{sum(path.stat().st_size for path in self.shell.folder.glob('nsys.*')):,} bytes"
        if not self.name.startswith("xpuprof"):
            return ""
        report = Profiler(places.binary(), self.shell).report("out.json")
        count, timed = (sum(kernel[key] for kernel in report["kernels"]) for key in ("count", "timed"))
        if not timed or (timed != count and self.name in ("xpuprof", "xpuprof --no-python")):
            sys.exit(f"{self.name} timed {timed} kernels of {count}:\n{self.log[-2000:]}")
        return f"{count:,} kernels, {timed:,} timed, {len(report.get('lines', []))} lines"


def find_cupti() -> str:
    """For the floor, in a program that does not load CUPTI itself."""
    cuda = toolkit.tool("nvcc").resolve().parents[1]
    wheels = [folder for entry in sys.path for folder in Path(entry).glob("nvidia/*/lib")]
    folders = [cuda / "lib64", cuda / "extras/CUPTI/lib64", *wheels]
    return str(next(path for folder in folders for path in folder.glob("libcupti.so*")))


def start_all(workload: Workload, folder: Path, nsys: Path | None, with_peers: bool) -> list[Contender]:
    program, run = workload.program, (places.binary(), "run", "-o", "out.json")
    commands: dict[str, Sequence[Word]] = dict.fromkeys(
        ["bare", "bare again", "floor", CALLBACKS, SAMPLED], program
    )
    commands["xpuprof"] = [*run, "--", *program]
    commands["xpuprof --sample"] = [*run, "--sample", "--", *program]
    if workload.is_pytorch:
        commands["xpuprof always on"] = [*run, *ALWAYS_ON, "--", *program]
        commands["xpuprof --no-python"] = [*run, "--no-python", "--", *program]
        commands["torch.profiler"] = [*program, "profiler"]
    if nsys:
        options = ["--trace=cuda,nvtx", "--sample=none", "--cpuctxsw=none", "--output=nsys"]
        commands["nsys"] = [nsys, "profile", *options, *program]
    library = build(toolkit.PROGRAMS / "floor.c", flags=[*SHARED, "-ldl"])
    floor = {"CUDA_INJECTION64_PATH": str(library), "FLOOR_CUPTI": find_cupti()}
    envs = {
        "floor": floor,
        CALLBACKS: floor | {"FLOOR_MODE": "callbacks"},
        SAMPLED: floor | {"FLOOR_MODE": "sampled"},
    }
    return [
        Contender.start(name, folder / name.replace(" ", "_"), words, envs.get(name, {}))
        for name, words in commands.items()
        if with_peers or name not in PEERS
    ]


def take_turns(contenders: list[Contender], turn: int, seconds: float) -> None:
    """All warm up at once. The last round is the one in which the time runs out."""
    for contender in contenders:
        contender.ask(4 * turn)
    for contender in contenders:
        contender.answer()
    end = time.monotonic() + seconds
    for number in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
        for contender in random.sample(contenders, len(contenders)):
            if number < PEERS_ROUNDS or contender.name not in PEERS:
                contender.ask(turn)
                contender.turns_ns.append(contender.answer())


def with_interval(values: list[float]) -> str:
    """The median, and the range that holds the true one 19 times in 20."""
    ordered, outside = sorted(values), max(0, round(len(values) / 2 - 0.98 * math.sqrt(len(values))) - 1)
    return f"{statistics.median(values):.3f} ({ordered[outside]:.3f} to {ordered[-1 - outside]:.3f})"


def print_results(workload: Workload, contenders: list[Contender]) -> bool:
    """Returns whether every target is met."""
    groups = {one.name: [other for other in contenders if other.name == one.name] for one in contenders}
    rounds = {
        name: [statistics.mean(turns) for turns in zip(*(copy.turns_ns for copy in copies), strict=True)]
        for name, copies in groups.items()
    }

    def ratios(name: str, base: str) -> list[float]:
        return [ours / theirs for ours, theirs in zip(rounds[name], rounds[base], strict=False)]

    print(f"\n## {workload.title}, in {len(rounds['bare'])} rounds\n")
    header("", "µs each, by process", "Over bare (95% interval)", "Recorded by one")
    for name, copies in groups.items():
        each = (statistics.median(copy.turns_ns) / workload.turn / 1000 for copy in copies)
        evidence = [copy.evidence() for copy in copies]
        row(name, ", ".join(f"{us:.2f}" for us in each), with_interval(ratios(name, "bare")), evidence[0])
    print()
    verdicts = []
    for name, base, target in workload.targets:
        verdicts.append(statistics.median(ratios(name, base)) <= target)
        verdict = "met" if verdicts[-1] else "MISSED"
        print(f"{name} over {base}: {with_interval(ratios(name, base))}; the target of {target} is {verdict}")
    return all(verdicts)


def measure(workload: Workload, folder: Path, nsys: Path | None, seconds: float, copies: int) -> bool:
    contenders = []
    try:
        for copy in range(copies):
            contenders += start_all(workload, folder / str(copy), nsys, with_peers=copy == 0)
        take_turns(contenders, workload.turn, seconds)
        for contender in contenders:
            contender.ask(0)
        for contender in contenders:
            with contextlib.suppress(subprocess.TimeoutExpired):
                contender.process.wait(10 if contender.name == "nsys" else DEADLINE_S)
        return print_results(workload, contenders)
    finally:
        for contender in contenders:
            contender.shell.close()


def pytorch() -> Workload:
    targets = [
        ("xpuprof", "floor", 1.05),
        ("xpuprof --sample", "bare", 1.03),
        ("xpuprof always on", "bare", 1.03),
    ]
    program: list[Word] = [sys.executable, toolkit.PROGRAMS / "turns.py"]
    return Workload("A host-bound step of a PyTorch transformer", program, 4, targets, is_pytorch=True)


def training() -> Workload:
    program: list[Word] = [sys.executable, toolkit.PROGRAMS / "turns.py", "large"]
    targets = [("xpuprof always on", "bare", 1.03)]
    return Workload("A device-bound step of the same transformer", program, 3, targets, is_pytorch=True)


def kernels() -> Workload:
    program: list[Word] = [toolkit.build("scenes.cu"), "turns", 11]
    return Workload("Kernels of about 13 µs", program, 1500, [("xpuprof", "bare", 1.03)])


def launches() -> Workload:
    return Workload("Empty kernels", [toolkit.build("scenes.cu"), "turns", 0], 4000, [])


def main() -> None:
    workloads = {"pytorch": pytorch, "training": training, "kernels": kernels, "launches": launches}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=workloads)
    parser.add_argument("--nsys", type=Path, help="the nsys to compare with")
    parser.add_argument("--seconds", type=float, default=120, help="of turns, for each workload")
    parser.add_argument("--copies", type=int, default=3, help="processes for each contender")
    parser.add_argument("--keep", type=Path, help="a new folder, for each contender's trace and log")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        verdicts = [
            measure(
                workloads[name](), (args.keep or Path(scratch)) / name, args.nsys, args.seconds, args.copies
            )
            for name in ([args.only] if args.only else workloads)
        ]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
