"""A back end that knows one instruction of LLVM's IR: `python3 backend.py IN.ll OUT.s`."""

import sys
from pathlib import Path


def translate(words: list[str]) -> list[str]:
    """The lines of assembly for one line of the module."""
    match words:
        case [] | ["target", *_] | [";", *_] | ["}"]:
            return []
        case ["define", "i32", heading, *_]:
            name = heading.removeprefix("@").partition("(")[0]
            return [f".globl {name}", f"{name}:"]
        case ["ret", "i32", value] if not value.startswith("%"):
            return [f"    li $2, {value}", "    ret $lr", "    nop"]
    raise NotImplementedError(" ".join(words))


def main() -> None:
    source, output = map(Path, sys.argv[1:])
    module = source.read_text().splitlines()
    lines = [out for line in module for out in translate(line.split())]
    output.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
