"""The rows of an API's table, and their text. Nothing here belongs to one API."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Param:
    name: str
    c_type: str
    rust_type: str
    shape: str


@dataclass(frozen=True)
class Row:
    """One entry point. `ident` differs from `name` only where a function has had several signatures."""

    ident: str
    name: str
    call_class: str
    binding: str
    params: tuple[Param, ...]
    returns: str
    status: str

    def render(self) -> str:
        params = " ".join(f"{p.name}: {p.rust_type};" for p in self.params)
        head = f'{self.ident} "{self.name}" {self.call_class} [{self.binding}]'
        return f"{head} ({params}) -> {self.returns}, {self.status};"


def first_match(rules: Mapping[str, str], text: str) -> str | None:
    """The value of the first rule whose pattern matches all of `text`."""
    return next((value for pattern, value in rules.items() if re.fullmatch(pattern, text)), None)


def render(api: str, rows: Iterable[Row], errors: Mapping[int, str]) -> str:
    """The whole of an API's generated file."""
    lines = [
        f"// Written by `generator/generate.py {api}`. Change the overlay, not this file.",
        "",
        "/// Hands every row to the macro `$then`.",
        "#[macro_export]",
        f"macro_rules! {api}_rows {{ ($then:ident) => {{ $then! {{",
        *(row.render() for row in rows),
        "} }; }",
        "",
        "pub const ERRORS: &[(i32, &str)] = &[",
        *(f'    ({code}, "{name}"),' for code, name in errors.items()),
        "];",
    ]
    return "\n".join(lines) + "\n"


def abi(line: str) -> tuple[str, ...]:
    """What a rendered row says of the calling convention: its place in a table, and its types."""
    place = re.findall(r"(?:Table|Member)\(([\d, ]+)\)", line)
    types = re.findall(r"\w+: ([^;]+);", line) + re.findall(r"\) -> ([^,]+),", line)
    return (*place, *("pointer" if "*" in rust_type else rust_type for rust_type in types))


def disagreements(rows: Iterable[Row], committed: str) -> list[str]:
    """The names of the rows whose calling convention no committed row of that name has."""
    lines = committed.splitlines()
    return [
        row.name
        for row in rows
        if abi(row.render()) not in (abi(line) for line in lines if f' "{row.name}" ' in line)
    ]


def missing_from(rows: Iterable[Row], committed: str) -> list[str]:
    """The names of the committed rows that are not among `rows`."""
    return sorted(set(re.findall(r'(?m)^\w+ "(\w+)" ', committed)) - {row.name for row in rows})
