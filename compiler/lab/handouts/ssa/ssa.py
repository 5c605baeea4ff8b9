"""SSA construction. README.md says what to do."""

import ir


def phi(name: str, type_name: str, values: dict[str, ir.Operand]) -> ir.Instruction:
    """A new phi, given the value for each predecessor's label."""
    args, labels = list(values.values()), list(values)
    return {
        "op": "phi",
        "name": name,
        "type": type_name,
        "args": args,
        "labels": labels,
    }


def type_of(function: ir.Function, operand: ir.Operand) -> str:
    if not isinstance(operand, str):
        return str(operand.get("type", "ptr"))
    values = [*function["parameters"], *ir.instructions(function)]
    return str(next(it["type"] for it in values if it["name"] == operand))


def promote(function: ir.Function) -> None:
    """Changes the function in place."""
    # Your algorithm goes here.


if __name__ == "__main__":
    ir.run_pass(promote)
