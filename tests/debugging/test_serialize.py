"""`run --serialize` on OpenCL."""

import resource
import signal

import pytest

from harness.call_log import CallLog
from harness.compiler import SHARED, build, build_on_opencl
from harness.runtimes import opencl


def without_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def words(text):
    return " ".join(text.split())


@pytest.fixture
def crowded(shell):
    """Makes crowded_driver.c the only driver."""
    # Constructors run in this order.
    driver = build("null_driver/commands.c", "debugging/crowded_driver.c", flags=SHARED)
    (shell.folder / "vendors").mkdir()
    (shell.folder / "vendors/crowded.icd").write_text(f"{driver}\n")
    shell.env["OCL_ICD_VENDORS"] = str(shell.folder / "vendors")


def test_lock_lets_one_thread_into_the_driver_at_a_time(xpuprof, crowded):
    program = build("debugging/flushes.c")

    assert xpuprof.run(program, env={"MEET": "1"}).stdout in ("most 2\n", "most 3\n", "most 4\n")
    locked = xpuprof.run(program, options=["--serialize", "lock"])
    assert (locked.stdout, locked.calls["clFlush"]) == ("most 1\n", 80)
    assert "--serialize distorts timing" in locked.stderr
    assert "second thread" not in words(locked.stderr)


def test_lock_gives_way_to_a_thread_that_another_waits_for_in_the_driver(xpuprof, crowded):
    profile = xpuprof.run(build("debugging/flushes.c"), options=["--serialize", "lock"], env={"MEET": "1"})

    assert "let a second thread into the driver" in words(profile.stderr)


def test_commands_behind_user_events_are_not_waited_for_and_later_ones_are(xpuprof):
    profile = xpuprof.run(build("debugging/gates.c"), options=["--serialize", "all"])

    assert profile.stdout == "result 101\nended 1\n"
    profile.assert_complete({"increment": 101, "churn": 1})
    assert "did not wait for 101 commands" in words(profile.stderr)
    assert "stopped waiting" not in words(profile.stderr)


def test_a_callback_may_enqueue_behind_the_command_that_it_is_told_of(xpuprof):
    profile = xpuprof.run(build("debugging/relay.c"), options=["--serialize", "all"])

    assert profile.stdout == "result 2\n"
    assert "stopped waiting" not in words(profile.stderr)


def test_a_wait_that_runs_out_is_reported(xpuprof, launches, crowded):
    profile = xpuprof.run(launches, 3, options=["--serialize", "block"], env={"STALL": "1"})

    assert "stopped waiting for 1 command after 10 s" in words(profile.stderr)


def test_a_command_that_fails_later_is_reported_at_its_own_call(xpuprof, shell, launches, crowded):
    profile = xpuprof.run(launches, 3, options=["--serialize=block", "--log-calls=log"], env={"FAIL": "1"})

    ends = [call.rpartition(" = ")[2] for call in CallLog(shell.folder / "log").of("clEnqueueNDRangeKernel")]
    assert ends == ["CL_SUCCESS", "CL_SUCCESS failed on the device: CL_OUT_OF_RESOURCES", "CL_SUCCESS"]
    assert "failed on the device with CL_OUT_OF_RESOURCES: clEnqueueNDRangeKernel(" in words(profile.stderr)


def test_a_kernel_that_kills_the_process_is_blamed_on_its_launch_only_with_block(xpuprof):
    def first_line(option):
        how = {"status": 128 + signal.SIGSEGV, "preexec_fn": without_core}
        return xpuprof.run(build("debugging/fault.c"), options=[option], **how).stderr.splitlines()[0]

    assert first_line("--log-errors").endswith(" clFinish(command_queue=queue#1) ... never returned")
    blamed = first_line("--serialize=block")
    assert " clEnqueueNDRangeKernel(command_queue=queue#1, kernel=kernel#2(stray)," in blamed
    assert blamed.endswith("event=NULL) ... was on the device when the process ended")


def test_a_program_that_forks_is_unchanged(xpuprof):
    xpuprof.run_unchanged(build_on_opencl("hazards/fork.c"), options=["--serialize=all"], env=opencl("null"))
