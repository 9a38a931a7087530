"""Describes each function of Level Zero and OpenCL to the witness.

It reads the upstream headers and nothing of xpuprof's, so the two cannot share a mistake.
"""

import re
from collections.abc import Iterator
from pathlib import Path

# Intel's driver has this entry of OpenCL 3.1, and Debian's headers may not.
NEWEST_OPENCL_ENTRY = "clGetKernelSuggestedLocalWorkSize"


def _row(name: str, table: str | None, index: int, returns: str, status_argument: int = -1) -> str:
    kinds = {"ze_result_t": "STATUS", "cl_int": "STATUS", "void": "NOTHING"}
    quoted = f'"{table}"' if table else "NULL"
    return f'{{"{name}", {quoted}, {index}, {kinds.get(returns, "HANDLE")}, {status_argument}}},'


def _members(header: str, struct: str) -> str:
    return str(re.findall(rf"typedef struct _{struct}\s*{{(.*?)}} {struct};", header, re.DOTALL)[0])


def _level_zero_tables(header: str) -> dict[str, str]:
    """Each table's getter and type, in the order in which a handle leads to them."""
    members = re.findall(r"(ze_\w+_dditable_t) \* +(\w+);", _members(header, "ze_dditable_driver_t"))
    return {f"zeGet{table}ProcAddrTable": struct for struct, table in members}


def _level_zero(header: str) -> Iterator[str]:
    returns = {
        name: kind for kind, name in re.findall(r"typedef (\w+) \(ZE_APICALL \*ze_pfn(\w+)_t\)", header)
    }
    for getter, struct in _level_zero_tables(header).items():
        for index, name in enumerate(re.findall(r"ze_pfn(\w+)_t ", _members(header, struct))):
            yield _row(f"ze{name}", getter, index, returns[name])


def _opencl(header: str) -> Iterator[str]:
    # A member is declared once for each branch of the preprocessor.
    table = list(dict.fromkeys(re.findall(r"\*\s*(cl\w+);", _members(header, "cl_icd_dispatch"))))
    types = re.findall(r"typedef ([\w* ]+?) ?CL_API_CALL\s+(cl\w+)_t\((.*?)\);", header, re.DOTALL)
    for returns, name, parameters in types:
        own = re.sub(r"\([^()]*\)", "", parameters)  # without those of a callback
        status = own.count(",") if "errcode_ret" in own else -1
        if name in table:
            yield _row(name, "icd", table.index(name), returns, status)
        else:
            yield _row(name, None, 0, returns, status)
    if NEWEST_OPENCL_ENTRY not in table:
        yield _row(NEWEST_OPENCL_ENTRY, "icd", len(table), "cl_int")


def as_c(include: Path) -> str:
    level_zero = (include / "level_zero/ze_ddi.h").read_text()
    opencl = "".join(path.read_text() for path in sorted(include.glob("CL/*.h")))
    getters = list(_level_zero_tables(level_zero))
    lines = [
        "static const struct entry_point known[] = {",
        *_level_zero(level_zero),
        *_opencl(opencl),
        "};",
        "static const char *const carried_tables[] = {",
        *(f'"{getter}",' for getter in getters),
        "};",
        "#define EACH_TABLE(X) " + " ".join(f"X({index})" for index in range(len(getters))),
    ]
    return "\n".join(lines) + "\n"
