"""The four formats, `export` and `view`, on real runs and with Perfetto's own importer."""

import contextlib
import gzip
import http.client
import json
import os
import pty
import re
import select
import signal
import socket
import sys
import termios

import pytest

from harness.perfetto_importer import PROBLEMS, query
from harness.places import CACHE, PROGRAMS, ROOT, require
from harness.shell import DEADLINE_S, finish, read_line
from harness.trace import Trace

FILES = ["a.json", "a.json.gz", "a.pftrace", "a.xpuprof"]
FIXTURES = ROOT / "report/tests/fixtures"
# In protobuf, the flow to a call's second command starts at a mark within the call.
SLICES = """select name || ' ' || ts || ' ' || dur || ' ' || depth from slice
            where category != 'flow_mark' order by 1"""
FLOWS = """select call.name || ' ' || call.ts || ' ' || work.name || ' ' || work.ts
           from flow join slice work on work.id = slice_in join slice source on source.id = slice_out
           join slice call on call.id = iif(source.category = 'flow_mark', source.parent_id, source.id)
           order by 1"""
# The importer does not rank an event that it cannot parse as an error.
ERRORS = f"{PROBLEMS} or value > 0 and name = 'track_event_parser_errors'"
COUNTERS = "select ts || ' ' || cast(value as int) from counter order by 1"


def outputs(*names):
    return [word for name in names for word in ("-o", name)]


def assert_imported_alike(chrome, protobuf):
    """Perfetto finds the same slices, flows and counters in both, all that the JSON has, with no error."""
    ours, expected = (query(path, ERRORS, SLICES, FLOWS, COUNTERS) for path in (protobuf, chrome))
    assert ours == expected
    problems, slices, flows, _ = ours
    trace = Trace(chrome)
    assert (problems, len(slices), len(flows)) == (
        [],
        len(trace.of_phase("X", "i")),
        len(trace.of_phase("f")),
    )
    assert flows


def test_one_run_writes_every_format_and_each_gives_its_summary(xpuprof, launches, tmp_path):
    run = xpuprof("run", *outputs(*FILES), "--", launches, 500)

    reports = [xpuprof.report(name) for name in FILES]
    assert all(report == reports[0] for report in reports)
    assert [(row["name"], row["timed"]) for row in reports[0]["kernels"]] == [("increment", 500)]
    assert all(name in run.stderr for name in FILES)
    assert run.stderr.endswith("open with: xpuprof view a.json\n")
    assert gzip.decompress((tmp_path / "a.json.gz").read_bytes()) == (tmp_path / "a.json").read_bytes()
    assert_imported_alike(tmp_path / "a.json", tmp_path / "a.pftrace")


def test_a_compact_capture_is_small_and_has_no_cap_and_a_window_of_it_loads(xpuprof, launches, tmp_path):
    xpuprof("run", "--max-size", "10kB", "-o", "a.xpuprof", "--", launches, 20_000)
    assert (tmp_path / "a.xpuprof").stat().st_size <= 20 * 20_000
    xpuprof("export", "a.xpuprof", "-o", "all.json")
    whole = Trace(tmp_path / "all.json")
    assert len(whole.kernels) == 20_000
    origin, kept = whole.of_phase("M")[0]["args"]["run"]["time"], whole.kernels[10_000:10_050]
    start, end = ((time - origin) / 1000 for time in (kept[0].end - 1, kept[-1].start + 1))

    window = ["--from", f"{start:.3f}us", "--to", f"{end:.3f}us"]
    xpuprof("export", "a.xpuprof", *window, *outputs("cut.json", "cut.pftrace"))

    assert Trace(tmp_path / "cut.json").kernels == kept
    assert_imported_alike(tmp_path / "cut.json", tmp_path / "cut.pftrace")


def test_every_kind_of_event_and_a_call_of_two_commands_reach_perfetto(xpuprof, tmp_path):
    text = (FIXTURES / "format-1.json").read_text()
    last_flow = re.findall(r'"ph":"s".*?"id":(\d+)', text)[-1]
    (tmp_path / "a.json").write_text(text.replace(f'"ac2g","id":{last_flow},', '"ac2g","id":999,'))
    xpuprof("export", "a.json", *outputs("b.json", "b.pftrace"))
    assert_imported_alike(tmp_path / "b.json", tmp_path / "b.pftrace")


