"""Takes a recording apart into its blocks' kinds and payloads, and makes a sound file of any such blocks."""

import ctypes
import struct
import zlib
from collections.abc import Iterable, Iterator

Block = tuple[bytes, bytes]

HEADER = struct.Struct("<4sIII")
zstd = ctypes.CDLL("libzstd.so.1")


def _convert(function: "ctypes._NamedFuncPointer", source: bytes, room: int, *level: int) -> bytes:
    out = ctypes.create_string_buffer(room)
    size = function(out, ctypes.c_size_t(room), source, ctypes.c_size_t(len(source)), *level)
    assert 0 < size <= room
    return out.raw[:size]


def _sealed(header: bytes) -> bytes:
    return header + struct.pack("<I", zlib.crc32(header))


def blocks(file: bytes) -> Iterator[Block]:
    at = 20
    while at < len(file):
        kind, stored, length, _ = HEADER.unpack_from(file, at)
        yield kind, _convert(zstd.ZSTD_decompress, file[at + 20 : at + 20 + stored], length)
        at += 20 + stored


def file_of(parts: Iterable[Block]) -> bytes:
    file = _sealed(b"\x89XPUPROFRCRD" + struct.pack("<I", 1))
    for kind, payload in parts:
        stored = _convert(zstd.ZSTD_compress, payload, 2 * len(payload) + 100, 1)
        file += _sealed(HEADER.pack(kind, len(stored), len(payload), zlib.crc32(stored))) + stored
    return file
