"""The OpenCL drivers that tests run on, each as the environment variables that select it alone."""

import os
from contextlib import suppress
from pathlib import Path

import pytest

from harness.compiler import SHARED, build
from harness.places import CACHE, POCL7, VENV, require


def drivers(*names: str) -> pytest.MarkDecorator:
    """Runs a test once for each driver, whose name it gets as `driver`."""
    large = {"pocl7", "intel"}
    cases = [pytest.param(name, marks=[pytest.mark.large] if name in large else []) for name in names]
    return pytest.mark.parametrize("driver", cases)


on_real_drivers = drivers("pocl3", "pocl7", "intel")


def library_of(driver: str) -> str:
    match driver:
        case "null":
            return str(build("null_driver/objects.c", "null_driver/commands.c", flags=SHARED))
        case "pocl3" | "rusticl":
            icd = Path("/etc/OpenCL/vendors") / f"{driver.rstrip('3')}.icd"
            return require(icd).read_text().strip()
        case "oclgrind":
            return str(require(Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")))
        case "pocl7":
            return str(require(POCL7 / "lib/libpocl.so.2"))
        case "intel":
            return str(require(VENV / "lib/libintelocl.so"))
    raise ValueError(f"no driver is called {driver}")


def opencl(*names: str, icd2_loader: bool = False) -> dict[str, str]:
    """Shows a program these drivers and no others. `icd2_loader` replaces Debian's ICD loader."""
    vendors = CACHE / "vendors" / "+".join(names or ["none"])
    vendors.mkdir(parents=True, exist_ok=True)
    for driver in names:
        partial = vendors / f"partial.{os.getpid()}"
        partial.write_text(f"{library_of(driver)}\n")
        partial.replace(vendors / f"{driver}.icd")
    env = {"OCL_ICD_VENDORS": f"{vendors}/", "POCL_CACHE_DIR": str(CACHE / "kernels")}
    if "rusticl" in names:
        env |= {"LP_CL": "1", "RUSTICL_ENABLE": "llvmpipe"}
    if icd2_loader:
        env["LD_LIBRARY_PATH"] = str(_icd2_loader_folder())
    return env


def _icd2_loader_folder() -> Path:
    """A folder with only the loader in it, so that the program's other libraries stay the system's."""
    link = CACHE / "icd2-loader/libOpenCL.so.1"
    link.parent.mkdir(exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(require(POCL7 / "lib/libOpenCL.so.1"))
    return link.parent


def like_intel(product: str = "lnl") -> dict[str, str]:
    """The null driver, with the habits of Intel's GPU driver."""
    driver = build(*(f"null_driver/{name}.c" for name in ("objects", "commands", "intel")), flags=SHARED)
    return {"OCL_ICD_VENDORS": str(driver), "NULL_DRIVER_PRODUCT": product}
