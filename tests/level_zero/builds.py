"""Builds the test driver, the programs and their kernels. Results are cached under a hash of their inputs."""

import functools
import hashlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from harness import places
from harness.compiler import SHARED, build
from harness.places import CACHE, VENV, require

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE / "programs"
CURRENT_LOADER = CACHE / "level-zero-loader/lib/libze_loader.so.1"


def current_loader() -> Path:
    return require(CURRENT_LOADER, "run tests/level_zero/setup.sh")


def _digest(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def _flags() -> list[str]:
    # `build` hashes flags, sources and what they include, and this file is none of those.
    inputs = _digest([HERE / "driver/exports.map"])
    return ["-Wno-unused-parameter", "-Wno-missing-field-initializers", f"-DINPUTS={inputs}"]


@functools.cache
def driver() -> Path:
    first = HERE / "driver/driver.c"
    rest = sorted(set(first.parent.glob("*.c")) - {first})
    # Engine threads outlive the loader's dlclose.
    link = f"-Wl,--version-script={HERE}/driver/exports.map,-z,nodelete,-z,defs"
    return build(first, *rest, flags=[*_flags(), *SHARED, link])


@functools.cache
def second_driver() -> Path:
    """A copy of the driver, which a loader takes for another."""
    copy = driver().with_name("second.so")
    if not copy.exists():
        with tempfile.TemporaryDirectory(dir=copy.parent) as partial:
            Path(shutil.copy(driver(), partial)).replace(copy)
    return copy


def program(source: str | Path, *more: str | Path, libraries: Iterable[str] = ()) -> Path:
    """Builds programs/SOURCE.c, or any absolute paths. It runs on any loader that has the calls it makes."""
    link = [str(current_loader()), *libraries, "-Wl,-z,lazy,--allow-shlib-undefined"]
    return build((PROGRAMS / source).with_suffix(".c"), *more, flags=[*_flags(), "-Wl,--as-needed", *link])


def on_queue(source: str | Path) -> Path:
    """Builds a program of tests/programs that is written against queue.h."""
    return program(places.PROGRAMS / source, PROGRAMS / "queue.c")


@functools.cache
def kernels() -> Path:
    """The folder that holds each of kernels/*.cl as SPIR-V."""
    script, sources = HERE / "to_spirv.py", sorted(HERE.glob("kernels/*.cl"))
    folder = CACHE / "programs" / _digest([script, *sources])
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=folder.parent))
        front_end = require(VENV / "lib/libcommon_clang.so")
        subprocess.run([sys.executable, script, front_end, partial, *sources], check=True)
        partial.replace(folder)
    return folder
