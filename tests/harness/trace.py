"""Reads a Chrome JSON trace with Python's own parser, and checks what must hold in every trace."""

import json
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

HOST_CATEGORIES = ("xpu_runtime", "xpu_sync")
RANGE_CATEGORIES = ("user_annotation", "gpu_user_annotation")


@dataclass(frozen=True)
class Slice:
    name: str
    category: str
    pid: int
    tid: int
    start: int
    end: int
    args: dict[str, Any]

    @property
    def duration(self) -> int:
        return self.end - self.start


def nanoseconds(microseconds: Decimal | int) -> int:
    return int(microseconds * 1000)


class Trace:
    """Times are nanoseconds from the trace's base, and lists are in order of start."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.document = json.loads(path.read_bytes().decode("utf-8"), parse_float=Decimal)
        slices = [
            Slice(
                event["name"],
                event["cat"],
                event["pid"],
                event["tid"],
                nanoseconds(event["ts"]),
                nanoseconds(event["ts"] + event["dur"]),
                event.get("args", {}),
            )
            for event in self.of_phase("X")
        ]
        self.slices = sorted(slices, key=lambda s: (s.start, -s.end))
        self.calls = [s for s in self.slices if s.category in HOST_CATEGORIES]
        self.runtime_calls = [s for s in self.slices if s.category == "unified_runtime"]
        self.ranges = [s for s in self.slices if s.category == "user_annotation"]
        self.projections = [s for s in self.slices if s.category == "gpu_user_annotation"]
        others = (s for s in self.slices if s.category not in RANGE_CATEGORIES)
        self.work = [s for s in others if s.category == "kernel" or s.category.startswith("gpu_")]
        self.kernels = [s for s in self.work if s.category == "kernel"]
        self._calls = {s.args["correlation"]: s for s in self.calls if "correlation" in s.args}

    def of_phase(self, *phases: str) -> list[Any]:
        return [event for event in self.document["traceEvents"] if event["ph"] in phases]

    def named(self, name: str) -> list[Slice]:
        return [s for s in self.slices if s.name == name]

    def untimed(self) -> list[tuple[str, str]]:
        """The name of each command that has no device time, and the reason."""
        return [(event["name"], event["args"]["untimed"]) for event in self.of_phase("i")]

    def call_of(self, work: Slice) -> Slice:
        return self._calls[work.args["correlation"]]

    def dependencies(self) -> list[tuple[Slice, Slice]]:
        """The two commands of each flow that a wait list gave."""
        work = {(s.pid, s.tid, s.start): s for s in self.work}
        starts, ends = (self._flow_ends(phase, "dependency") for phase in "sf")
        assert starts.keys() == ends.keys()
        return [(work[starts[flow]], work[ends[flow]]) for flow in starts]

    def _flow_ends(self, phase: str, category: str) -> dict[int, tuple[int, int, int]]:
        events = [event for event in self.of_phase(phase) if event["cat"] == category]
        ends = {event["id"]: (event["pid"], event["tid"], nanoseconds(event["ts"])) for event in events}
        assert len(ends) == len(events)
        return ends

    def assert_sound(self) -> None:
        """Work follows its call and has one flow from it, and no track holds a partial overlap."""
        assert self.slices
        assert self.slices[0].start >= 0
        for work in self.work:
            assert self.call_of(work).start <= work.start, work
        self._assert_flows_join_calls_to_work()
        open_slices: dict[tuple[int, int], list[Slice]] = defaultdict(list)
        for current in self.slices:
            stack = open_slices[current.pid, current.tid]
            while stack and stack[-1].end <= current.start:
                stack.pop()
            if stack and current.duration:
                nests = current.category in (*HOST_CATEGORIES, *RANGE_CATEGORIES, "unified_runtime")
                assert nests, f"{current} shares a lane with {stack[-1]}"
                assert current.end <= stack[-1].end, f"{current} partly overlaps {stack[-1]}"
            stack.append(current)

    def _assert_flows_join_calls_to_work(self) -> None:
        starts, ends = (self._flow_ends(phase, "ac2g") for phase in "sf")
        assert starts.keys() == ends.keys()
        flows = Counter((starts[flow][:2], end) for flow, end in ends.items())
        expected = Counter(
            ((self.call_of(work).pid, self.call_of(work).tid), (work.pid, work.tid, work.start))
            for work in self.work
        )
        assert flows == expected

    def assert_kernels_end_before(self, sync: str) -> None:
        """For a program in which each `sync` waits for all that its thread has launched."""
        assert self.kernels
        syncs = defaultdict(list)
        for call in self.named(sync):
            syncs[call.pid, call.tid].append(call)
        for kernel in self.kernels:
            call = self.call_of(kernel)
            later = syncs[call.pid, call.tid]
            assert kernel.end <= later[bisect_left(later, call.end, key=lambda s: s.start)].end, kernel
