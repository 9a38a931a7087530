"""NVIDIA's tools on the machine that has the GPU."""

import fcntl
import hashlib
import shutil
import subprocess
from pathlib import Path

from harness.places import CACHE

PROGRAMS = Path(__file__).resolve().parent / "programs"
FLAGS = ["-arch=native", "-cudart=static", "-O1", "-g", "-Xcompiler=-Wall,-Werror,-pthread", "-ldl"]


def tool(name: str) -> Path:
    folders = ("/usr/local/cuda/bin", "/opt/nvidia/nsight-compute")
    found = [shutil.which(name), *(path for folder in folders for path in sorted(Path(folder).rglob(name)))]
    for path in filter(None, found):
        if Path(path).is_file():
            return Path(path)
    raise FileNotFoundError(f"{name} is missing; put it on the PATH")


def build(source: str, *flags: str) -> Path:
    """Compiles a file of programs/ with nvcc, once for all workers."""
    path = PROGRAMS / source
    command: list[Path | str] = [tool("nvcc"), path, *FLAGS, *flags]
    sources = [file.read_text() for file in (path, *PROGRAMS.glob("*.cuh"))]
    digest = hashlib.sha256(repr([command, sources]).encode()).hexdigest()[:16]
    result = CACHE / "programs" / digest / path.stem
    result.parent.mkdir(parents=True, exist_ok=True)
    with open(result.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not result.exists():
            subprocess.run([*command, "-o", result.with_suffix(".partial")], check=True)
            result.with_suffix(".partial").replace(result)
    return result
