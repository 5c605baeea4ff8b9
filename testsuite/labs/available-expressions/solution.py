import ir
from available_expressions import Sets, main


def solve(function: ir.Function) -> tuple[Sets, Sets]:
    last: dict[str, str] = {}
    keys = {}
    for it in ir.instructions(function):
        if it["op"] in ir.EXPRESSIONS or (it["op"] == "load" and not it["volatile"]):
            keys[it["name"]] = str({**it, "name": None})
            last[keys[it["name"]]] = it["name"]
    loads = {it["name"] for it in ir.instructions(function) if it["op"] == "load"}
    predecessors = ir.predecessors(function)
    before: Sets = {}
    after: Sets = {label: set(last.values()) for label in predecessors}
    changed = True
    while changed:
        changed = False
        for label, block in ir.blocks(function).items():
            sets = [after[source] for source in predecessors[label]] or [set()]
            before[label] = set.intersection(*sets)
            known = set(before[label])
            for it in block["instructions"]:
                if it["name"] in keys:
                    known.add(last[keys[it["name"]]])
                if it["op"] in ir.WRITERS:
                    known -= loads
            changed |= known != after[label]
            after[label] = known
    return before, after


main(solve)
