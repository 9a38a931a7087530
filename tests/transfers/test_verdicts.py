"""`--check-transfers` calls exactly the wasted copies wasted, on each kind of memory of each API."""

import pytest

from level_zero.driver_log import DriverLog
from transfers.scripts import assert_judged, on

BUFFERS = ["pocl3/buffer", "pocl7/parts"]
POINTERS = ["pocl7/svm", "intel/usm", "level-zero/immediate", "level-zero/regular"]


def scenes(*bodies):
    """Gives each body new buffers `a` and `b`, and arrays `h`, `i` and `j` that differ."""
    start = "new a, new b, set h 1, set i 2, set j 3"
    return [f"{start}, {body}, free a, free b" for body in bodies]


# What keeps the last copy into a buffer from being unused.
USE_A, USE_B = "run increment a", "run increment b"
UNCHANGED_A, UNCHANGED_B = "run increment a, run decrement a", "run increment b, run decrement b"

REDUNDANT = [
    f"up a h, up a h = redundant, up a h now = redundant, {USE_A}",
    f"up a h, {UNCHANGED_A}, up a h = redundant",
    f"up a h, move i h, up a i = redundant, {USE_A}",
    f"up a h, up a> h> = redundant, {USE_A}",
    f"up a< h<, up a> i>, up a< h< = redundant, up a> i> = redundant, {USE_A}",
    f"fill a, {USE_A}, down h a, down h a = redundant",
    "up a h, down h a now = redundant",
    f"up a h, {UNCHANGED_A}, down h a = redundant",
    f"up a h, copy b a, {UNCHANGED_B}, copy b a = redundant",
    # Near misses: a kernel, the host, a fill or another copy has changed one end.
    f"up a h, {USE_A}, up a h, {USE_A}",
    f"up a h, {UNCHANGED_A}, poke h, up a h, {USE_A}",
    f"up a h, {UNCHANGED_A}, fill a>, up a h, {USE_A}",
    f"up a h, {UNCHANGED_A}, up a> i>, {UNCHANGED_A}, up a h, {USE_A}",
    "fill a, down h a, poke h, down h a",
    f"up a h, {USE_A}, down h a",
    f"up a h, copy b a, {USE_B}, copy b a, {USE_B}",
    # No program could know that a kernel's result is as it was.
    f"fill a, down h a, {UNCHANGED_A}, down h a",
    f"fill a, copy b a, {UNCHANGED_B}, {UNCHANGED_A}, copy b a, {USE_B}",
]
ROUND_TRIP = [
    f"fill a, {USE_A}, down h a = outward, up a h = return, {USE_A}",
    f"fill a, {USE_A}, down h a now = outward, up a h = return, up a h = redundant, {USE_A}",
    f"fill a, {USE_A}, down h a = outward, wait, up b h = return, {USE_B}",
    f"fill a, {USE_A}, down h a = outward, move i h, up b i = return, {USE_B}",
    # Near misses: the host has changed it, the device has, or the bytes are alike by chance.
    f"fill a, down h a, poke h, up a h, {USE_A}",
    f"fill a, down h a now, {USE_A}, up a h, {USE_A}",
    f"fill a, down h a now, {USE_A}, up b h, {USE_B}",
    # A kernel that may write the first buffer could still be running, were it on another queue.
    f"fill a, {USE_A}, down h a now, {UNCHANGED_A}, up b h, {USE_B}",
    # A download that was not waited for may not have ended, and nor may the kernel before it.
    f"poke h, up a h, {UNCHANGED_A}, down i a, up b h, {USE_B}",
    f"fill a, down h a now, set i 0, up b i, {USE_B}",
]
UNUSED = [
    "up a h = unused",
    f"up a h = unused, up a i, {USE_A}",
    f"up a h = unused, {USE_B}, fill a",
    "up a< h< = unused, up a> h> = unused, fill a",
    "up a< h<, up a> h> = unused, down i< a<",
    "up a h, copy b a = unused",
    "up a h = unused, up a h = redundant",
    # Near misses: something reads it, or part of it stays.
    "up a h, down i a",
    "up a h, fill a<, down i> a>",
    f"up a h, {USE_A}, fill a",
]


@on(*BUFFERS, *POINTERS)
def test_wasted_copies_are_found_and_near_misses_are_not(xpuprof, memory):
    profile = assert_judged(xpuprof, memory, *scenes(*REDUNDANT, *ROUND_TRIP, *UNUSED))

    assert "could not read back" not in profile.stderr


@on("pocl3/buffer", "pocl7/svm", "level-zero/immediate")
def test_memory_that_is_read_with_no_copy_or_kernel_is_not_unused(xpuprof, memory):
    shared = "new c shared, up c h, up c h = redundant, free c"
    assert_judged(xpuprof, memory, *scenes("up a h, peek i a", shared))


