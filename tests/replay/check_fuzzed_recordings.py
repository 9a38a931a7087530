"""Gives `report` and `replay` altered recordings for XPUPROF_TEST_FUZZ_MINUTES. It runs only when named.

They may refuse a file, and the program may crash on the answers that it believes. xpuprof itself may not
panic, die, spin or print a control character. A file that makes it do so is kept, and named in the failure.
"""

import contextlib
import os
import random
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter

from harness.compiler import build
from harness.runtimes import opencl
from replay.blocks import blocks, file_of
from replay.mutation import Mutator
from replay.recorder import without_drivers
from replay.stages import LEVEL_ZERO, cl_program, ze_program

# A thread waits for as long as it takes for a signal that an altered recording says is to come.
PATIENCE_S = 60


def seeds():
    axes, level_zero = build("bench/cl_axes.c"), LEVEL_ZERO.quick_machine()
    yield opencl("pocl3"), [build("replay/fenced.c")]
    yield opencl("pocl3"), [cl_program("pointers"), "coarse_svm"]
    yield opencl("null"), [axes, "threads-live", 3, "quietly"]
    yield opencl("null"), [axes, "forks", 2, "quietly"]
    yield level_zero, [ze_program("memory"), "host", "shared", "regions", "regular_lists"]
    yield level_zero, [ze_program("answers"), "queries", "build_logs", "timestamps", "binaries"]
    yield level_zero, [ze_program("exact")]


def limit():
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def outcome_of(xpuprof, words, env):
    """The word for it starts with "fault" if it is xpuprof's fault."""
    # It stays in our session, and so shares whatever priority that has been given.
    process = subprocess.Popen(
        [xpuprof.binary, *map(str, words)],
        env=xpuprof.shell.env | env,
        cwd=xpuprof.shell.folder,
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        errors="replace",
        preexec_fn=limit,
        process_group=0,
    )
    try:
        stdout, stderr = process.communicate(timeout=PATIENCE_S)
    except subprocess.TimeoutExpired:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        return "waited"
    if process.returncode < 0 or "panicked" in stderr or "memory allocation of" in stderr:
        return f"fault: status {process.returncode}, {stderr[:300]}"
    if words[0] == "report" and not (stdout + stderr).replace("\n", "").isprintable():
        return "fault: a control character"
    return "refused" if "is damaged" in stderr else f"status {process.returncode}"


def test_altered_recordings_do_xpuprof_no_harm(xpuprof, recorder, tmp_path):
    recordings = [
        recorder.record(machine, *program, to=tmp_path / f"seed-{index}.rec")
        for index, (machine, program) in enumerate(seeds())
    ]
    cases = [(r, Mutator(list(blocks(r.path.read_bytes()))), without_drivers(r.machine)) for r in recordings]
    chance, path, outcomes, faults = random.Random(), tmp_path / "altered.rec", Counter(), {}
    deadline = time.monotonic() + 60 * float(os.environ.get("XPUPROF_TEST_FUZZ_MINUTES", 1))
    while time.monotonic() < deadline:
        recording, mutator, env = chance.choice(cases)
        replay = ["replay", "--ignore-data", path, "--", *recording.program]
        words, most = chance.choice(
            [(["report", path], 200), (["report", path, "--calls"], 200), *[(replay, 6)] * 2]
        )
        payloads_only = chance.random() < 0.5
        changes = chance.randint(1, most if payloads_only else 3)
        path.write_bytes(file_of(mutator.mutate(chance, changes, payloads_only)))
        outcome = outcome_of(xpuprof, words, env)
        outcomes[words[0], outcome.partition(":")[0]] += 1
        if outcome.startswith("fault") or outcome == "waited":
            # Outside the test's folder, which goes if the test passes.
            kept = shutil.copy(path, tempfile.mkdtemp(prefix=f"xpuprof-{recording.path.stem}-"))
            print(words[0], kept, outcome, flush=True)
            faults |= {outcome: kept} if outcome != "waited" else {}
    print(f"{outcomes.total()} executions: {dict(outcomes)}")
    assert not faults
    assert outcomes["replay", "status 0"]
