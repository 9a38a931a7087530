"""Runs pyopencl's own test suite alone and under xpuprof, and compares the result of every test."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from harness import places
from harness.runtimes import opencl


def fetch_suite() -> Path:
    """The tests are in the source package only. They run against the installed wheel."""
    release = f"pyopencl-{version('pyopencl')}"
    if not (places.CACHE / release).exists():
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", "pyopencl"]
        subprocess.run([*pip, release.replace("-", "==")], cwd=places.CACHE, check=True)
        subprocess.run(["tar", "xf", f"{release}.tar.gz", f"{release}/test"], cwd=places.CACHE, check=True)
    return places.CACHE / release / "test"


def outcomes(prefix: list[str], suite: Path, driver: str, arguments: list[str]) -> dict[str, str]:
    with tempfile.NamedTemporaryFile() as results:
        pytest = [sys.executable, "-m", "pytest", "-q", "--tb=no", "--disable-warnings"]
        command = [*prefix, *pytest, f"--junitxml={results.name}", *arguments]
        subprocess.run(command, cwd=suite, env=os.environ | opencl(driver), check=False)
        cases = ElementTree.parse(results.name).iter("testcase")
    # A test's name holds the address of its device.
    return {
        f"{number} {case.attrib['classname']}.{case.attrib['name'].partition('[')[0]}": next(
            (child.tag for child in case if child.tag in ("failure", "error", "skipped")), "passed"
        )
        for number, case in enumerate(cases)
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to pytest.")
    parser.add_argument("--driver", choices=["pocl3", "pocl7", "intel"], default="intel")
    options, arguments = parser.parse_known_args()
    suite = fetch_suite()
    alone = outcomes([], suite, options.driver, arguments)
    with tempfile.TemporaryDirectory() as folder:
        xpuprof = [str(places.binary()), "run", "-o", f"{folder}/suite.json", "--"]
        profiled = outcomes(xpuprof, suite, options.driver, arguments)

    differing = sorted(test for test in alone | profiled if alone.get(test) != profiled.get(test))
    for test in differing:
        print(f"{test}: {alone.get(test)} alone, {profiled.get(test)} profiled")
    print(f"alone: {dict(Counter(alone.values()))}; {len(differing)} differ under xpuprof")
    return int(bool(differing) or "passed" not in alone.values())


if __name__ == "__main__":
    sys.exit(main())
