"""Writes events as other tools' Chrome traces have them, and reads rows from a report."""

import json
from collections.abc import Iterable
from typing import Any

from harness.profiler import Profiler

EPOCH_US = 1_750_000_000_000_000
Event = dict[str, Any]


def slice_(cat: str, name: str, pid: Any, tid: Any, ts: Any, dur: Any, **args: Any) -> Event:
    return {"ph": "X", "cat": cat, "name": name, "pid": pid, "tid": tid, "ts": ts, "dur": dur, "args": args}


def named(kind: str, name: str, pid: Any, tid: Any = 0) -> Event:
    return {"ph": "M", "name": f"{kind}_name", "pid": pid, "tid": tid, "args": {"name": name}}


def call(name: str, at: float, dur: float, link: int = 0, pid: int = 41, cat: str = "cuda_runtime") -> Event:
    """One of torch.profiler's, `at` microseconds into the run."""
    return slice_(cat, name, pid, pid, EPOCH_US + at, dur, correlation=link)


def kernel(name: str, at: float, dur: float, link: int = 0, device: int = 0, stream: int = 7) -> Event:
    return slice_("kernel", name, device, stream, EPOCH_US + at, dur, correlation=link, device=device)


def copy(name: str, at: float, dur: float, link: int, size: int = 8) -> Event:
    return slice_("gpu_memcpy", f"Memcpy {name}", 0, 7, EPOCH_US + at, dur, correlation=link, bytes=size)


def annotation(name: str, at: float, dur: float, pid: int = 41) -> Event:
    return slice_("user_annotation", name, pid, pid, EPOCH_US + at, dur)


def torch(events: Iterable[Event], **members: Any) -> Event:
    return {"schemaVersion": 1, **members, "traceEvents": list(events)}


def report_of(xpuprof: Profiler, trace: Any, *options: str) -> Any:
    """Of a trace that is given as text or as JSON's values. It stays in the folder, as theirs.json."""
    (xpuprof.shell.folder / "theirs.json").write_text(trace if isinstance(trace, str) else json.dumps(trace))
    return xpuprof.report("theirs.json", *options)


def rows(report: Any, table: str, *keys: str) -> list[tuple[Any, ...]]:
    return sorted(tuple(row[key] for key in keys) for row in report[table])
