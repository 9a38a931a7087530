"""The options of `run` as XPUPROF_* variables, and the warnings about other tools' variables."""

import re

import pytest

from harness.runtimes import opencl


@pytest.fixture(autouse=True)
def on_the_null_driver(shell):
    shell.env = {name: value for name, value in shell.env.items() if not name.startswith(("UR_", "ZE_"))}
    shell.env |= opencl("null")


def test_every_option_in_the_help_is_read_from_its_variable(xpuprof):
    options = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", xpuprof("run", "--help").stdout, re.M)) - {"help"}
    env = {f"XPUPROF_{option.upper().replace('-', '_')}": "(" for option in options}

    stderr = xpuprof("run", "--", "true", env=env, status=125).stderr
    assert {"output", "max-size", "serialize"} <= options
    assert set(stderr.splitlines()[-1].partition("gave these options: ")[2].split()) == {
        f"{name}=(" for name in env
    }


def test_a_variable_sets_its_option_and_a_flag_wins(xpuprof, shell, launches):
    env = {"XPUPROF_OUTPUT": "variable.json", "XPUPROF_HOST_ONLY": "1", "XPUPROF_DELAY": ""}
    xpuprof("run", "--", launches, 3, env=env)
    xpuprof("run", "-o", "flag.json", "--sample", "--", launches, 3, env=env)

    assert shell.files() == ["flag.json", "variable.json"]
    assert [xpuprof.report(name)["kernels"][0]["timed"] for name in shell.files()] == [3, 0]


@pytest.mark.parametrize(
    ("value", "on_stderr", "made"), [("1", True, []), ("0", False, []), ("-x", False, ["-x"])]
)
def test_an_optional_value_may_be_a_yes_or_a_no(xpuprof, shell, launches, value, on_stderr, made):
    profile = xpuprof.run(launches, 1, env={"XPUPROF_LOG_CALLS": value})

    assert ("clFinish(" in profile.stderr, shell.files()) == (on_stderr, [*made, "out.json"])


def test_the_programs_own_flags_do_not_hide_a_variable(xpuprof, shell):
    xpuprof("run", "true", "--output", "theirs.json", env={"XPUPROF_OUTPUT": "ours.json"})

    assert shell.files() == ["ours.json"]


def test_an_inner_xpuprof_does_not_take_the_outer_ones_files(xpuprof, shell, launches):
    env = {"XPUPROF_OUTPUT": "outer.json", "XPUPROF_OTHER": "kept"}
    inner = ["sh", "-c", 'echo "$XPUPROF_OTHER"; exec "$@"', "sh", xpuprof.binary, "run", "--", launches, 2]

    assert xpuprof("run", "--", *inner, env=env).stdout == "kept\nresult 2\n"
    assert xpuprof.report("out.json")["kernels"][0]["count"] == 2
    assert xpuprof.report("outer.json")["kernels"] == []


@pytest.mark.parametrize(
    ("env", "warned"),
    [
        ({"UR_L0_DEBUG": "-1", "ZE_SERIALIZE": "2"}, ["UR_L0_DEBUG=-1", "ZE_SERIALIZE=2"]),
        ({"UR_L0_SERIALIZE": "1", "ZE_SERIALIZE": "2", "ZE_DEBUG": "1"}, ["UR_L0_SERIALIZE=1", "ZE_DEBUG=1"]),
        ({"UR_L0_DEBUG": "0", "ZE_DEBUG": "1", "UR_L0_SERIALIZE": "", "ZE_SERIALIZE": "1"}, []),
    ],
)
def test_the_runtimes_debug_variables_are_warned_of_with_its_precedence(xpuprof, launches, env, warned):
    profile = xpuprof.run(launches, 1, env=env)

    for summary in (profile.stderr, xpuprof("report", profile.path).stdout):
        assert sorted(re.findall(r"(\S+) distorts", summary)) == warned
