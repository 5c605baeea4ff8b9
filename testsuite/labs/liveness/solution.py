import ir
from liveness import Sets, main


def solve(function: ir.Function) -> tuple[Sets, Sets]:
    blocks = ir.blocks(function)
    before: Sets = {label: set() for label in blocks}
    after: Sets = {}
    changed = True
    while changed:
        changed = False
        for label, block in reversed(blocks.items()):
            live: set[str] = set()
            for successor in ir.successors(block):
                live |= before[successor]
                for phi in blocks[successor]["instructions"]:
                    if phi["op"] == "phi":
                        for value, source in zip(phi["args"], phi["labels"]):
                            if source == label and isinstance(value, str):
                                live.add(value)
            after[label] = set(live)
            for it in reversed(block["instructions"]):
                live.discard(it["name"])
                if it["op"] != "phi":
                    live |= {arg for arg in it["args"] if isinstance(arg, str)}
            changed |= live != before[label]
            before[label] = live
    return before, after


main(solve)
