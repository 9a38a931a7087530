"""Reads OpenCL's headers into a schema. Its constants are macros, which only comments group by type."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import opencl_overlay as overlay
from entry_points import EntryPoint, Param, first_match
from schema import NUMBERS, Enum, Field, Schema, argument

from opencl import HEADERS, prototypes, rust_type

# From here up, a constant's value is its own among all of OpenCL's.
FIRST_UNIQUE = 0x900


def constants(folder: Path) -> Iterator[tuple[str, str, int]]:
    """Each constant's heading, name and value."""
    heading = ""
    for line in "".join((folder / "CL" / name).read_text() for name in HEADERS).splitlines():
        if (comment := re.match(r"/\* ?(\w*)", line)) and comment[1] != "reserved":
            heading = comment[1]
        elif found := re.match(r"#define (CL_\w+) +(?:\((1) << (\d+)\)|(0x\w+|\d+)\b)", line):
            yield heading, found[1], 1 << int(found[3]) if found[2] else int(found[4], 0)


def schema(folder: Path, entry_points: Iterable[EntryPoint]) -> Schema:
    result, known = Schema("CL/cl.h"), list(constants(folder))
    unique: dict[int, str] = {}
    for heading, name, value in known:
        if FIRST_UNIQUE <= value < 0x5000 and not re.search("flags|capabilities", heading):
            unique.setdefault(value, name)
    # The first enum also names the keys of property lists.
    result.enums["cl_constant"] = Enum(4, False, unique)
    for c_type, (size, is_flags, heading) in overlay.ENUMS.items():
        names = {value: name for under, name, value in reversed(known) if under == heading}
        result.enums[c_type] = Enum(size, is_flags, names)

    def type_of(c_type: str) -> str:
        name = c_type.replace("const ", "").rstrip("*")
        name = first_match(overlay.SAME_TYPES, name) or name
        if name in result.enums or name in overlay.STRUCTS or name in ("Text", "Char", "Address"):
            return name
        if rust_type(name) != "Handle":
            return NUMBERS[rust_type(name)]
        noun = re.sub(r"^(cl_|CL)(command_(?=queue))?|_id$|_khr$|KHR$", "", name)
        result.handles.setdefault(name, noun.lower())
        return name

    def field(entry_point: EntryPoint, param: Param) -> Field:
        found = argument(entry_point, param, lambda param: type_of(param.c_type), overlay.FIELDS)
        # How much of its room a query has filled is told by a parameter after it.
        room = re.fullmatch(r'Out\(Sibling\(("\w+")\)\)', found.form)
        told = [
            p.name for p in entry_point.params if re.fullmatch(overlay.FILLED, p.name) and "*" in p.c_type
        ]
        return replace(found, form=f'Out(Filled({room[1]}, "{told[0]}"))') if room and told else found

    for name, members in overlay.STRUCTS.items():
        result.structs[name] = [Field(member, type_of(c_type)) for c_type, member in map(str.split, members)]
    declared = prototypes(folder)
    for entry_point in entry_points:
        returns = {"i32": "Signed(4)", "()": "Void"}.get(entry_point.returns, "Address")
        if entry_point.returns == "Handle":
            returns = type_of(declared[entry_point.name][0])
        result.calls[entry_point.ident] = (
            [field(entry_point, p) for p in entry_point.params],
            returns,
            "Get" not in entry_point.name,
        )
    for value, name in unique.items():
        if answer := first_match(overlay.ANSWERS, name):
            result.keyed[value] = type_of(answer)
    return result