@on("pocl7/svm")
def test_the_host_may_read_what_is_copied_to_memory_that_is_mapped(xpuprof, memory):
    assert_judged(xpuprof, memory, *scenes("map a, up a h, up a i, map a, up a j = unused"))


@on("pocl7/svm")
def test_memory_that_is_mapped_is_not_read_back_for_a_copy_to_another_buffer(xpuprof, memory):
    assert_judged(xpuprof, memory, *scenes(f"fill a, {USE_A}, map a, down h a now, up b h, map a, {USE_B}"))


@on("pocl7/svm", "intel/usm", "level-zero/immediate")
def test_a_kernel_with_indirect_access_may_read_or_make_anew_what_it_does_not_take(xpuprof, memory):
    upload = "up a h, run increment b indirect, up a h = redundant"
    assert_judged(xpuprof, memory, *scenes(upload, "fill a, down h a, run increment b indirect, down h a"))


@on("pocl3/buffer", "intel/buffer")
def test_declarations_tell_what_a_launch_may_do_but_only_bytes_make_a_finding(xpuprof, memory):
    profile = assert_judged(
        xpuprof,
        memory,
        *scenes(
            "fill a, down h a, run look a, down h a = redundant, run idle a, down h a",
            "new c read-only, fill c, down h c, run idle c, down h c = redundant, free c",
            "new c write-only, up c h = unused, run store c, free c",
            "new c hidden, up c h, run idle c, up c h = redundant, free c",
            "new c zeroed, set h 0, up c h = redundant, free c",
            "up a h, run cheat a, up a h, run cheat a, down h a, run cheat a, down h a",
        ),
    )

    modes = [(kernel.name, kernel.args["buffers"].split(") ")[1]) for kernel in profile.trace.kernels]
    assert modes[:4] == [("look", "read"), ("idle", "read-write"), ("idle", "read"), ("store", "write")]


@on("pocl3/buffer", "level-zero/immediate")
def test_a_buffer_that_goes_back_and_forth_unchanged_is_an_access_mode(xpuprof, memory):
    start = f"on 0, new a, set h 1, up a h, {UNCHANGED_A}, on 1, new b, copy b a, {UNCHANGED_B}"
    assert_judged(
        xpuprof,
        memory,
        f"{start}, on 0, copy a b = unchanged, {UNCHANGED_A}, on 1, copy b a = unchanged, free a, free b",
        # Near misses: a kernel has changed it, or it only ever goes one way.
        f"{start}, {USE_B}, on 0, copy a b, {USE_A}, free a, free b",
        f"{start}, copy b a = redundant, free a, free b",
        POCL_DEVICES="pthread pthread",
        ZE_TEST_DEVICES="2",
    )


@on("pocl3/buffer", "level-zero/immediate", "level-zero/regular")
def test_a_queue_that_the_program_holds_up_is_not_waited_for(xpuprof, memory):
    scene = "up a h, shut, up a h, open, wait, up a h = redundant"
    profile = assert_judged(xpuprof, memory, *scenes(scene))

    assert "could not read back" in profile.stderr
    # A wait that runs out its whole limit takes 10 s.
    assert profile.report["runs"][0]["wall_ns"] < 5e9


@on("level-zero/batched")
def test_in_a_list_only_copies_that_nothing_before_them_could_change_are_judged(xpuprof, memory):
    assert_judged(
        xpuprof,
        memory,
        *scenes(
            f"up a h, up b i, {UNCHANGED_A}, {UNCHANGED_B}, wait, up a h = redundant, up b i = redundant",
            f"up a h, {UNCHANGED_A}, wait, {USE_A}, up a h, {USE_A}",
            f"up a h, {UNCHANGED_A}, fill b, wait, down h b, up a h, {USE_A}",
            f"up a h = unused, up a i, {USE_A}",
            "new c shared, new d shared, up d h, wait, fill c, up d h, free c, free d",
        ),
    )


@on("level-zero/immediate")
@pytest.mark.parametrize(("change", "read_back"), [("poke h", 0), ("wait", 16 << 10), (USE_A, 4 << 10)])
def test_the_device_is_read_only_as_far_as_a_finding_is_at_stake(xpuprof, shell, memory, change, read_back):
    log = DriverLog(shell.folder / "driver.jsonl")
    steps = ["new a", "up a h", change, "up a h", "free a"]
    memory.run(xpuprof, steps, ZE_TEST_LOG=str(log.path))

    assert sum(run["bytes"] for run in log.runs("copy") if run["from"] == "device") == read_back
    assert log.complaints() == []
