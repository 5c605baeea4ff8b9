"""Register allocation. README.md says what to do."""

from collections.abc import Callable
from typing import TypedDict, cast

import ir


class Range(TypedDict):
    start: int
    end: int


class Variable(TypedDict):
    name: str
    ranges: list[Range]
    interferes: list[str]
    allowed: list[str]
    spill_cost: float
    spillable: bool
    constant: bool
    hints: dict[str, float]
    moves: dict[str, float]


class Problem(TypedDict):
    registers: list[str]
    costly: list[str]
    variables: list[Variable]
    blocks: list[ir.Json]


def allocate(problem: Problem) -> dict[str, str]:
    """A register or "spill" for each variable's name."""
    # Your algorithm goes here.
    return {variable["name"]: "spill" for variable in problem["variables"]}


def main(algorithm: Callable[[Problem], dict[str, str]]) -> None:
    ir.write({"assignment": algorithm(cast(Problem, ir.read()))})


if __name__ == "__main__":
    main(allocate)
