"""Reads and writes the JSON, and answers simple questions about a module."""

import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

Json = dict[str, Any]
Module = Json
Function = Json
Block = Json
Instruction = Json
Operand = str | Json

DIVISIONS = {"sdiv", "udiv", "srem", "urem"}
ARITHMETIC = {"add", "sub", "mul", "smulh", "umulh", *DIVISIONS}
BITS = {"and", "or", "xor", "shl", "lshr", "ashr", "rotl"}
UNARY = {"clz", "ctz", "popcount", "bswap", "freeze"}
FLOATS = {"fadd", "fsub", "fmul", "fdiv", "fneg"}
RESIZES = {"trunc", "zext", "sext", "high", "join", "fresize"}
CASTS = {"bitcast", "fptosi", "fptoui", "sitofp", "uitofp", *RESIZES}
# The ops whose result depends on their operands alone. Only a division can fault.
EXPRESSIONS = {"cmp", "select", "ptradd", *ARITHMETIC, *BITS, *UNARY, *FLOATS, *CASTS}
# The ops that may write to memory.
WRITERS = {"store", "copy", "fill", "call"}


def read() -> Json:
    document: Json = json.load(sys.stdin.buffer)
    return document


def write(document: Json) -> None:
    print(json.dumps({**document, "version": 1}))


def run_analysis(analyse: Callable[[Function], Json]) -> None:
    write({"functions": {it["name"]: analyse(it) for it in read()["functions"]}})


def run_pass(transform: Callable[[Function], None]) -> None:
    module = read()
    for function in module["functions"]:
        transform(function)
    write(module)


def blocks(function: Function) -> dict[str, Block]:
    """The blocks by label, the entry first."""
    return {block["label"]: block for block in function["blocks"]}


def instructions(function: Function) -> Iterator[Instruction]:
    for block in function["blocks"]:
        yield from block["instructions"]


def successors(block: Block) -> list[str]:
    """Each once, even if several edges lead to it."""
    return list(dict.fromkeys(block["instructions"][-1]["labels"]))


def predecessors(function: Function) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {label: [] for label in blocks(function)}
    for label, block in blocks(function).items():
        for successor in successors(block):
            found[successor].append(label)
    return found


def dominated_by(function: Function, label: str) -> set[str]:
    """The blocks that cannot be reached without passing this one: slow, but plain."""
    rest, waiting = blocks(function), [function["blocks"][0]["label"]]
    while waiting:
        if (reached := waiting.pop()) != label and reached in rest:
            waiting += successors(rest.pop(reached))
    return set(rest)


def constant(type_name: str, value: int) -> Operand:
    return {"kind": "const", "type": type_name, "value": value}


def as_integer(operand: Operand) -> int | None:
    """The signed value of an integer constant."""
    if isinstance(operand, str) or operand["kind"] != "const":
        return None
    return int(operand["value"]) if operand["type"].startswith("i") else None


def replace_uses(function: Function, name: str, new: Operand) -> None:
    for user in instructions(function):
        user["args"] = [new if old == name else old for old in user["args"]]
