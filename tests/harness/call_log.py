"""Reads the log of `xpuprof run --log-calls`."""

import re
from collections import Counter
from pathlib import Path

LINE = re.compile(r"\d+\.\d{6} \d+/\d+ (\w+\(.*\) (?:= \S.*? <\d+\.\d{3} us>.*|\.\.\. [a-z ]+))")


class CallLog:
    """Every line has to be a call's or a compiler's. `calls` lack time, thread and duration, and say 0x? for
    an address."""

    def __init__(self, path: Path) -> None:
        self.calls: list[str] = []
        self.compiler: list[str] = []
        for line in path.read_bytes().decode().splitlines():
            assert line.isprintable(), repr(line)
            if line.startswith("    | "):
                self.compiler.append(line[6:])
                continue
            call = LINE.fullmatch(line)
            assert call, line
            self.calls.append(re.sub(r"0x[0-9a-f]{9,}", "0x?", re.sub(r" <[\d.]+ us>", "", call[1])))

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(call.partition("(")[0] for call in self.calls if "not returned yet" not in call))

    def of(self, function: str) -> list[str]:
        """What follows the name, for each call of `function`."""
        return [call.removeprefix(function) for call in self.calls if call.startswith(f"{function}(")]
