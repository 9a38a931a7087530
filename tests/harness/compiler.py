"""Builds the C programs. A result is cached under a hash of its sources and flags."""

import hashlib
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness.places import CACHE, PROGRAMS

FLAGS = ["-std=gnu11", "-D_GNU_SOURCE", "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-pthread"]
SHARED = ["-shared", "-fPIC"]


def _with_includes(sources: Sequence[Path]) -> set[Path]:
    """The sources, and all that they include by a name in quotes."""
    found, waiting = set(), list(sources)
    while waiting:
        if (path := waiting.pop().resolve()) not in found:
            found.add(path)
            names = re.findall(r'^# *include "(.+)"', path.read_text(), re.MULTILINE)
            places = (folder / name for name in names for folder in (path.parent, PROGRAMS))
            waiting += filter(Path.is_file, places)
    return found


def build(*sources: str | Path, flags: Sequence[str] = ("-lOpenCL",)) -> Path:
    """Links `sources`, which are relative to tests/programs, into a file named for the first."""
    paths = [PROGRAMS / source for source in sources]
    digest = hashlib.sha256(repr([*FLAGS, *flags]).encode())
    for path in sorted(_with_includes(paths)):
        digest.update(path.read_bytes())
    result = CACHE / "programs" / digest.hexdigest()[:16] / paths[0].stem
    if "-shared" in flags:
        result = result.with_suffix(".so")
    if not result.exists():
        result.parent.mkdir(parents=True, exist_ok=True)
        partial = result.with_suffix(f".{os.getpid()}")
        subprocess.run(["cc", *FLAGS, f"-I{PROGRAMS}", *paths, *flags, "-o", partial], check=True)
        partial.replace(result)
    return result


def build_on_opencl(source: str | Path) -> Path:
    """Builds a program that is written against queue.h."""
    return build(source, "opencl/queue.c")
