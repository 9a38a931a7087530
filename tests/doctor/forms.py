"""Runs `doctor --self-test`, and reads its JSON."""

import json

COLUMNS = ["result", "calls", "count", "times", "waits", "memory"]


def self_test(xpuprof, api, *words, status, env=None):
    """The whole result, and its one device's forms by name."""
    words = ["doctor", "--self-test", "--api", api, "--format=json", *words]
    result = json.loads(xpuprof(*words, env=env, status=status).stdout)
    [stack] = result["apis"]
    [driver] = stack["drivers"]
    [device] = driver["devices"]
    assert result["passed"] == device["passed"] == (status == 0)
    return result, {form["name"]: form for form in device["forms"]}


def faults(form):
    """The verdict of each check that found something."""
    found = (check for check in form["checks"] if check["verdict"] not in ("passed", "unchecked"))
    return {check["name"]: check["verdict"] for check in found}


def detail(form, column):
    [check] = (check for check in form["checks"] if check["name"] == column)
    return check["detail"]
