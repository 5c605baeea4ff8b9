import ir
from dominators import Frontiers, Parents, main


def solve(function: ir.Function) -> tuple[Parents, Frontiers]:
    predecessors = ir.predecessors(function)
    above = {label: set(predecessors) for label in predecessors}
    changed = True
    while changed:
        changed = False
        for label, sources in predecessors.items():
            sets = [above[source] for source in sources] or [set()]
            new = set.intersection(*sets) | {label}
            changed |= new != above[label]
            above[label] = new
    idom: Parents = {}
    frontier: Frontiers = {label: set() for label in above}
    for label, sources in predecessors.items():
        strict = above[label] - {label}
        idom[label] = max(sorted(strict), key=lambda it: len(above[it]), default=None)
        for source in sources:
            for block in above[source] - strict:
                frontier[block].add(label)
    return idom, frontier


main(solve)
