"""Builds the witness and the programs of this folder.

`python -m intel.builds`, from tests/, prints the value of INTEL_TEST_WITNESS that on_intel_driver.sh takes.
"""

import functools
import hashlib
import os
import subprocess
from pathlib import Path

from harness.compiler import SHARED, build
from harness.places import CACHE
from intel import entry_points
from level_zero import builds as level_zero

HERE = Path(__file__).resolve().parent
ON_INTEL_DRIVER = level_zero.HERE / "on_intel_driver.sh"
HEADERS = CACHE / "intel-gpu-driver/usr/include"


def _generated() -> Path:
    """The folder that holds entry_points.h, named for its text."""
    subprocess.run([ON_INTEL_DRIVER, "bmg", "true"], check=True)  # unpacks the headers
    text = entry_points.as_c(HEADERS)
    folder = CACHE / "programs" / hashlib.sha256(text.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / str(os.getpid())
    partial.write_text(text)
    partial.replace(folder / "entry_points.h")
    return folder


@functools.cache
def witness() -> str:
    """Its two libraries: the one that goes before xpuprof's in LD_PRELOAD, and the one that goes after."""
    flags = [
        *SHARED,
        "-O2",
        "-fvisibility=hidden",
        "-Wno-unused-parameter",
        "-Wno-missing-field-initializers",
    ]
    above = build(HERE / "witness/dlsym.c", flags=[*flags, "-DSIDE=ABOVE"])
    below = build(*sorted(HERE.glob("witness/*.c")), flags=[*flags, "-DSIDE=BELOW", f"-I{_generated()}"])
    return f"{above}:{below}"


def level_zero_program(name: str) -> Path:
    own = HERE / "programs" / f"{name}.c"
    return level_zero.program(own if own.exists() else name)


def opencl_program(name: str) -> Path:
    own = HERE / "programs" / f"{name}.c"
    return build(own if own.exists() else f"opencl/{name}.c")


if __name__ == "__main__":
    print(witness())
