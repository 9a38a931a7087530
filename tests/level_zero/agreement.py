"""Holds a profile against the driver's log of what it ran, and when."""

from collections.abc import Collection

from harness.profiler import Profile
from harness.trace import Slice
from level_zero.driver_log import DriverLog, Record

CATEGORIES = {"kernel": "kernel", "span": "kernel", "copy": "gpu_memcpy", "fill": "gpu_memset"}
SIDES = {"host": "host", "system": "host", "device": "device", "shared": "device", "image": "device"}
# How far a slice may sit from its true place on the host's clock.
PLACEMENT_NS = 100_000
# From the notice that a program gets if it keeps several in-order lists of one engine busy.
HELD_BACK = "one after the other"


def commands(log: DriverLog, as_one: Collection[str] = ()) -> list[Record]:
    """What the program submitted, in that order. What a call in `as_one` submitted is given as its span."""
    runs = [run for run in log.runs(*CATEGORIES) if (run["kind"] == "span") == (run["via"] in as_one)]
    # No program here copies the results of a timestamp query. xpuprof does.
    return sorted((run for run in runs if "of_timestamps" not in run), key=lambda run: run["submit_ns"])


def unsuffixed(call: str) -> str:
    """The driver logs a graph call as …Ext, also when it was reached as …Exp."""
    return call.removesuffix("Exp").removesuffix("Ext")


def assert_agrees(profile: Profile, log: DriverLog, runs: list[Record]) -> list[tuple[Slice, Record]]:
    """The trace has these runs and no other work: each from its call, in its place, and right to a tick."""
    trace, tick_ns = profile.trace, log.tick_ns()
    work = sorted(trace.work, key=lambda one: (trace.call_of(one).start, one.start))
    assert [(one.category, unsuffixed(trace.call_of(one).name)) for one in work] == [
        (CATEGORIES[run["kind"]], unsuffixed(run["via"])) for run in runs
    ], trace.untimed()
    for one, run in zip(work, runs, strict=True):
        assert abs(one.duration - (run["end_ns"] - run["start_ns"])) <= tick_ns + 1, (one, run)
        assert_placed(one, trace.call_of(one), run)
        assert one.args.get("batch", False) == (run["kind"] == "span")
        assert one.args.get("bytes") == run.get("bytes"), (one, run)
        if run["kind"] == "kernel":
            assert symbol_of(profile, one) == run["name"]
        if run["kind"] == "copy":
            assert one.args["direction"] == f"{SIDES[run['from']]}_to_{SIDES[run['to']]}", (one, run)
    assert profile.report["lost"]["records"] == 0
    if work:
        trace.assert_sound()
    return list(zip(work, runs, strict=True))


def assert_placed(work: Slice, call: Slice, run: Record) -> None:
    """The log has a clock of its own, on which `submit_ns` falls somewhere inside the call."""
    submitted = work.start - (run["start_ns"] - run["submit_ns"])
    assert call.start - PLACEMENT_NS <= submitted <= call.end + PLACEMENT_NS, (work, call, run)


def symbol_of(profile: Profile, kernel: Slice) -> str:
    [symbol] = {row["symbol"] for row in profile.report["kernels"] if row["name"] == kernel.name}
    return symbol


def other_warnings(profile: Profile) -> list[str]:
    """For SYCL, where it depends on the driver's pace whether two lists are busy at once."""
    return [warning for warning in profile.report["warnings"] if HELD_BACK not in warning]


def assert_unharmed(log: DriverLog) -> None:
    """For a program that is refused nothing and destroys what it makes."""
    assert log.complaints() == []
    # Some programs make polls of their own that stall.
    assert [hazard for hazard in log.hazards() if hazard[0] != "stall"] == []
    assert log.leaked() == {"events": 0, "pools": 0}
