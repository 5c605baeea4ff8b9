"""Local optimisations. README.md says what to do."""

import ir


def optimise(function: ir.Function) -> None:
    """Changes the function in place."""
    # Your algorithm goes here. See ir.as_integer, ir.constant and ir.replace_uses.


if __name__ == "__main__":
    ir.run_pass(optimise)
