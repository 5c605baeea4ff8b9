from collections.abc import Iterator

import ir

ZERO_IS_NEUTRAL = ("add", "sub", "or", "xor", "shl", "lshr", "ashr")
SHIFTS = {"mul": "shl", "udiv": "lshr"}
INVERSES = {"add": "sub", "sub": "add"}


def readings(it: ir.Instruction) -> Iterator[tuple[ir.Operand, int]]:
    if it["op"] in ir.EXPRESSIONS and len(it["args"]) == 2:
        commutes = it["op"] in ("add", "mul", "or", "xor")
        for x, other in [it["args"], it["args"][::-1]][: 1 + commutes]:
            if (c := ir.as_integer(other)) is not None:
                yield x, c


def simplify(it: ir.Instruction, block: ir.Block) -> ir.Operand | None:
    op = it["op"]
    for x, c in readings(it):
        if (c == 0 and op in ZERO_IS_NEUTRAL) or (c == 1 and op in (*SHIFTS, "sdiv")):
            return x
        if c > 1 and c.bit_count() == 1 and op in SHIFTS:
            it.update(op=SHIFTS[op], args=[x, ir.constant("i32", c.bit_length() - 1)])
            break
        if c > 1 and c.bit_count() == 1 and op == "urem":
            it.update(op="and", args=[x, ir.constant(it["type"], c - 1)])
            break
        for inner in block["instructions"]:
            if inner["name"] == x and inner["op"] == INVERSES.get(op):
                for y, d in readings(inner):
                    if c == d:
                        return y
    return None


def solve(function: ir.Function) -> None:
    old = None
    while old != (old := str(function)):
        for block in function["blocks"]:
            for it in list(block["instructions"]):
                if (same := simplify(it, block)) is not None:
                    ir.replace_uses(function, it["name"], same)
                    block["instructions"].remove(it)


ir.run_pass(solve)
