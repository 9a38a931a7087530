"""Stand-ins for CUDA's driver and for CUPTI, and the streams from a real GPU that they play."""

import contextlib
import gzip
import struct
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness.compiler import SHARED, build
from harness.places import CACHE, TESTS, require

STREAMS = TESTS / "cuda/streams"
KERNEL_RECORD = 10


def headers(major: int) -> Path:
    return require(CACHE / f"cuda{major}/include", "run tests/setup.sh")


def real_cupti(major: int) -> Path:
    return require(CACHE / f"cuda{major}/libcupti.so", "run tests/setup.sh")


def _flags(*libraries: Path) -> list[str]:
    links = [word for library in libraries for word in (str(library), f"-Wl,-rpath,{library.parent}")]
    return [f"-isystem{headers(13)}", "-fPIC", "-Wno-unused-parameter", "-Wl,--no-as-needed", *links]


def _library(source: str, name: str, *flags: str) -> Path:
    """It can define no function that NVIDIA's headers lack."""
    built = build(source, flags=[*SHARED, "-Wmissing-prototypes", f"-Wl,-soname,{name},-Bsymbolic", *flags])
    with contextlib.suppress(FileExistsError):
        built.with_name(name).hardlink_to(built)
    return built.with_name(name)


@cache
def driver() -> Path:
    return _library("cuda/driver.c", "libcuda.so.1", *_flags())


@cache
def cupti(version: str = "13") -> Path:
    """Its symbols have a version, as the real one's do."""
    return _library("cuda/cupti.c", f"libcupti.so.{version}", "-Wl,--default-symver", *_flags(driver()))


@cache
def program(source: str, *flags: str) -> Path:
    """One that does not load CUPTI itself."""
    return build(source, flags=[*flags, *_flags(driver())])


def player() -> Path:
    return program("cuda/player.c")


@cache
def player_with_guest() -> Path:
    return build("cuda/player.c", "cuda/guest.c", flags=["-DGUEST", *_flags(driver(), cupti())])


@cache
def guest_library() -> Path:
    return build("cuda/guest.c", flags=[*SHARED, *_flags(driver(), cupti())])


@cache
def player_library() -> Path:
    return build("cuda/player.c", flags=[*SHARED, *_flags(driver())])


@dataclass(frozen=True)
class Kernel:
    """What the real CUPTI said of one."""

    symbol: str
    duration: int
    registers: int
    correlation: int


class Stream:
    """One of `STREAMS`, unpacked into a folder."""

    def __init__(self, name: str, folder: Path) -> None:
        self.path = folder / f"{name}.stream"
        self.write(gzip.decompress((STREAMS / f"{name}.stream.gz").read_bytes()).decode().splitlines())

    def write(self, lines: list[str]) -> None:
        self.lines = lines
        self.path.write_text("".join(f"{line}\n" for line in lines))

    @property
    def kernels(self) -> list[Kernel]:
        found = []
        for kind, *words in map(str.split, self.lines):
            if kind == "record" and (record := bytes.fromhex(words[0]))[0] == KERNEL_RECORD:
                registers, start, end, correlation = struct.unpack_from("<6xH8xQQ60xI", record)
                found.append(Kernel(words[1], end - start, registers, correlation))
        return found
