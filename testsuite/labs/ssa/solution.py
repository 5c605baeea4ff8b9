"""A phi for each variable in every block but the entry: maximal SSA."""

import ir
from ssa import phi, type_of


def variable_type(function: ir.Function, slot: ir.Operand) -> str | None:
    types = set()
    for it in ir.instructions(function):
        if slot in it["args"]:
            if it["op"] not in ("load", "store") or slot in it["args"][:-1]:
                return None
            if it["volatile"]:
                return None
            is_load = it["op"] == "load"
            types.add(it["type"] if is_load else type_of(function, it["args"][0]))
    return types.pop() if len(types) == 1 else None


def promote(function: ir.Function, slot: ir.Json, type_name: str) -> None:
    predecessors = ir.predecessors(function)
    names = {label: f"{slot['name']}:{label}" for label in predecessors}
    at_end: dict[str, ir.Operand] = {}
    loaded: dict[str, ir.Operand] = {}
    for label, block in ir.blocks(function).items():
        undefined = {"kind": "undef", "type": type_name}
        value: ir.Operand = names[label] if predecessors[label] else undefined
        for it in block["instructions"]:
            if it["op"] == "load" and it["args"][0] == slot:
                loaded[it["name"]] = value
            elif it["op"] == "store" and it["args"][1] == slot:
                value = it["args"][0]
        at_end[label] = value
    for label, block in ir.blocks(function).items():
        code = [it for it in block["instructions"] if it["args"][-1:] != [slot]]
        if values := {source: at_end[source] for source in predecessors[label]}:
            code.insert(0, phi(names[label], type_name, values))
        block["instructions"] = code

    def resolve(value: ir.Operand) -> ir.Operand:
        is_loaded = isinstance(value, str) and value in loaded
        return resolve(loaded[str(value)]) if is_loaded else value

    for it in ir.instructions(function):
        it["args"] = [resolve(value) for value in it["args"]]


def solve(function: ir.Function) -> None:
    for entry in function["slots"]:
        slot = {"kind": "slot", "name": entry["name"]}
        if type_name := variable_type(function, slot):
            promote(function, slot, type_name)


ir.run_pass(solve)
