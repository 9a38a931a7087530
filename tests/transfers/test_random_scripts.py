"""Seeded scripts, against a model of their bytes: each verdict is true, and the program can do without all
of the copies that were called redundant or unused at once."""

import random

import pytest

from harness.seeds import seeds
from transfers.scripts import on, verdicts

BUFFERS, ARRAYS = "abc", "hij"
SEEDS = seeds(1)


def random_steps(seed):
    chance = random.Random(seed)
    steps = [step for name in BUFFERS for step in (f"new {name}", f"fill {name}")]
    for _ in range(600):
        (buffer, other), (array, second) = chance.sample(BUFFERS, 2), chance.sample(ARRAYS, 2)
        one, two = chance.choice([("", "")] * 5 + [("<", "<"), (">", ">"), ("<", ">")])
        now = chance.choice(["", " now"])
        steps += chance.choice(
            [[f"up {buffer}{one} {array}{two}{now}"]] * 5
            + [[f"down {array}{one} {buffer}{two}{now}"]] * 3
            + [[f"copy {buffer}{one} {other}{two}"]] * 2
            + [
                [f"run {chance.choice(['increment', 'decrement'])} {buffer}"],
                [f"run increment {buffer}", f"run decrement {buffer}"],
                [f"set {array}{one} {chance.randrange(3)}"],
                [f"poke {array}{one}"],
                [f"move {array} {second}"],
                [f"fill {buffer}{one}"],
                [f"free {buffer}", f"new {buffer}", f"fill {buffer}"],
            ]
        )
    return steps


def halves(operand):
    return [operand[0] + half for half in operand[1:] or "<>"]


def observed(judged, without=()):
    """Runs the steps but for copies with those verdicts. Returns all that the host and the kernels saw."""
    # A half is its first word, the byte that it is otherwise full of, and its last byte.
    memory, seen = {name + half: (0, 0, 0) for name in BUFFERS + ARRAYS for half in "<>"}, []
    for step in judged:
        action, _, verdict = step.partition(" = ")
        match action.split():
            case ["up" | "down" | "copy" | "move", to, source, *_]:
                data = [memory[half] for half in halves(source)]
                holders = {
                    "redundant": [to],
                    "return": [name + half for name in BUFFERS for half in ("", "<", ">")],
                }
                if verdict in holders and not without:
                    assert any([memory[half] for half in halves(one)] == data for one in holders[verdict]), (
                        step
                    )
                if verdict not in without:
                    memory.update(zip(halves(to), data, strict=True))
            case ["set", to, byte]:
                memory.update(dict.fromkeys(halves(to), (int(byte) * 0x01010101, int(byte), int(byte))))
            case ["fill", to]:
                memory.update(dict.fromkeys(halves(to), (0, 0, 0)))
            case ["poke", to]:
                first, rest, last = memory[halves(to)[-1]]
                memory[halves(to)[-1]] = first, rest, last + 1
            case ["run", kernel, to]:
                seen.append([memory[half] for half in halves(to)])
                first, *others = memory[to + "<"]
                memory[to + "<"] = first + (1 if kernel == "increment" else -1), *others
        seen.append([memory[half] for name in ARRAYS for half in halves(name)])
    return seen


@on("pocl3/buffer", "intel/usm", "level-zero/immediate", "level-zero/batched")
@pytest.mark.parametrize("seed", SEEDS)
def test_no_verdict_is_false(xpuprof, memory, seed):
    steps = random_steps(seed)
    judged = verdicts(memory.run(xpuprof, steps), steps)

    assert observed(judged) == observed(judged, without=("redundant", "unused"))
    assert {"redundant", "outward", "return", "unused"} <= {step.rpartition(" = ")[2] for step in judged}
