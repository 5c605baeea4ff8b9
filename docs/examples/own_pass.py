"""A pass that turns each multiplication by a power of two into a shift.

cpu0cc --pass='shifts=python3 own_pass.py' --passes=promote,shifts --emit=ir primes.c
"""

import json
import sys
from typing import Any


def exponent(operand: str | dict[str, Any]) -> int | None:
    """Gives n if the operand is the constant 2**n."""
    if isinstance(operand, str) or operand["kind"] != "const":
        return None
    value: int = operand["value"]
    return value.bit_length() - 1 if value > 0 and value.bit_count() == 1 else None


def reduce_strength(instruction: dict[str, Any]) -> None:
    left, right = instruction["args"]
    for factor, other in (right, left), (left, right):
        if (count := exponent(factor)) is not None:
            shift = {"kind": "const", "type": "i32", "value": count}
            instruction.update(op="shl", args=[other, shift])
            return


def main() -> None:
    module = json.load(sys.stdin.buffer)
    for function in module["functions"]:
        for block in function["blocks"]:
            for instruction in block["instructions"]:
                if instruction["op"] == "mul":
                    reduce_strength(instruction)
    print(json.dumps(module))


if __name__ == "__main__":
    main()
