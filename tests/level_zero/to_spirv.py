"""to_spirv.py LIBRARY FOLDER SOURCE...: compiles OpenCL C to FOLDER/NAME.spv.

LIBRARY is libcommon_clang.so, the front end that comes with Intel's CPU runtime, so no compiler is installed.
"""

import ctypes
import sys
from pathlib import Path
from typing import Any

# Positions in the virtual table of the front end's result object.
SIZE, BYTES, LOG = 0, 1, 4


def call(result: ctypes.c_void_p, position: int, returns: Any) -> Any:
    table = ctypes.cast(result, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p)))[0]
    return ctypes.CFUNCTYPE(returns, ctypes.c_void_p)(table[position])(result)


def to_spirv(front_end: ctypes.CDLL, source: Path) -> bytes:
    result = ctypes.c_void_p()
    no_headers = (None, 0, None, None, ctypes.c_size_t(0))
    options = (b"-cl-std=CL1.2", b"-triple spir64-unknown-unknown -emit-spirv -spirv-ext=-all", b"120")
    if front_end.Compile(source.read_bytes(), *no_headers, *options, ctypes.byref(result)):
        sys.exit(f"{source} does not compile:\n{call(result, LOG, ctypes.c_char_p).decode()}")
    return ctypes.string_at(call(result, BYTES, ctypes.c_void_p), call(result, SIZE, ctypes.c_size_t))


if __name__ == "__main__":
    library, folder, *sources = map(Path, sys.argv[1:])
    for source in sources:
        (folder / f"{source.stem}.spv").write_bytes(to_spirv(ctypes.CDLL(library), source))
