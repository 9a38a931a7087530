"""`report` explains a file that is no trace, and reads a trace however an editor has re-saved it."""

import gzip
import json
import random

import pytest

from harness.compiler import build

BAD_FILES = {
    "empty": lambda: b"",
    "binary": lambda: random.Random(0).randbytes(1 << 20),
    "text": lambda: b"step,loss\n1,0.5\n",
    "other JSON": lambda: b'{"name": "a package", "version": "1.0"}',
    "cut off in its header": lambda: b'{"schemaVersion": 1, "traceEv',
    "nested arrays": lambda: b"[" * 1_000_000,
    "nested in an event": lambda: b'{"traceEvents": [{"args": ' + b'{"a":' * 1_000_000,
    "gzip bomb of zeros": lambda: gzip.compress(bytes(1 << 24)) * 256,
    "gzip bomb of spaces": lambda: gzip.compress(b" " * (1 << 24)) * 256,
    "gzip bomb in a string": lambda: (
        gzip.compress(b'{"traceEvents": ["') + gzip.compress(b"a" * (1 << 24)) * 256
    ),
}


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return [reversed_keys(item) for item in value] if isinstance(value, list) else value


RESAVED = {
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "indented": lambda text: json.dumps(json.loads(text), indent=4),
    "one line": lambda text: json.dumps(json.loads(text), separators=(",", ":")),
    "sorted keys": lambda text: json.dumps(json.loads(text), sort_keys=True),
    "reversed keys": lambda text: json.dumps(reversed_keys(json.loads(text))),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_gets_one_line_within_a_gigabyte(xpuprof, shell, tmp_path, kind):
    (tmp_path / "bad.json").write_bytes(BAD_FILES[kind]())
    result = shell.run("prlimit", "--as=1000000000", xpuprof.binary, "report", "bad.json", status=1)
    assert result.stdout == ""
    [message] = result.stderr.splitlines()
    assert "bad.json" in message
    assert message.isprintable()
    assert len(message) < 300


@pytest.mark.parametrize("how", RESAVED)
def test_a_resaved_trace_gives_the_same_report(xpuprof, tmp_path, how):
    profile = xpuprof.run(build("opencl/timestamps.c"), 10)
    (tmp_path / "resaved.json").write_bytes(RESAVED[how](profile.path.read_text()).encode())
    assert xpuprof.report("resaved.json") == profile.report
    assert profile.launches["churn"] == 10
