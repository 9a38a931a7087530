"""Reads OpenCL's headers into entry points."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import opencl_overlay as overlay
from entry_points import EntryPoint, Param, first_match

HEADERS = ["cl.h", "cl_gl.h", "cl_egl.h", "cl_ext.h", "cl_va_api_media_sharing_intel.h"]
PROTOTYPE = re.compile(
    r"extern CL_API_ENTRY (?:CL_API_PREFIX\w+ )?([\w *]+?) ?CL_API_CALL (cl\w+) ?\(((?:[^()]|\([^()]*\))*)\)"
)


def read(folder: Path, names: list[str]) -> str:
    """The headers' text with no comments, and one space for each run of white space."""
    text = "".join((folder / "CL" / name).read_text() for name in names)
    return " ".join(re.sub(r"/\*.*?\*/", "", text, flags=re.S).split())


def rust_type(c_type: str) -> str:
    base = first_match(overlay.SCALARS, c_type.replace("const ", "").rstrip("*"))
    if base is None:
        raise SystemExit(f"the overlay has no Rust type for {c_type}")
    if base == "c_void" and "*" not in c_type:
        return "()"
    return ("*const " if c_type.startswith("const") else "*mut ") * c_type.count("*") + base


def shape(function: str, name: str, c_type: str, before: list[Param]) -> str:
    path = f"{function}.{name}"
    if "*" not in c_type:
        return "Handle" if rust_type(c_type) == "Handle" else "Value"
    if name == "errcode_ret":
        return "Status"
    if c_type == "const char*":
        return "Text"
    if re.fullmatch("(sampler_)?properties", name):
        return "Properties"
    length = first_match(overlay.LENGTHS, path)
    if length is None:
        if re.fullmatch(overlay.ADDRESSES, path):
            return "Address"
        raise SystemExit(f"the overlay has no length for {path}")
    if length == "count":
        count = next(p.name for p in reversed(before) if re.fullmatch(r"num_\w+|count", p.name))
        length = f'Param("{count}")'
    is_read = c_type.startswith("const") or re.fullmatch(overlay.READ, path)
    return f"{'In' if is_read else 'Out'}({length})"


def params(function: str, text: str) -> tuple[Param, ...]:
    found: list[Param] = []
    for declaration in re.findall(r"(?:[^,()]|\([^()]*\))+", text):
        if callback := re.search(r"CL_CALLBACK ?\* ?(\w+)", declaration):
            found.append(Param(callback[1], "callback", "usize", "Callback"))
        elif parts := re.fullmatch(r" ?(.*[ *])(\w+)(\[\])? ?", declaration):
            c_type = parts[1].strip().replace(" *", "*") + ("*" if parts[3] else "")
            name = "kind" if parts[2] == "type" else parts[2]
            found.append(Param(name, c_type, rust_type(c_type), shape(function, name, c_type, found)))
    return tuple(found)


def entry_point(name: str, returns: str, text: str, binding: str) -> EntryPoint:
    parameters = params(name, text)
    returned = rust_type(returns.replace(" *", "*"))
    call_class = first_match(overlay.CLASSES, name) or ""
    if any(p.shape == "Status" for p in parameters):
        status = "through(errcode_ret)"
    elif returned == "i32":
        status = "returned"
    else:
        status = "null_fails" if call_class == "Allocate" else "never_fails"
    return EntryPoint(name, name, call_class, binding, parameters, returned, status)


def prototypes(folder: Path) -> dict[str, tuple[str, str]]:
    """Each function's result and parameters, as C."""
    declared = {name: (returns, text) for returns, name, text in PROTOTYPE.findall(read(folder, HEADERS))}
    return declared | overlay.UNDECLARED


def entry_points(folder: Path) -> Iterator[EntryPoint]:
    """The dispatch table's functions in its order, but for those of Windows, and then the extensions."""
    known = prototypes(folder)
    table = (
        read(folder, ["cl_icd.h"]).partition("struct _cl_icd_dispatch {")[2].partition("} cl_icd_dispatch")[0]
    )
    for place, name in enumerate(dict.fromkeys(re.findall(r"\b(cl[A-Z][A-Za-z0-9]+);", table))):
        if name in known:
            yield entry_point(name, *known[name], f"Table({place})")
    for name, prototype in known.items():
        if not re.fullmatch(overlay.EXTENSIONS, name):
            continue
        current = entry_point(name, *prototype, "Lookup")
        if not re.fullmatch(overlay.GAINED_PROPERTIES, name):
            yield current
            continue
        yield replace(current, binding="Revision(1)")
        older = tuple(p for p in current.params if p.name != "properties")
        yield replace(current, ident=f"{name}_0", binding="Revision(0)", params=older)


def errors(folder: Path) -> dict[int, str]:
    codes: dict[int, str] = {}
    for name, code in re.findall(r"#define (CL_\w+) (-\d+)", read(folder, HEADERS)):
        codes.setdefault(int(code), name)
    return codes
