"""Signals, the terminal and job control work as if xpuprof were not there."""

import contextlib
import fcntl
import os
import re
import resource
import select
import signal
import sys
import termios
from pathlib import Path

import pytest

from harness.shell import DEADLINE_S, finish, read_line

LAST = signal.SIGRTMAX
# Prints each signal that it gets, until LAST. With an argument it first leaves xpuprof's process group.
LISTENER = """
import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
if sys.argv[1:]:
    os.setpgid(0, 0)
print("ready", flush=True)
while (number := signal.sigwaitinfo(signal.valid_signals()).si_signo) != signal.SIGRTMAX:
    print("got", number, flush=True)
"""
PASSED_ON = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGWINCH, signal.SIGRTMIN]


def python(source, *arguments):
    return [sys.executable, "-I", "-S", "-c", source, *arguments]


def listen(xpuprof, *arguments, **how):
    run = xpuprof.start(*python(LISTENER, *arguments), **how)
    assert read_line(run) == "ready"
    return run


def assert_got_once(run, number):
    assert read_line(run) == f"got {number}"
    # xpuprof takes signals in order, so a second copy would come before this one.
    run.send_signal(LAST)
    assert finish(run).stdout == ""


def assert_not_passed_on(run, number, send):
    """xpuprof waits for its paused witness until the program has its own copy, or the two would merge."""
    witness, _ = children(run)
    os.kill(witness, signal.SIGSTOP)
    send()
    assert read_line(run) == f"got {number}"
    os.kill(witness, signal.SIGCONT)
    run.send_signal(LAST)
    assert finish(run).stdout == ""


def children(run):
    """The pids of xpuprof's witness and of the program."""
    witness, program = map(int, Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split())
    return witness, program


@contextlib.contextmanager
def until_gone(pid):
    handle = os.pidfd_open(pid)
    yield
    assert select.select([handle], [], [], DEADLINE_S)[0]
    os.close(handle)


class Terminal:
    """A command that leads a session on a terminal of its own."""

    def __init__(self, shell, *words):
        self.master, slave = os.openpty()
        self.unread = ""
        self.process = shell.start(
            *words,
            env={"TERM": "dumb", "PS1": "prompt> ", "HISTFILE": "", "HOME": str(shell.folder)},
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            **dict.fromkeys(["stdin", "stdout", "stderr"], slave),
        )
        os.close(slave)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, pattern):
        """Returns what was printed before the match."""
        while not (match := re.search(pattern, self.unread)):
            assert select.select([self.master], [], [], DEADLINE_S)[0], f"no {pattern} in {self.unread!r}"
            self.unread += os.read(self.master, 4096).decode(errors="replace")
        before, self.unread = self.unread[: match.start()], self.unread[match.end() :]
        return before

    def close(self, status):
        assert self.process.wait(DEADLINE_S) == status
        os.close(self.master)


@pytest.fixture
def bash(shell, xpuprof):
    """An interactive shell, with `$XPUPROF` and `$PYTHON` set."""
    shell.env |= {"XPUPROF": str(xpuprof.binary), "PYTHON": sys.executable}
    terminal = Terminal(shell, "bash", "--norc", "--noprofile", "--noediting", "-b", "-i")
    terminal.expect("prompt> ")
    yield terminal
    # The hang-up ends whatever jobs a failed test left.
    os.close(terminal.master)
    terminal.process.wait(DEADLINE_S)


@pytest.mark.parametrize("number", PASSED_ON, ids=lambda number: number.name)
@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to_xpuprof", "to_the_group"])
def test_a_signal_reaches_the_program_once(xpuprof, send, number):
    run = listen(xpuprof)
    if send is os.kill:
        send(run.pid, number)
        assert_got_once(run, number)
    else:
        assert_not_passed_on(run, number, lambda: send(run.pid, number))


def test_a_burst_of_queued_signals_arrives_in_full(xpuprof):
    run = listen(xpuprof)
    for send in [os.killpg, os.kill, os.killpg, os.killpg, os.kill]:
        send(run.pid, signal.SIGRTMIN)
    run.send_signal(LAST)
    assert finish(run).stdout == f"got {signal.SIGRTMIN}\n" * 5


def test_a_signal_to_each_process_of_the_job_reaches_the_program_once(xpuprof):
    run = listen(xpuprof)
    pids = [run.pid, *children(run)]
    assert_not_passed_on(run, signal.SIGTERM, lambda: [os.kill(pid, signal.SIGTERM) for pid in pids])


def test_a_signal_to_the_group_is_never_lost_while_the_program_starts(xpuprof):
    for _ in range(25):
        run = xpuprof.start("cat")
        # The witness is the first child, so the signal lands around the program's own start.
        while not Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text():
            assert run.poll() is None
        os.killpg(run.pid, signal.SIGTERM)
        assert run.wait(DEADLINE_S) == 128 + signal.SIGTERM


