"""Dominators and frontiers. README.md says what to do."""

from collections.abc import Callable

import ir

# Both go by a block's label.
Parents = dict[str, str | None]
Frontiers = dict[str, set[str]]


def dominance(function: ir.Function) -> tuple[Parents, Frontiers]:
    """The immediate dominator of each block, and its frontier."""
    idom: Parents = dict.fromkeys(ir.blocks(function))
    frontier: Frontiers = {label: set() for label in idom}
    # Your algorithm goes here.
    return idom, frontier


def main(algorithm: Callable[[ir.Function], tuple[Parents, Frontiers]]) -> None:
    def answer(function: ir.Function) -> ir.Json:
        idom, frontier = algorithm(function)
        return {it: {"idom": idom[it], "frontier": sorted(frontier[it])} for it in idom}

    ir.run_analysis(answer)


if __name__ == "__main__":
    main(dominance)
