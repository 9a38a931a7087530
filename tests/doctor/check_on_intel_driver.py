"""The self-test on Intel's real driver with no hardware, where kernels and copies do nothing.

Named so that pytest runs it only when asked to. See docs/internals/intel-driver-check.md.
"""

import json

import pytest

from doctor.forms import detail, faults
from harness.places import CACHE
from intel import builds
from level_zero.builds import current_loader

LIBRARIES = CACHE / "intel-gpu-driver/usr/lib/x86_64-linux-gnu"
SYSTEM_LINKER = b"/lib64/ld-linux-x86-64.so.2"


@pytest.fixture
def forms_on(shell, xpuprof):
    """The driver needs a newer C library in xpuprof's children, so a copy of xpuprof names its linker."""
    witness = builds.witness()
    (shell.folder / "ld.so").symlink_to(LIBRARIES / "ld-linux-x86-64.so.2")
    copy, linker = shell.folder / "xpuprof", b"./ld.so".ljust(len(SYSTEM_LINKER), b"\0")
    copy.write_bytes(xpuprof.binary.read_bytes().replace(SYSTEM_LINKER, linker, 1))
    copy.chmod(0o755)

    def forms_on(product, api, *words, work_ends=True):
        path = f"LD_LIBRARY_PATH={current_loader().parent}:{LIBRARIES}"
        words = ["doctor", "--self-test", "--format=json", "--api", api, *words]
        env = {"INTEL_TEST_WITNESS": witness} if work_ends else {}
        result = shell.run(builds.ON_INTEL_DRIVER, product, "env", path, copy, *words, env=env, status=1)
        [device] = json.loads(result.stdout)["apis"][0]["drivers"][0]["devices"]
        return [form for form in device["forms"] if form["status"] != "not_offered"]

    return forms_on


@pytest.mark.parametrize("api", ["level-zero", "opencl"])
@pytest.mark.parametrize("product", ["pvc", "bmg", "lnl", "dg2"])
def test_the_driver_takes_every_call_and_only_results_and_times_are_wrong(forms_on, product, api):
    forms = forms_on(product, api)
    assert len(forms) > 20
    others = [
        f"{column} of {form['name']}: {detail(form, column)}"
        for form in forms
        for column, verdict in faults(form).items()
        if verdict != "driver_fault" or column not in ("result", "times")
    ]
    assert not others, "\n".join(others)
    assert all(faults(form).get("result") == "driver_fault" for form in forms)


@pytest.mark.parametrize("api", ["level-zero", "opencl"])
def test_where_no_work_ever_ends_no_form_passes(forms_on, api):
    forms = forms_on("bmg", api, "--timeout=8s", work_ends=False)
    assert forms[0]["status"] == "driver_fault"
    assert "passed" not in {form["status"] for form in forms}