def test_ranks_are_merged_on_one_time_axis(xpuprof, shell, launches, tmp_path):
    for rank in (0, 1):
        env = {"RANK": str(rank), "WORLD_SIZE": "2"}
        xpuprof("run", "-o", "job.json.gz", "--", launches, 3 + rank, env=env)

    xpuprof("export", "job.rank0.json.gz", "job.rank1.json.gz", *outputs("job.json", "job.pftrace"))

    job = Trace(tmp_path / "job.json")
    job.assert_sound()
    assert [kernel.args["device"] for kernel in job.kernels] == [0] * 3 + [1] * 4
    assert [device["name"][-6:] for device in xpuprof.report("job.pftrace")["devices"]] == [
        "rank 0",
        "rank 1",
    ]
    assert_imported_alike(tmp_path / "job.json", tmp_path / "job.pftrace")


@pytest.mark.large
def test_calls_land_inside_the_operators_of_a_real_torch_profiler_trace(xpuprof, tmp_path):
    xpuprof.run(require(CACHE / "torch-cpu/bin/python"), PROGRAMS / "clients/torch_steps.py")

    xpuprof("export", "out.json", "torch.json", "-o", "all.pftrace")

    problems, ancestry, operators = query(
        tmp_path / "all.pftrace",
        ERRORS,
        """select outer_op.name || ' > ' || op.name || ' > ' || call.name || ' > ' || work.name
           from flow join slice work on work.id = slice_in join slice call on call.id = slice_out
           join slice op on op.id = call.parent_id join slice outer_op on outer_op.id = op.parent_id""",
        "select count(*) from slice where name = 'aten::mm'",
    )
    assert (problems, operators) == ([], [3])
    assert ancestry == ["step > offload > clEnqueueNDRangeKernel > idle"] * 3
    report = xpuprof.report("all.pftrace", "--by", "range")
    by_range = {row["name"]: row["total_ns"] for row in report["ranges"]}
    assert by_range["step"] == by_range["offload"] == report["kernels"][0]["total_ns"] > 0


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["a.json", "-o", "old.txt"], 2, "the extension picks the format"),
        (["a.json", "-o", "old.json", "--from", "2s", "--to", "1s"], 2, "--to must be later"),
        (["a.json", "-o", "old.json", "--from", "1h"], 1, "give an earlier --from"),
        (["a.json", "-o", "./a.json"], 1, "one of the traces to read"),
        (["a.json", "-o", "nowhere/a.json"], 1, "cannot write nowhere/a.json"),
        (["a.json", "missing.json", "-o", "old.json"], 1, "cannot open missing.json"),
        (["a.json", "old.json", "-o", "new.json"], 1, "old.json is not a trace"),
    ],
)
def test_a_refused_export_leaves_the_folder_as_it_was(xpuprof, tmp_path, words, status, cause):
    before = {"a.json": (FIXTURES / "format-1.json").read_bytes(), "old.json": b"{}"}
    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    assert cause in xpuprof("export", *words, status=status).stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_slow_export_shows_progress_and_ctrl_c_leaves_valid_files(xpuprof, shell, tmp_path):
    (tmp_path / "old.json").write_text("{}")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    words = [xpuprof.binary, "export", "/dev/stdin", *outputs("a.json", "old.json")]
    export = shell.start(*words, stderr=terminal, env={"TERM": "xterm"})
    export.stdin.write((FIXTURES / "format-1.json").read_text().split("\n],")[0] + " " * 300_000)
    for _ in range(DEADLINE_S * 20):
        export.stdin.write(" ")
        export.stdin.flush()
        if select.select([screen], [], [], 0.05)[0]:
            break
    assert b"Reading" in os.read(screen, 4096)

    export.send_signal(signal.SIGINT)
    with contextlib.suppress(BrokenPipeError):
        while True:
            os.write(export.stdin.fileno(), b" ")
    finish(export, 130)

    assert (
        "was read only up to" in json.loads((tmp_path / "a.json").read_text())["xpuprof"]["end"]["notices"][0]
    )
    assert (tmp_path / "old.json").read_text() == "{}"
    assert {path.name for path in tmp_path.iterdir()} == {"a.json", "old.json"}
    os.close(screen)
    os.close(terminal)


