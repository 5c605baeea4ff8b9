"""Facts about functions. README.md says what to do."""

import ir


def describe(module: ir.Module, function: ir.Function) -> ir.Json:
    # Your code goes here.
    return {
        "parameters": 0,
        "variadic": False,
        "blocks": 0,
        "instructions": 0,
        "calls": 0,
    }


def main() -> None:
    module = ir.read()
    answer = {it["name"]: describe(module, it) for it in module["functions"]}
    ir.write({"functions": answer})


if __name__ == "__main__":
    main()
