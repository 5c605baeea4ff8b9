"""The dragon book's way: only from the blocks that dominate every exit."""

import ir
from licm import Loop, loops


def hoist_one(function: ir.Function, loop: Loop) -> bool:
    blocks = {k: v for k, v in ir.blocks(function).items() if k in loop.body}
    inside = [it for block in blocks.values() for it in block["instructions"]]
    defined = [it["name"] for it in inside]
    writes = any(it["op"] in ir.WRITERS for it in inside)
    for label, block in blocks.items():
        is_certain = loop.exiting <= ir.dominated_by(function, label)
        for it in block["instructions"]:
            is_steady_load = it["op"] == "load" and not it["volatile"] and not writes
            may_move = is_certain and (it["op"] in ir.EXPRESSIONS or is_steady_load)
            if may_move and not any(arg in defined for arg in it["args"]):
                block["instructions"].remove(it)
                ir.blocks(function)[loop.preheader]["instructions"].insert(-1, it)
                return True
    return False


def solve(function: ir.Function) -> None:
    for loop in loops(function):
        while hoist_one(function, loop):
            pass


ir.run_pass(solve)
