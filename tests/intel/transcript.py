"""What one run of a program did on Intel's driver, read from the witness's log and the program's output."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

# What LogWaitingForCompletion prints, before the task count that has been reached.
LOGGED_WAIT = re.compile(r"driver: Waiting for task count (\d+) ")
LOGGED = "the driver logged a wait"
TICKS = re.compile(r"ticks (\d+) (\d+)")


@dataclass
class Transcript:
    status: int
    output: list[str] = field(default_factory=list)
    # For each thread, in order of first call: "NAME gave RESULT", after a line for each wait in that call.
    threads: list[list[str]] = field(default_factory=list)
    # For each call that is made in order to wait: its name, and the oldest call with work unfinished.
    progress: list[tuple[str, int]] = field(default_factory=list)
    # Errors that the driver gave to calls which xpuprof added.
    refusals: Counter[str] = field(default_factory=Counter)
    uses_after_free: Counter[str] = field(default_factory=Counter)
    # For each pair of timestamps that the program printed, the shapes of the kernels that ran between them.
    kernels_in_ticks: list[Counter[str]] = field(default_factory=list)
    totals: Counter[str] = field(default_factory=Counter)

    @property
    def calls(self) -> Counter[str]:
        return Counter(line.split()[0] for lines in self.threads for line in lines if " gave " in line)


def _comparable(line: str) -> str:
    """Timestamps and addresses differ from run to run. Whether a program gets any does not."""
    if times := TICKS.fullmatch(line):
        return "ticks of some work" if 0 < int(times[1]) < int(times[2]) else "no ticks"
    if line.startswith(("result ", "checksum ")):
        return "a value that no kernel or copy wrote"
    return re.sub(r"\b0x[0-9a-f]{9,}\b", "ADDRESS", line)


def _lies_between(start: int, tick: int, end: int) -> bool:
    """Some products keep only 32 bits of a timestamp."""
    return start < end and (tick - start) % 2**32 <= end - start


def _calls_and_waits(lines: list[str], progress: list[tuple[str, int]]) -> Iterator[str]:
    """One thread's lines. A call that is made in order to wait adds to `progress` in place of its waits."""
    waits: list[str] = []
    oldest_unfinished = None
    for line, following in pairwise([*lines, ""]):
        if wanted := LOGGED_WAIT.match(line):
            # A wait for a task count that has been reached does not block.
            if int(following.split()[-1]) < int(wanted[1]) and LOGGED not in waits:
                waits.append(LOGGED)
        elif line.startswith("waited in "):
            waits.append(line)
        elif line.startswith("unfinished from call "):
            oldest_unfinished = int(line.split()[-1])
        elif " gave " in line:
            name = line.split()[0]
            if oldest_unfinished is None:
                yield from (f"{wait} in {name}" if wait == LOGGED else wait for wait in waits)
            else:
                progress.append((name, oldest_unfinished))
            yield line
            waits, oldest_unfinished = [], None
        elif not line.startswith("driver: "):
            yield line
    # The driver waits for all work as it is unloaded, and logs that.
    yield from (wait for wait in waits if wait != LOGGED)


def read(status: int, stdout: str, log: str) -> Transcript:
    transcript = Transcript(status)
    for line in stdout.splitlines():
        if line.startswith(("held ", "grew ")):
            name, size = line.split()
            transcript.totals[name] = int(size)
        else:
            transcript.output.append(_comparable(line))

    threads, kernels = defaultdict(list), []
    for entry in log.splitlines():
        thread, line = entry.split(" ", 1)
        if line.startswith("total "):
            _, name, value = line.split()
            transcript.totals[name] += int(value)
        elif line.startswith("kernel "):
            kernels.append(line.split()[1:])
        elif line.startswith("refused "):
            transcript.refusals[line] += 1
        elif line.startswith(("write after free", "the GPU ran into freed")):
            transcript.uses_after_free[line] += 1
        else:
            threads[thread].append(line)
    for start, end in TICKS.findall(stdout):
        inside = (shape for shape, middle in kernels if _lies_between(int(start), int(middle), int(end)))
        transcript.kernels_in_ticks.append(Counter(inside))
    # The driver's own threads make no call, and hold up nobody.
    of_the_program = (
        lines for lines in threads.values() if not all(line.startswith("driver: ") for line in lines)
    )
    transcript.threads = [list(_calls_and_waits(lines, transcript.progress)) for lines in of_the_program]
    return transcript
