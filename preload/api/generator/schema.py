"""An API's schema: how its calls' arguments and its structs are laid out, and what its constants are called.

Nothing here belongs to one API. Layouts are those of 64-bit Linux, and a C compiler checks each struct's.
"""

import re
import subprocess
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from entry_points import EntryPoint, Param, first_match

# Types of `schema.rs` that are the same in every API, with their sizes.
PLAIN = {"Char": 1, "Byte": 1, "Answer": 1} | dict.fromkeys(
    ["Address", "Text", "Source", "Chain", "Property"], 8
)
NUMBERS = {"u8": "Unsigned(1)", "u32": "Unsigned(4)", "u64": "Unsigned(8)", "usize": "Unsigned(8)"}
NUMBERS |= {"i32": "Signed(4)", "isize": "Signed(8)", "f64": "Float(8)"}


@dataclass(frozen=True)
class Field:
    """`type` is a plain type, or the C name of a handle, an enum or a struct. `form` names other fields."""

    name: str
    type: str
    form: str = "Value"


@dataclass(frozen=True)
class Enum:
    size: int
    is_flags: bool
    names: Mapping[int, str]


@dataclass
class Schema:
    header: str
    # The short name of each type of handle.
    handles: dict[str, str] = field(default_factory=dict)
    enums: dict[str, Enum] = field(default_factory=dict)
    structs: dict[str, list[Field]] = field(default_factory=dict)
    # By function: its arguments, its result's type, and whether the handles it gives out are new objects'.
    calls: dict[str, tuple[list[Field], str, bool]] = field(default_factory=dict)
    # The type that a number announces: a chain's struct, a query's answer or a property's value.
    keyed: dict[int, str] = field(default_factory=dict)

    def extent(self, name: str) -> tuple[int, int]:
        """A type's size and alignment."""
        if name in self.structs:
            return self.lay_out(self.structs[name])[1:]
        number = re.fullmatch(r"\w+\((\d)\)", name)
        size = self.enums[name].size if name in self.enums else int(number[1]) if number else None
        size = size or (8 if name in self.handles else PLAIN[name])
        return size, size

    def lay_out(self, fields: list[Field]) -> tuple[list[int], int, int]:
        """The fields' offsets, and the size and alignment of the whole."""
        offsets, end, widest = [], 0, 1
        for member in fields:
            inline = re.fullmatch(r"Value|Array\((\d+)\)", member.form)
            size, alignment = self.extent(member.type) if inline else (8, 8)
            offsets.append(end + -end % alignment)
            end, widest = offsets[-1] + size * int((inline and inline[1]) or 1), max(widest, alignment)
        return offsets, end + -end % widest, widest

    def check_with_compiler(self, include: Path) -> None:
        lines = ["#include <stddef.h>", f"#include <{self.header}>"]
        for name, fields in self.structs.items():
            offsets, size, _ = self.lay_out(fields)
            facts = [f"offsetof({name}, {f.name}) == {at}" for f, at in zip(fields, offsets, strict=True)]
            lines += [f'_Static_assert({fact}, "");' for fact in [*facts, f"sizeof({name}) == {size}"]]
        command = ["cc", "-fsyntax-only", "-DCL_TARGET_OPENCL_VERSION=300", f"-I{include}", "-xc", "-"]
        subprocess.run(command, input="\n".join(lines), text=True, check=True)

    def render_layout(self, name: str, fields: list[Field], returns: str, creates: bool) -> str:
        offsets, size, _ = self.lay_out(fields)
        places = {f'"{member.name}"': str(place) for place, member in enumerate(fields)}
        forms = [re.sub(r'"\w+"', lambda quoted: places[quoted[0]], member.form) for member in fields]
        members = zip(fields, offsets, forms, strict=True)
        text = ", ".join(f'f("{member.name}", {at}, {member.type}, {form})' for member, at, form in members)
        return f'    l("{name}", {size}, {returns}, {str(creates).lower()}, &[{text}]),'

    def render(self, api: str) -> str:
        lines = [f"// Written by `generator/generate.py {api}`. Change the overlay, not this file.", ""]
        kinds: list[tuple[str, Iterable[str], int]] = [("Handle", self.handles, 0), ("Enum", self.enums, 0)]
        for kind, names, first in [*kinds, ("Struct", self.structs, len(self.calls))]:
            lines += [f"const {name}: Type = {kind}({index});" for index, name in enumerate(names, first)]
        nouns = ", ".join(f'"{noun}"' for noun in self.handles.values())
        lines += ["", f"const HANDLES: &[&str] = &[{nouns}];", "", "const ENUMS: &[Names] = &["]
        for enum in self.enums.values():
            pairs = ", ".join(f'({value:#x}, "{name}")' for value, name in sorted(enum.names.items()))
            flags = str(enum.is_flags).lower()
            lines.append(f"    Names {{ size: {enum.size}, is_flags: {flags}, names: &[{pairs}] }},")
        lines += ["];", "", "const LAYOUTS: &[Layout] = &["]
        lines += [self.render_layout(name, *call) for name, call in self.calls.items()]
        lines += [self.render_layout(name, fields, "Void", False) for name, fields in self.structs.items()]
        lines += ["];", "", "const KEYED: &[(u32, Type)] = &["]
        lines += [f"    ({key:#x}, {name})," for key, name in sorted(self.keyed.items())]
        return "\n".join([*lines, "];\n"])


def argument(
    entry_point: EntryPoint, param: Param, type_of: Callable[[Param], str], overrides: Mapping[str, str]
) -> Field:
    """A parameter as a field. `type_of` gives its type with no regard to pointers."""
    if given := first_match(overrides, f"{entry_point.name}.{param.name}"):
        return Field(param.name, *given.split(" ", 1))
    direction, _, length = param.shape.removesuffix(")").partition("(")
    if param.shape in ("Address", "Callback") or length == "Derived":
        return Field(param.name, "Address")
    if param.shape == "Text":
        return Field(param.name, "Text")
    if param.shape == "Properties":
        return Field(param.name, "Property", "In(Terminated)")
    if param.shape == "Status":
        return Field(param.name, "Signed(4)", "Status")
    if not length:
        return Field(param.name, type_of(param))
    base = param.c_type.replace("const ", "")
    by_pointee = {"char**": "Text", "char*": "Char", "void*": "Byte"}
    element = by_pointee.get(base) or ("Address" if base.endswith("**") else type_of(param))
    # Only of a single number is the value before the call worth having as well.
    if direction == "InOut" and not (length == "Fixed(1)" and element in NUMBERS.values()):
        direction = "Out"
    return Field(param.name, element, f"{direction}({length.replace('Param', 'Sibling')})")
