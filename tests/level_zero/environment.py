"""The environment variables that put a program on the test driver, under one loader or the other."""

import os
from pathlib import Path

from harness.places import VENV, require
from level_zero import builds

LOADERS = ["1.8", "1.33"]
ADAPTERS = {
    "v1": {"SYCL_UR_USE_LEVEL_ZERO_V2": "0"},
    "v1-regular-lists": {"SYCL_UR_USE_LEVEL_ZERO_V2": "0", "UR_L0_USE_IMMEDIATE_COMMANDLISTS": "0"},
    "v2": {"SYCL_UR_USE_LEVEL_ZERO_V2": "1"},
}
BUILT_IN = {"ZE_TEST_BUILT_IN": "1"}
DPNP = [VENV / "bin/python", builds.PROGRAMS / "dpnp_work.py"]


def on_test_driver(loader: str = "1.33", log: Path | None = None) -> dict[str, str]:
    """Loader 1.8 is the system's. SYCL's wheels bring no loader of their own."""
    current = os.environ.get("XPUPROF_TEST_LOADER") or builds.current_loader().parent
    folder = {"1.8": "", "1.33": current}[loader]
    return {
        "LD_LIBRARY_PATH": str(folder),
        "ONEAPI_DEVICE_SELECTOR": "level_zero:*",
        "ZE_ENABLE_ALT_DRIVERS": str(builds.driver()),
        "ZE_TEST_OPENCL": str(require(VENV / "lib/libintelocl.so")),
        "ZE_TEST_KERNELS": str(builds.kernels()),
    } | ({"ZE_TEST_LOG": str(log)} if log else {})


def two_drivers() -> dict[str, str]:
    return {"ZE_ENABLE_ALT_DRIVERS": f"{builds.driver()},{builds.second_driver()}"}
