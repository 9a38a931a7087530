"""Reads Level Zero's headers into a schema."""

import re
from collections.abc import Iterable
from pathlib import Path

import level_zero_overlay as overlay
from entry_points import EntryPoint, Param, first_match
from schema import Enum, Field, Schema, argument

from level_zero import read

MEMBER = r"^ +(\w[\w *]*[ *])(\w+)((?:\[\w+\])*); *(?:///< ?)?((?:\[[^]]*\])*)"


def constants(body: str) -> dict[int, str]:
    names: dict[int, str] = {}
    for name, text in re.findall(r"^ +(ZE_\w+) = (\w+(?:\([^)]*\))?)", body, re.M):
        if "FORCE_UINT32" not in name and (numbers := re.findall(r"\b\d\w*", text)):
            value = int(numbers[0], 0)
            if text.startswith("ZE_MAKE_VERSION"):
                value = value << 16 | int(numbers[1])
            names.setdefault(1 << value if text.startswith("ZE_BIT") else value, name)
    return names


class Reader:
    """Adds each type to the schema when it is first used."""

    def __init__(self, api: str) -> None:
        self.api = api
        self.schema = Schema("level_zero/ze_api.h")
        self.enums = dict(re.findall(r"typedef enum _(\w+)\n\{(.*?)\n\}", api, re.S))
        self.structs = dict(re.findall(r"typedef struct _(\w+)\n\{(.*?)\n\}", api, re.S))

    def type(self, c_type: str) -> str:
        """`Address` for a type that the headers do not spell out."""
        name = c_type.replace("const ", "").strip(" *")
        bits = name.replace("flags_t", "flag_t")
        if bits in self.enums:
            self.schema.enums.setdefault(name, Enum(4, bits != name, constants(self.enums[bits])))
        elif name in self.structs:
            if name not in self.schema.structs:
                members = re.findall(MEMBER, self.structs[name], re.M)
                self.schema.structs[name] = [self.member(name, *parts) for parts in members]
        elif handle := re.fullmatch(r"ze_(\w+?)(_ex[pt])?_handle_t", name):
            self.schema.handles.setdefault(name, handle[1].removeprefix("command_").removeprefix("module_"))
        else:
            return first_match(overlay.PLAIN_TYPES, name) or "Address"
        return name

    def member(self, struct: str, c_type: str, name: str, bounds: str, tags: str) -> Field:
        if given := first_match(overlay.FIELDS, f"{struct}.{name}"):
            return Field(name, *given.split(" ", 1))
        if bounds:
            length = 1
            for bound in re.findall(r"\w+", bounds):
                length *= int(
                    bound if bound.isdigit() else re.findall(rf"#define {bound} +(\d+)", self.api)[0]
                )
            element = self.type(c_type)
            return Field(name, "Byte" if element == "Unsigned(1)" else element, f"Array({length})")
        base = c_type.replace("const ", "").replace(" ", "")
        if "*" not in base or base == "char*":
            return Field(name, "Text" if "*" in base else self.type(c_type))
        element = "Text" if base == "char**" else "Address" if "**" in base else self.type(c_type)
        count = re.search(r"range\(0, ?(\w+)\)", tags)
        if count and base != "void*" and re.search(rf" {count[1]};", self.structs[struct]):
            return Field(name, element, f'In(Sibling("{count[1]}"))')
        return Field(name, element, "In(Fixed(1))") if element in self.structs else Field(name, "Address")

    def argument(self, entry_point: EntryPoint, param: Param) -> Field:
        found = argument(entry_point, param, lambda param: self.type(param.c_type), overlay.FIELDS)
        # The overlay may name a struct that nothing else has used.
        self.type(found.type)
        return found


def schema(folder: Path, entry_points: Iterable[EntryPoint]) -> Schema:
    reader = Reader(read(folder, "ze_api.h"))
    for entry_point in entry_points:
        returns = "Signed(4)" if entry_point.returns == "i32" else reader.type("ze_context_handle_t")
        creates = not re.fullmatch(overlay.FINDERS, entry_point.name)
        reader.schema.calls[entry_point.ident] = (
            [reader.argument(entry_point, p) for p in entry_point.params],
            returns,
            creates,
        )
    aliases = {alias: name for name, alias in re.findall(r"^typedef (ze_\w+) (ze_\w+);", reader.api, re.M)}
    for value, given in re.findall(r"= (\w+),\s*///< ::(\w+)", reader.enums["ze_structure_type_t"]):
        name = aliases.get(given, given)
        if name in reader.structs:
            reader.schema.keyed[int(value, 0)] = reader.type(name)
    return reader.schema
