"""Loop-invariant code motion. README.md says what to do."""

from dataclasses import dataclass

import ir


@dataclass
class Loop:
    """All of these are labels."""

    header: str
    preheader: str
    # With the header, and the blocks of inner loops.
    body: set[str]
    # The blocks that go back to the header, and those that may leave the loop.
    latches: set[str]
    exiting: set[str]


def loops(function: ir.Function) -> list[Loop]:
    """The natural loops, each before those around it."""
    found, blocks, predecessors = [], ir.blocks(function), ir.predecessors(function)
    for header, sources in predecessors.items():
        if latches := set(sources) & ir.dominated_by(function, header):
            body, waiting = {header}, list(latches)
            while waiting:
                if (label := waiting.pop()) not in body:
                    body.add(label)
                    waiting += predecessors[label]
            (preheader,) = set(sources) - latches
            exiting = {it for it in body if set(ir.successors(blocks[it])) - body}
            found.append(Loop(header, preheader, body, latches, exiting))
    return sorted(found, key=lambda loop: len(loop.body))


def hoist(function: ir.Function) -> None:
    """Changes the function in place."""
    # Your algorithm goes here. See loops and ir.dominated_by.


if __name__ == "__main__":
    ir.run_pass(hoist)
