"""Liveness. README.md says what to do."""

from collections.abc import Callable

import ir

# A set of names for each block's label.
Sets = dict[str, set[str]]


def live_values(function: ir.Function) -> tuple[Sets, Sets]:
    """What is live at the start of each block, and at its end."""
    before: Sets = {label: set() for label in ir.blocks(function)}
    after: Sets = {label: set() for label in ir.blocks(function)}
    # Your algorithm goes here.
    return before, after


def main(algorithm: Callable[[ir.Function], tuple[Sets, Sets]]) -> None:
    def answer(function: ir.Function) -> ir.Json:
        before, after = algorithm(function)
        return {
            it: {"in": sorted(before[it]), "out": sorted(after[it])} for it in before
        }

    ir.run_analysis(answer)


if __name__ == "__main__":
    main(live_values)
