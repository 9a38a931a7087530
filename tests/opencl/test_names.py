"""Whatever a kernel or a device is called, the name stays plain text in every output."""

import csv
import io
import re

import pytest

from harness.compiler import build
from harness.perfetto_importer import assert_imports_whole
from harness.runtimes import opencl

KEPT = [
    'say "hi"',
    "back\\slash",
    "a,b",
    "two\nlines",
    "\x1b[2Jwipe\x07",
    "\x9b31m",
    "名前",
    "a|b",
    "<b>x</b>",
]
FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)"]
TEMPLATE = "_Z1fI" + "i" * 65536 + "Evv"
NAMES = [*KEPT, *FORMULAS, b"bad\xff\xfebytes", TEMPLATE]
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


@pytest.fixture
def profile(xpuprof):
    env = opencl("null") | {"NULL_DRIVER_DEVICE": '\x1b]0;"device"\x07|\n'}
    return xpuprof.run(build("opencl/named.c"), *NAMES, env=env)


def test_json_keeps_each_name(profile):
    names = {kernel.name for kernel in profile.trace.kernels}
    assert len(names) == len(profile.launches) == len(NAMES)
    assert {*KEPT, *FORMULAS, "bad\ufffd\ufffdbytes"} <= names & set(profile.launches)
    assert_imports_whole(profile.trace)


def test_the_terminal_gets_no_control_character_and_no_long_line(xpuprof, profile):
    everything = xpuprof("report", "out.json", "--limit", 100).stdout
    assert "wipe" in everything
    for text in (profile.stderr, everything):
        assert not CONTROL.search(text)
        assert max(map(len, text.splitlines())) <= 100


def test_a_spreadsheet_gets_whole_rows_and_no_formula(xpuprof, profile):
    text = xpuprof("report", profile.path, "--format", "csv").stdout
    rows = list(csv.reader(io.StringIO(text), strict=True))
    assert len({len(row) for row in rows}) == 1
    cells = {cell for row in rows for cell in row}
    assert {'say "hi"', "a,b"} <= cells
    assert any(cell.endswith("=1+1") for cell in cells)
    assert not cells & set(FORMULAS)
    assert "\x1b" not in text


def test_markdown_gets_whole_rows_and_no_markup(xpuprof, profile):
    text = xpuprof("report", profile.path, "--format", "markdown", "--limit", 100).stdout
    assert not CONTROL.search(text)
    assert "<b>" not in re.sub(r"\\.|`[^`\n]*`", "", text)
    [table] = [block for block in text.split("\n\n") if "wipe" in block and block.startswith("|")]
    assert len(table.splitlines()) == 2 + len(NAMES)
    assert len({re.sub(r"\\.", "", line).count("|") for line in table.splitlines()}) == 1


def test_a_cpp_name_is_shortened_and_kept_in_full(xpuprof):
    profile = xpuprof.run(build("opencl/named.c"), "_ZN4blas4gemmIfEEvPT_i", env=opencl("null"))
    [kernel] = profile.trace.kernels
    assert (kernel.name, kernel.args["full name"]) == ("gemm<float>", "blas::gemm<float>(float*, int)")
    assert "gemm<float>" in profile.stderr
