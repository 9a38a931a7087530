"""The packages that packaging/build.sh has built."""

import os
import tarfile
from pathlib import Path

import pytest

from harness.places import ROOT, require


@pytest.fixture
def package():
    """Gives the one whose name ends so."""
    folder = require(Path(os.environ.get("XPUPROF_TEST_PACKAGES") or ROOT / "dist"), "run packaging/build.sh")

    def ending(suffix):
        [path] = folder.glob(f"*{suffix}")
        return path

    return ending


@pytest.fixture
def unpacked(package, public):
    """The tarball's one folder."""
    with tarfile.open(package(".tar.gz")) as archive:
        archive.extractall(public, filter="data")
    [folder] = public.iterdir()
    return folder
