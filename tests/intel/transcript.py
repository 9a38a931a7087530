"""What one run of a program did on Intel's driver.

The witness, the driver and the program append to one file, so the driver's lines lie among the calls.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

ENTRY = re.compile(
    r"\[witness (?P<thread>\d+)\] (?P<line>.*)\n"
    # The rest is what LogWaitingForCompletion prints.
    r"|\nWaiting for task count (?P<wanted>\d+) at .* Current value: (?P<reached>\d+)( \d+)*\n"
    r"|\nWaiting completed\. Current value:( \d+)*\n"
    r"|\n(Waiting for TS (0x[0-9a-f]+|completed)|Checking TS 0x[0-9a-f]+|TS (not )?ready)"
)
# The driver logs only one of the ways in which these wait. The witness sees them all.
IS_A_WAIT = re.compile(r"ze\w+Synchronize |clFinish |clWaitForEvents ")


@dataclass
class Transcript:
    status: int
    output: list[str] = field(default_factory=list)
    # For each thread, in order of first call: "NAME gave RESULT", after a line for each wait in that call.
    threads: list[list[str]] = field(default_factory=list)
    # Errors that the driver gave to calls which xpuprof added.
    refusals: Counter[str] = field(default_factory=Counter)
    uses_after_free: Counter[str] = field(default_factory=Counter)
    totals: Counter[str] = field(default_factory=Counter)

    @property
    def calls(self) -> Counter[str]:
        return Counter(line.split()[0] for lines in self.threads for line in lines if " gave " in line)


def _comparable(line: str) -> str:
    """Timestamps and addresses differ from run to run. Whether a program gets any does not."""
    if times := re.fullmatch(r"ticks (\d+) (\d+)", line):
        return "ticks of some work" if 0 < int(times[1]) < int(times[2]) else "no ticks"
    return re.sub(r"\b0x[0-9a-f]{9,}\b", "ADDRESS", line)


def read(status: int, text: str) -> Transcript:
    transcript = Transcript(status)
    for line in ENTRY.sub("", text).splitlines():
        if line.startswith("grew "):
            transcript.totals["growth"] = int(line.split()[1])
        else:
            transcript.output.append(_comparable(line))

    threads = defaultdict(list)
    has_logged_a_wait = False
    for entry in ENTRY.finditer(text):
        line = entry["line"]
        if not line:
            # A wait for a task count that has been reached does not block.
            has_logged_a_wait |= bool(entry["wanted"]) and int(entry["reached"]) < int(entry["wanted"])
        elif line.startswith("total "):
            _, name, value = line.split()
            transcript.totals[name] += int(value)
        elif line.startswith("refused "):
            transcript.refusals[line] += 1
        elif line.startswith(("write after free", "the GPU ran into freed")):
            transcript.uses_after_free[line] += 1
        else:
            if has_logged_a_wait and " gave " in line:
                threads[entry["thread"]] += [] if IS_A_WAIT.match(line) else ["the driver logged a wait"]
                has_logged_a_wait = False
            threads[entry["thread"]].append(line)
    transcript.threads = list(threads.values())
    if has_logged_a_wait:
        transcript.threads[0].append("the driver logged a wait after the last call")
    return transcript
