"""A sanitizer, or valgrind, finds the program's own faults under xpuprof, and no others."""

import re

import pytest

from harness.compiler import build
from harness.runtimes import drivers, like_intel, opencl

VALGRIND = ["valgrind", "--quiet", "--error-exitcode=9", "--leak-check=full"]
PROGRAM = "hazards/checked.c"
ALL_LAUNCHES = {"increment": 300}
FEATURES = ["--stacks", "--check-transfers", "--log-calls=calls.log"]


def verdict(stderr):
    """The kinds of fault that a sanitizer reports."""
    return set(
        re.findall(r"(?:WARNING|ERROR): \w+Sanitizer: (data race|detected memory leaks|[\w-]+)", stderr)
    )


@pytest.mark.parametrize(
    ("sanitizer", "fault", "found"),
    [
        ("thread", "clean", set()),
        ("thread", "race", {"data race"}),
        ("address", "clean", set()),
        ("address", "leak", {"detected memory leaks"}),
        ("address", "unreleased", {"detected memory leaks"}),
        ("address", "overflow", {"heap-buffer-overflow"}),
    ],
)
@pytest.mark.parametrize("options", [[], FEATURES], ids=["plain", "features"])
def test_a_sanitizer_gives_the_same_verdict(xpuprof, shell, light_api, sanitizer, fault, found, options):
    program = light_api.build_with(PROGRAM, [f"-fsanitize={sanitizer}"])
    alone = shell.run(program, fault, status=None)
    profile = xpuprof.run(program, fault, options=options, status=alone.returncode)
    assert verdict(profile.stderr) == verdict(alone.stderr) == found
    leaked = [re.findall(r"\d+ byte\(s\) leaked", stderr) for stderr in (alone.stderr, profile.stderr)]
    assert leaked[0] == leaked[1]
    profile.assert_complete(ALL_LAUNCHES)


@drivers("null", "pocl3")
def test_threads_that_share_a_queue_do_not_race(xpuprof, driver):
    program = build("hazards/shared_queue.c", flags=["-fsanitize=thread", "-lOpenCL"])
    xpuprof.run_unchanged(program, env=opencl(driver)).assert_complete({"increment": 100})


@pytest.mark.parametrize("command", ["run", "record"])
def test_the_data_of_a_callback_that_is_still_to_come_is_no_leak(xpuprof, shell, command):
    program = build("hazards/pending_callback.c", flags=["-fsanitize=address", "-lOpenCL"])
    assert verdict(shell.run(program, env=like_intel()).stderr) == set()
    assert verdict(xpuprof(command, "-o", "out.json", "--", program, env=like_intel()).stderr) == set()


def test_valgrind_gives_the_same_verdict(xpuprof, shell, light_api):
    program = [*VALGRIND, light_api.build(PROGRAM), "leak"]
    alone, profile = shell.run(*program, status=9), xpuprof.run(*program, options=FEATURES, status=9)
    reports = [
        re.findall(r"^==\d+== (\S.*?)(?: in loss record.*)?$", run.stderr, re.MULTILINE)
        for run in (alone, profile)
    ]
    assert reports[0] == reports[1]
    assert "4,936 bytes in 4 blocks are definitely lost" in reports[1]
    profile.assert_complete(ALL_LAUNCHES)
