"""Alters a recording value by value, so that it still decodes and the change reaches what uses the values.

A shape describes postcard's encoding: a tuple is a struct, a list of one a sequence, and a `Choice` an enum.
"""

import random
from dataclasses import dataclass
from typing import Any

from replay.blocks import Block


@dataclass(frozen=True)
class Choice:
    variants: tuple[Any, ...]


def optional(shape: Any) -> Choice:
    return Choice(((), shape))


NUMBER, BYTES, TEXT, FLAG = "number", "bytes", "text", Choice(((), ()))
# Of 32 bits or fewer.
SHORT = "short"
REGION = (NUMBER,) * 6
STORED = Choice((BYTES, (NUMBER, SHORT)))
QUESTION = (SHORT, FLAG, BYTES, [BYTES], [REGION], [REGION], optional(REGION))
ENTER = (NUMBER, NUMBER, NUMBER, QUESTION, optional(NUMBER))
MADE = (NUMBER, NUMBER, Choice(((),) * 4))
LEAVE = (
    *(NUMBER, NUMBER, NUMBER, optional(SHORT), BYTES, optional(NUMBER), optional(MADE), optional(SHORT)),
    *([NUMBER], optional(NUMBER), FLAG),
)
DATA = (NUMBER, SHORT, NUMBER, NUMBER, STORED, optional(STORED))
COMPLETION = (NUMBER, [NUMBER], optional(NUMBER), [NUMBER])
CALLBACK = (NUMBER, SHORT, NUMBER, optional(NUMBER), [NUMBER], BYTES, optional(NUMBER))
THREAD, TABLES = (NUMBER, SHORT, TEXT), (SHORT, [SHORT])
ENTRY = Choice((THREAD, ENTER, LEAVE, DATA, COMPLETION, CALLBACK, NUMBER, TABLES, TEXT, NUMBER))
FRAMES = {
    b"HEAD": (TEXT, TEXT, NUMBER, NUMBER, [TEXT]),
    b"LINE": (SHORT, Choice(((SHORT, [TEXT], [SHORT], SHORT), ENTRY))),
    b"TAIL": (NUMBER, optional(Choice((SHORT, SHORT)))),
}
EDGES = [0, 1, 2, 7, 8, 255, *(2**bits - less for bits in (16, 31, 32, 47, 56, 63, 64) for less in (1, 4096))]


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


@dataclass(frozen=True)
class Value:
    shape: Any
    start: int
    end: int


def read_number(frame: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while True:
        number, shift, at = number | (frame[at] & 127) << shift, shift + 7, at + 1
        if frame[at - 1] < 128:
            return number, at


def find_values(shape: Any, frame: bytes, start: int, found: list[Value]) -> int:
    """Adds each value within the one at `start`, and returns its end."""
    if isinstance(shape, tuple):
        for member in shape:
            start = find_values(member, frame, start, found)
        return start
    number, end = read_number(frame, start)
    if isinstance(shape, Choice):
        end = find_values(shape.variants[number], frame, end, found)
    elif isinstance(shape, list):
        end = find_values(tuple(shape) * number, frame, end, found)
    elif shape in (BYTES, TEXT):
        end += number
    found.append(Value(shape, start, end))
    return end


class Mutator:
    def __init__(self, parts: list[Block]) -> None:
        self.data = [block for block in parts if block[0] not in FRAMES]
        self.frames: list[tuple[bytes, bytes, list[Value]]] = []
        for kind, payload in parts:
            while kind in FRAMES and payload:
                end = 4 + int.from_bytes(payload[:4], "little")
                values: list[Value] = []
                find_values(FRAMES[kind], payload[4:end], 0, values)
                self.frames.append((kind, payload[4:end], values))
                payload = payload[end:] if kind == b"LINE" else b""
        numbers = (
            read_number(f, v.start)[0] for _, f, values in self.frames for v in values if v.shape == NUMBER
        )
        self.numbers = sorted(set(numbers))

    def _number(self, chance: random.Random, was: int) -> int:
        return chance.choice(
            [chance.choice(EDGES), chance.choice(self.numbers), abs(was + chance.randint(-3, 3))]
        )

    def _other(self, chance: random.Random, shape: Any, was: bytes = b"\0") -> bytes:
        """A value of the shape, which may be like the one that `was`."""
        number, end = read_number(was, 0)
        if isinstance(shape, tuple):
            return b"".join(self._other(chance, member) for member in shape)
        if isinstance(shape, Choice):
            variant = chance.randrange(len(shape.variants))
            return varint(variant) + self._other(chance, shape.variants[variant])
        if isinstance(shape, list):
            count = chance.choice([0, 1, 2, 50])
            return varint(count) + self._other(chance, tuple(shape) * count)
        if shape in (NUMBER, SHORT):
            return varint(self._number(chance, number) % 2 ** (64 if shape == NUMBER else 9))
        content = bytearray(was[end:])
        if shape == TEXT:
            content = bytearray(chance.choice([b"", b"main", b"unnamed", b"\x1b[2J\n", b"#", b"x" * 3000]))
        elif len(content) < 8 or chance.random() < 0.2:
            content = content[: chance.randint(0, len(content))] + chance.randbytes(chance.randrange(20))
        else:
            at, size = 4 * chance.randrange(len(content) // 4 - 1), chance.choice([4, 8])
            number = self._number(chance, int.from_bytes(content[at : at + size], "little"))
            content[at : at + size] = (number % 256**size).to_bytes(size, "little")
        return varint(len(content)) + content

    def mutate(self, chance: random.Random, changes: int, payloads_only: bool) -> list[Block]:
        """With `payloads_only`, the structure stays sound, so that many changes can be tried at once."""
        frames = [(kind, frame) for kind, frame, _ in self.frames]
        for place in chance.sample(range(len(frames)), min(changes, len(frames))):
            kind, frame, values = self.frames[place]
            if payloads_only:
                values = [value for value in values[3:] if value.shape in (BYTES, NUMBER) and value.start > 6]
            if values:
                value = chance.choice(values)
                other = self._other(chance, value.shape, frame[value.start : value.end])
                frames[place] = kind, frame[: value.start] + other + frame[value.end :]
        if not payloads_only and chance.random() < 0.3:
            first, second = (chance.randrange(1, len(frames)) for _ in range(2))
            frames[first : first + chance.choice([0, 1, 1000])] = [frames[second]] * chance.randint(0, 2)
        framed = [(kind, len(frame).to_bytes(4, "little") + frame) for kind, frame in frames]
        lines = b"".join(frame for kind, frame in framed if kind == b"LINE")
        return [framed[0], *self.data, (b"LINE", lines), *(part for part in framed if part[0] == b"TAIL")]