# Runs a command on a loopback of its own, where the UI's port is free. The ioctl brings `lo` up.
OWN_LOOPBACK = """import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))
os.execv(sys.argv[1], sys.argv[1:])"""
# Fetches what the UI's page would, and tells what it was given and what it got.
BROWSER = """import json, os, sys, urllib.request
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
trace = direct.open(sys.argv[1].split("?url=")[1]).read()
with open("visit", "w") as visit:
    json.dump([sys.argv[1:], trace.hex(), os.getpgrp() == os.getpid()], visit)"""


@pytest.mark.parametrize("env", [{"BROWSER": "xdg-open"}, {"DISPLAY": ":0"}], ids=["BROWSER", "desktop"])
def test_view_opens_a_browser_that_finds_the_trace_and_outlives_ctrl_c(xpuprof, shell, tmp_path, env):
    (tmp_path / "xdg-open").write_text(f"#!{sys.executable}\n{BROWSER}")
    (tmp_path / "xdg-open").chmod(0o755)
    os.mkfifo(tmp_path / "visit")
    unset = dict.fromkeys(["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "SSH_CONNECTION"], "")
    env = unset | env | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    trace = FIXTURES / "format-1.pftrace"
    shell.start("unshare", "-rn", sys.executable, "-c", OWN_LOOPBACK, xpuprof.binary, "view", trace, env=env)

    arguments, fetched, has_own_group = json.loads(shell.run("cat", "visit").stdout)
    assert arguments == ["https://ui.perfetto.dev/#!/?url=http://127.0.0.1:9001/format-1.pftrace"]
    assert bytes.fromhex(fetched) == trace.read_bytes()
    assert has_own_group


def test_view_keeps_a_pftrace_to_the_size_that_it_is_given(xpuprof, shell):
    view = shell.start(
        xpuprof.binary, "view", FIXTURES / "format-1.pftrace", "--port", 0, "--max-size", "2kB"
    )
    assert read_line(view).startswith("Serving")
    view.terminate()
    assert "where it reached --max-size" in finish(view, None).stderr


def test_view_serves_one_converted_file_on_loopback_to_the_ui_alone(xpuprof, shell, tmp_path):
    (tmp_path / "a b.xpuprof").write_bytes((FIXTURES / "format-1.xpuprof").read_bytes())
    view = shell.start(xpuprof.binary, "view", "a b.xpuprof", "--port", 0)
    said = "\n".join(read_line(view) for _ in range(4))
    port = int(re.search(r"Serving http://127.0.0.1:(\d+)/a_b.xpuprof", said)[1])
    assert "https://ui.perfetto.dev/#!/?url=http://127.0.0.1:9001/a_b.xpuprof" in said
    assert f"ssh -N -L 9001:127.0.0.1:{port} " in said

    def get(path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=DEADLINE_S)
        connection.request("GET", path, headers=headers)
        return connection.getresponse()

    with socket.create_connection(("127.0.0.1", port)):  # A silent client holds nobody up.
        answer = get("/a_b.xpuprof")
    assert answer.headers["Access-Control-Allow-Origin"] == "https://ui.perfetto.dev"
    xpuprof("export", "a b.xpuprof", "-o", "a.pftrace")
    assert answer.read() == (tmp_path / "a.pftrace").read_bytes()
    assert [get(path).status for path in ("/", "/a.pftrace")] == [404, 404]
    assert get("/a_b.xpuprof", Host="example.test").status == 403
    with open("/proc/net/tcp") as sockets:
        assert re.search(rf": 0100007F:{port:04X} 0+:0+ 0A", sockets.read())
    assert "is in use" in xpuprof("view", "a.pftrace", "--port", port, status=1).stderr
