"""The comparisons. Each yields a paragraph for each way in which the profiled run is not the bare one."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice, zip_longest

from harness.profiler import Profile
from intel.transcript import LOGGED, Transcript

# Where the driver grows even when bare, it does so by steps, and further for xpuprof's commands.
# This is a third of a byte for each launch. Keeping a pointer for each would take 400,000.
STEP_OF_GROWTH = 16 << 10
# The driver flushes now and then, and more often for more commands. The harm is a flush for each launch.
LAUNCHES_PER_ADDED_FLUSH = 256
TICK_NS = 84
COPY = re.compile(r"MemoryCopy|Memcpy|(Read|Write)Buffer")
SUBMISSION = re.compile(r"zeCommandListAppend(Launch|Memory)|clEnqueue(NDRange|Mem)")
# A call spins with nothing to run when another thread has just run it. That it waited is still compared.
RACY = re.compile(
    r"ze\w+(QueryStatus|Synchronize) gave (0|0x1)"
    r"|spun in (\w+Synchronize|zeEventQueryStatus|clFinish|clWaitForEvents),.*"
)


def _diff(title: str, bare: Sequence[str], profiled: Sequence[str]) -> Iterator[str]:
    if bare == profiled:
        return
    first = next(i for i, pair in enumerate(zip_longest(bare, profiled)) if pair[0] != pair[1])
    one, other = (_runs(lines[max(0, first - 3) : first + 1000]) for lines in (bare, profiled))
    lines = difflib.unified_diff(one, other, "bare", "profiled", n=2, lineterm="")
    yield "\n    ".join([f"{title}, from line {first + 1}:", *islice(lines, 30)])


def _runs(lines: Sequence[str]) -> list[str]:
    counted = ((line, len(list(repeats))) for line, repeats in groupby(lines))
    return [line if count == 1 else f"{line} ({count} times)" for line, count in counted]


def _tally(title: str, lines: Counter[str]) -> Iterator[str]:
    if lines:
        yield "\n    ".join([f"{title}:", *(f"{count} × {line}" for line, count in lines.most_common(10))])


def in_results(bare: Transcript, profiled: Transcript) -> Iterator[str]:
    if bare.status != profiled.status:
        yield f"The program ends with {profiled.status}, not {bare.status}."
    yield from _diff("Its output differs", bare.output, profiled.output)
    for number, (own, read) in enumerate(zip(bare.kernels_in_ticks, profiled.kernels_in_ticks, strict=False)):
        if own - read:
            yield f"The program's timestamps, pair {number + 1}, span the kernels {[*read]}, not {[*own]}."
    yield from _tally("The driver refuses calls that xpuprof adds", profiled.refusals)


def in_calls_and_waits(bare: Transcript, profiled: Transcript) -> Iterator[str]:
    for number, (one, other) in enumerate(zip_longest(bare.threads, profiled.threads, fillvalue=[""])):
        yield from _diff(f"The calls or waits of thread {number} differ", one, other)
    if bare.threads == profiled.threads:
        pairs = zip(bare.progress, profiled.progress, strict=True)
        longer = (f"{name}, for call {left}" for (name, left), (_, oldest) in pairs if oldest > left)
        yield from _tally("Waits last for work that they leave unfinished when bare", Counter(longer))


def _calls_and_waits(run: Transcript) -> tuple[list[str], set[tuple[int, str]]]:
    """Each wait comes with the index of its call."""
    calls, waits = [], set()
    for line in chain.from_iterable(run.threads):
        if " gave " in line:
            calls.append(line)
        else:
            waits.add((len(calls), line))
    return calls, waits


def in_calls_and_added_waits(bare: Transcript, profiled: Transcript) -> Iterator[str]:
    """For a long program on several engines, where the GPU need not get equally far in each wait."""
    (bare_calls, bare_waits), (calls, waits) = _calls_and_waits(bare), _calls_and_waits(profiled)
    yield from _diff("The calls differ", bare_calls, calls)
    if calls == bare_calls:
        yield from _tally("Waits are added", Counter(line for _, line in waits - bare_waits))


def in_calls_and_waits_of_threads(bare: Transcript, profiled: Transcript) -> Iterator[str]:
    """For a program whose threads race, so that no two runs need poll, wait or reuse events alike."""
    submissions = [[line for line in run.threads[0] if SUBMISSION.match(line)] for run in (bare, profiled)]
    yield from _diff("The main thread's submissions differ", *submissions)
    kinds = [
        {line for lines in run.threads for line in lines if not RACY.fullmatch(line)}
        for run in (bare, profiled)
    ]
    kinds[0] -= {line for line in kinds[0] - kinds[1] if line.startswith(("waited in ", LOGGED))}
    yield from _diff("The kinds of call, result and wait differ", *map(sorted, kinds))


def in_memory_safety(bare: Transcript, profiled: Transcript) -> Iterator[str]:
    yield from _tally("Freed memory is used", profiled.uses_after_free - bare.uses_after_free)
    fences = [run.totals["system_memory_fences"] for run in (bare, profiled)]
    if fences[1] < fences[0]:
        yield f"{fences[1]} kernels are followed by a fence to system memory, not {fences[0]}."


def in_cache_flushes(bare: Transcript, profiled: Transcript, launches: int) -> Iterator[str]:
    flushes = [run.totals["cache_flushes"] for run in (bare, profiled)]
    if flushes[1] > flushes[0] + launches // LAUNCHES_PER_ADDED_FLUSH:
        yield f"The GPU flushes its cache {flushes[1]:,} times, not {flushes[0]:,}."


def in_overlap(bare: Transcript, profiled: Transcript) -> Iterator[str]:
    counts = [run.totals["overlapping_kernels"] for run in (bare, profiled)]
    if counts[1] < counts[0]:
        yield f"{counts[1]:,} kernels can start before the last has ended, not {counts[0]:,}."


def in_threads(bare: Transcript, profiled: Transcript, allowed: int) -> Iterator[str]:
    counts = [run.totals["threads"] for run in (bare, profiled)]
    if counts[1] > counts[0] + allowed:
        yield f"The process starts {counts[1]} threads, not {counts[0]}."


def in_growth(bare: Transcript, profiled: Transcript) -> Iterator[str]:
    grown = [run.totals["grew"] for run in (bare, profiled)]
    if grown[1] > (grown[0] + STEP_OF_GROWTH if grown[0] > 0 else 0):
        yield f"Memory grows by {grown[1]:,} bytes, not {grown[0]:,}."


def in_report(profiled: Transcript, profile: Profile) -> Iterator[str]:
    """What xpuprof says, against what the witness saw."""
    missed = profiled.calls - Counter(profile.calls)
    del missed["clGetExtensionFunctionAddress"]  # the loader's, as it starts
    if "nothing lost" in profile.stderr:
        yield from _tally('xpuprof says "nothing lost", and misses calls', missed)
    devices = profile.report["devices"]
    reported = sum(device[part] or 0 for device in devices for part in ("kernel_ns", "copy_ns", "other_ns"))
    slack = TICK_NS * sum(device["timed"] for device in devices)
    # The driver makes some copies on the CPU, within the call.
    slack += sum(row["total_ns"] or 0 for row in profile.report["calls"] if COPY.search(row["name"]))
    if reported > profiled.totals["gpu_ns"] + slack:
        yield f"xpuprof reports {reported:,} ns of work, and the GPU ran for {profiled.totals['gpu_ns']:,}."


def in_launches(
    profiled: Transcript, profile: Profile, expected: int, may_be_unfinished: bool
) -> Iterator[str]:
    counted, timed = sum(profile.launches.values()), sum(profile.timed.values())
    if counted != expected:
        yield f"xpuprof counts {counted} launches, not {expected}."
    unfinished = profile.report["lost"]["untimed_by_reason"].get("in_flight", 0) if may_be_unfinished else 0
    # The driver copies timestamps with a kernel, and no kernel runs here.
    if timed + unfinished != counted and not profiled.totals["timestamp_queries"]:
        yield f"xpuprof times {timed} of {counted} launches: {profile.report['lost']['untimed_by_reason']}."