def test_a_signal_to_the_group_reaches_a_program_that_left_it(xpuprof):
    run = listen(xpuprof, "own-group")
    os.killpg(run.pid, signal.SIGINT)
    assert_got_once(run, signal.SIGINT)


def test_a_signal_to_the_programs_parent_does_not_come_back(xpuprof):
    source = LISTENER.replace('print("ready"', 'os.kill(os.getppid(), signal.SIGUSR1); print("ready"')
    run = xpuprof.start(*python(source))
    assert read_line(run) == "ready"
    run.send_signal(signal.SIGUSR2)
    assert_got_once(run, signal.SIGUSR2)


def test_signals_are_passed_on_after_the_witness_was_killed(xpuprof):
    run = listen(xpuprof)
    witness, _ = children(run)
    with until_gone(witness):
        os.kill(witness, signal.SIGKILL)
    run.send_signal(signal.SIGTERM)
    assert_got_once(run, signal.SIGTERM)


def test_picking_processes_by_xpuprofs_name_misses_the_witness(xpuprof):
    run = listen(xpuprof)
    run.send_signal(signal.SIGUSR1)
    assert read_line(run) == f"got {signal.SIGUSR1}"
    witness, _ = children(run)
    assert Path(f"/proc/{witness}/comm").read_text() == "signal-witness\n"
    assert Path(f"/proc/{witness}/cmdline").read_text().split("\0")[:-1] == [
        "signal-witness",
        *python(LISTENER),
    ]


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to_xpuprof", "to_the_group"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda n: n.name)
def test_a_fatal_signal_leaves_a_summary_and_a_whole_trace(xpuprof, launches, send, number):
    run = xpuprof.start("sh", "-c", '"$0" 3 && exec cat', launches)
    assert read_line(run) == "result 3"
    # Until it has run `cat`, the shell may still be waiting for the GPU program.
    run.stdin.write("echo\n")
    run.stdin.flush()
    assert read_line(run) == "echo"
    send(run.pid, number)
    run.wait(DEADLINE_S)
    profile = xpuprof.finish(run, 128 + number)
    assert "increment" in profile.stderr
    profile.assert_complete({"increment": 3})


@pytest.mark.parametrize("altered", [False, True], ids=["plain", "altered"])
def test_the_program_inherits_the_signal_mask_and_ignored_signals(xpuprof, shell, altered):
    def alter():
        if altered:
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2, signal.SIGTERM, signal.SIGCHLD])
            for number in [signal.SIGPIPE, signal.SIGCHLD, signal.SIGHUP, signal.SIGINT]:
                signal.signal(number, signal.SIG_IGN)

    show = ["grep", "-E", "^Sig(Blk|Ign|Pnd)", "/proc/self/status"]
    bare = shell.run(*show, preexec_fn=alter).stdout
    assert ("SigBlk:\t0000000000000000" in bare) != altered
    assert xpuprof.run(*show, preexec_fn=alter).stdout == bare


def test_the_program_inherits_exactly_the_open_descriptors(xpuprof, shell):
    launcher = ["sh", "-c", 'exec "$@" 7</dev/null <&- 2>&-', "sh"]
    show = ["ls", "/proc/self/fd"]
    bare = shell.run(*launcher, *show).stdout
    assert bare.split() == ["0", "1", "7"]
    assert shell.run(*launcher, xpuprof.binary, "run", "-o", "a.json", "--", *show).stdout == bare


def test_a_broken_stderr_costs_neither_the_status_nor_the_trace(xpuprof, launches):
    reader, writer = os.pipe()
    os.close(reader)
    profile = xpuprof.run(launches, 3, 7, status=7, stderr=writer)
    profile.assert_complete({"increment": 3})
    xpuprof.run("false", status=1, stderr=writer)
    os.close(writer)


def test_a_limit_on_file_size_stops_the_trace_and_not_the_run(xpuprof, light_api):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))

    # This unpacks the library, where it is not installed.
    xpuprof.run("true")
    lift = ["sh", "-c", 'ulimit -S -f unlimited && exec "$@"', "sh"]
    profile = xpuprof.run(*lift, light_api.build("launches.c"), 5000, 3, status=3, preexec_fn=limit)
    assert profile.stdout == "result 5000\n"
    assert "File too large" in profile.stderr
    assert 0 < profile.launches["increment"] < 5000


def test_when_xpuprof_is_killed_the_program_runs_on_and_the_witness_goes(xpuprof, launches):
    run = xpuprof.start("sh", "-c", 'echo ready; read -r count; "$0" "$count"', launches)
    assert read_line(run) == "ready"
    with until_gone(children(run)[0]):
        run.kill()
    assert finish(run, -signal.SIGKILL, stdin="4\n").stdout == "result 4\n"


