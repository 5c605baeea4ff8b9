"""A Cpu0 processor. README.md says what `execute` must do."""

import re
import sys
from pathlib import Path

CONSOLE = 0xFF000000
MASK = 0xFFFFFFFF
LR, SW = 14, 15


def signed(value: int, bits: int = 32) -> int:
    """The low `bits` of `value`, in two's complement."""
    sign = 1 << (bits - 1)
    return (value & (sign - 1)) - (value & sign)


class Core:
    def __init__(self, image: str) -> None:
        self.memory = bytearray(1 << 16)
        self.registers = [0] * 16
        self.hi = self.lo = self.epc = 0
        # The instruction that runs next, and the one after it.
        self.pc, self.after = 0, 4
        self.written = 0
        address = 0
        for word in re.sub(r"/\*.*?\*/|//.*", " ", image).split():
            if word.startswith("@"):
                address = int(word[1:], 16)
            else:
                self.memory[address] = int(word, 16)
                address += 1

    def load(self, address: int, size: int) -> int:
        return int.from_bytes(self.memory[address : address + size], "big")

    def store(self, address: int, size: int, value: int) -> None:
        if address == CONSOLE:
            print(chr(value & 0xFF), end="")
        else:
            self.memory[address : address + size] = value.to_bytes(4, "big")[-size:]

    def write(self, register: int, value: int) -> None:
        if register != 0:
            self.registers[register] = value & MASK
            self.written = register

    def run(self) -> None:
        for _ in range(100_000):
            address, self.written = self.pc, 0
            if signed(address) < 0:
                return
            self.pc, self.after = self.after, self.after + 4
            self.execute(self.load(address, 4), address)
            value = self.registers[self.written]
            print(f"@retire {address:x} {self.written:x} {value:x}")

    def execute(self, word: int, address: int) -> None:
        """Carries out the instruction at `address`; `pc` and `after` have moved on."""
        raise NotImplementedError(f"opcode {word >> 24:02X} at {address:#x}")


if __name__ == "__main__":
    Core(Path(sys.argv[1]).read_text()).run()
