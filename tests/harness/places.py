"""Where the sources, the downloads and the binary under test are."""

import os
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
ROOT = TESTS.parent
PROGRAMS = TESTS / "programs"
CACHE = Path(os.environ.get("XPUPROF_TEST_CACHE") or Path.home() / ".cache/xpuprof-tests")
VENV = CACHE / "venv"
POCL7 = CACHE / "pocl7"


def require(path: Path, remedy: str = "run tests/run.sh --large") -> Path:
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing; {remedy}")
    return path


def binary() -> Path:
    remedy = "use tests/run.sh, or set XPUPROF_BIN to the xpuprof to test"
    if "XPUPROF_BIN" not in os.environ:
        raise FileNotFoundError(f"no binary to test; {remedy}")
    return require(Path(os.environ["XPUPROF_BIN"]).resolve(), remedy)
