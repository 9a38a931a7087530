"""Reads Level Zero's headers into entry points."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import level_zero_overlay as overlay
from entry_points import EntryPoint, Param, first_match

PROTOTYPE = re.compile(r"ZE_APIEXPORT (\w+) ZE_APICALL\n(\w+)\((.*?)\n    \);", re.S)
# A declaration, and the tags that open its comment, such as `[in][range(0, count)]`.
DECLARATION = r"(\w[\w *]*[ *])(\w+)[ ,]*(?:///< ?)?((?:\[[^]]*\])*)"

APPENDIX = "\n".join(
    [
        "",
        "/// The dispatch tables, in the order in which a driver's handles carry them.",
        f"pub const TABLES: [&str; {len(overlay.TABLES)}] = [",
        *(f'    "{table}",' for table in overlay.TABLES),
        "];\n",
    ]
)


def read(folder: Path, name: str) -> str:
    return (folder / "level_zero" / name).read_text()


def rust_type(c_type: str, enums: set[str]) -> str:
    name = c_type.replace("const ", "").rstrip("*")
    base = "u32" if name in enums - {"ze_result_t"} else first_match(overlay.SCALARS, name)
    if base is None and "*" not in c_type:
        raise SystemExit(f"the overlay has no Rust type for {c_type}")
    return ("*const " if c_type.startswith("const") else "*mut ") * c_type.count("*") + (base or "c_void")


def shape(path: str, c_type: str, rust: str, tags: str) -> str:
    if "*" not in c_type:
        return "Callback" if "_callback" in c_type else "Handle" if rust == "Handle" else "Value"
    if re.fullmatch(overlay.ADDRESSES, path):
        return "Address"
    if c_type == "const char*":
        return "Text"
    if bound := re.search(r"range\(0, ?`?(\*?)(\w+)", tags):
        length = f'{"Pointee" if bound[1] else "Param"}("{bound[2]}")'
    elif given := first_match(overlay.LENGTHS, path):
        length = given
    elif c_type in ("void*", "const void*"):
        return "Address"
    else:
        length = "Fixed(1)"
    direction = "Out" if tags.startswith("[out]") else "InOut" if "out]" in tags else "In"
    return f"{direction}({length})"


def entry_point(name: str, returns: str, lines: list[str], binding: str, enums: set[str]) -> EntryPoint:
    params = []
    for parts in filter(None, (re.match(DECLARATION, line.strip()) for line in lines)):
        c_type = parts[1].strip().replace(" *", "*")
        rust = rust_type(c_type, enums)
        params.append(Param(parts[2], c_type, rust, shape(f"{name}.{parts[2]}", c_type, rust, parts[3])))
    if returns != "ze_result_t":
        status = "never_fails"
    else:
        status = "answers" if re.fullmatch(overlay.QUESTIONS, name) else "returned"
    call_class = first_match(overlay.CLASSES, name) or ""
    return EntryPoint(name, name, call_class, binding, tuple(params), rust_type(returns, enums), status)


def members(ddi: str) -> Iterator[tuple[str, str]]:
    """Each function that a dispatch table holds, and its binding."""
    carried = re.findall(r"_dditable_t \* +(\w+);", ddi.partition("struct _ze_dditable_driver_t")[2])
    if carried != overlay.TABLES[: len(carried)]:
        raise SystemExit(f"the overlay's tables are not the headers': {' '.join(carried)}")
    for table, c_type in re.findall(r"\nzeGet(\w+)ProcAddrTable\(.*?(ze_\w+_dditable_t)\*", ddi, re.S):
        body = ddi.partition(f"typedef struct _{c_type}\n")[2].partition("}")[0]
        for place, name in enumerate(re.findall(r"ze_pfn(\w+)_t ", body)):
            yield f"ze{name}", f"Member({overlay.TABLES.index(table)}, {place})"


def entry_points(folder: Path) -> Iterator[EntryPoint]:
    """The dispatch tables' functions, and then the extensions."""
    api = read(folder, "ze_api.h")
    enums = set(re.findall(r"typedef enum _(\w+)", api))
    prototypes = {name: (returns, text.splitlines()) for returns, name, text in PROTOTYPE.findall(api)}
    core = [
        entry_point(name, *prototypes[name], place, enums)
        for name, place in members(read(folder, "ze_ddi.h"))
    ]
    yield from core
    for current in core:
        if re.fullmatch(overlay.ONCE_EXPERIMENTAL, current.name):
            name = current.name.removesuffix("Ext") + "Exp"
            yield replace(current, ident=name, name=name, binding="Lookup")
    for name, text in overlay.EXTENSIONS.items():
        yield entry_point(name, "ze_result_t", text.split(";"), "Lookup", enums)


def errors(folder: Path) -> dict[int, str]:
    found = re.findall(r"\n +(ZE_RESULT_\w+) = (\w+),", read(folder, "ze_api.h"))
    codes = {int(code, 0): name for name, code in found if int(code, 0) and "FORCE" not in name}
    return codes | overlay.EARLY_RESULTS