def test_a_program_that_is_paused_by_its_pid_does_not_stop_xpuprof(xpuprof):
    run = listen(xpuprof)
    _, program = children(run)
    os.kill(program, signal.SIGSTOP)
    os.kill(program, signal.SIGCONT)
    assert_got_once(run, signal.SIGCONT)


def test_ctrl_c_after_the_program_ended_leaves_a_valid_trace(xpuprof, shell, light_api):
    # While nobody reads this pipe, xpuprof cannot finish.
    os.mkfifo(shell.folder / "pipe.json")
    program = ["sh", "-c", '"$0" 3000; read -r line', light_api.build("launches.c")]
    run = xpuprof.start(*program, options=["-o", "pipe.json"])
    with open(shell.folder / "pipe.json", "rb") as pipe:
        assert read_line(run) == "result 3000"
        with until_gone(children(run)[0]):
            run.stdin.write("\n")
            run.stdin.flush()
        for _ in range(3):
            os.killpg(run.pid, signal.SIGINT)
        (shell.folder / "out.json").write_bytes(pipe.read())
    profile = xpuprof.finish(run)
    assert len(profile.trace.kernels) == sum(profile.launches.values())
    assert profile.launches == {"increment": 3000} or profile.report["lost"]["records"] > 0


@pytest.mark.parametrize(("key", "number"), [("\x03", signal.SIGINT), ("\x1c", signal.SIGQUIT)])
def test_a_key_on_the_terminal_signals_the_program_once(xpuprof, shell, key, number):
    terminal = Terminal(shell, xpuprof.binary, "run", "--", *python(LISTENER))
    terminal.expect("ready")
    terminal.type(key)
    terminal.expect(f"got {number}")
    terminal.process.send_signal(LAST)
    assert "got" not in terminal.expect("xpuprof: ")
    terminal.close(0)


def test_a_closed_terminal_ends_the_program_and_leaves_the_trace(xpuprof, shell, launches):
    script = '"$0" 3; echo ready; exec sleep 600'
    terminal = Terminal(shell, xpuprof.binary, "run", "--", "sh", "-c", script, launches)
    terminal.expect("ready")
    os.close(terminal.master)
    assert terminal.process.wait(DEADLINE_S) == 128 + signal.SIGHUP
    assert xpuprof.report("out.json")["kernels"][0]["timed"] == 3


def test_an_interactive_python_session_survives_ctrl_c_ctrl_z_and_fg(bash):
    bash.type("PYTHON_BASIC_REPL=1 $XPUPROF run -- $PYTHON -q\n")
    bash.expect(">>> ")
    bash.type("answer = 6 * 7\n")
    bash.expect(">>> ")
    bash.type("while True: print('bu' + 'sy'); __import__('time').sleep(0.1)\n\n")
    bash.expect("busy")
    bash.type("\x03")
    bash.expect(r"KeyboardInterrupt\s+>>> ")
    for _ in range(3):
        bash.type("\x1a")
        bash.expect(r"Stopped[\s\S]*prompt> ")
        bash.type("fg\n")
        bash.expect("XPUPROF run")
        bash.type("print(answer * 1000)\n")
        assert "KeyboardInterrupt" not in bash.expect(r"42000\s+>>> ")
    bash.type("exit(answer)\n")
    bash.expect("prompt> ")
    bash.type("echo status=$?\n")
    bash.expect("status=42")


def test_a_program_that_suspends_itself_gives_the_terminal_back(bash):
    bash.type("$XPUPROF run -- sh -c 'kill -TSTP $$; echo step$((1 + 1))'\n")
    assert "step2" not in bash.expect(r"Stopped[\s\S]*prompt> ")
    bash.type("fg\n")
    bash.expect("step2")


def test_a_program_that_ignores_ctrl_z_keeps_the_terminal(bash):
    bash.type("""$XPUPROF run -- sh -c 'trap "" TSTP; echo step$((1 + 1)); read -r n; echo step$n'\n""")
    bash.expect("step2")
    bash.type("\x1a")
    bash.expect(r"\^Z")
    bash.type("3\n")
    assert "Stopped" not in bash.expect(r"step3[\s\S]*prompt> ")


def test_a_background_run_stops_when_the_program_reads_the_terminal(bash):
    bash.type("$XPUPROF run -- sh -c 'read -r n; echo step$n' &\n")
    bash.expect("Stopped")
    bash.type("fg\n")
    bash.expect(r"fg\s+\$XPUPROF run")
    bash.type("3\n")
    bash.expect("step3")
