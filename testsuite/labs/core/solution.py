"""The `core` lab, solved from its handout. It runs beside the skeleton."""

import sys
from pathlib import Path

from core import LR, MASK, SW, Core, signed

LOADS = {0x01: 4, 0x61: 4, 0x03: 1, 0x04: 1, 0x06: 2, 0x07: 2}
STORES = {0x02: 4, 0x62: 4, 0x05: 1, 0x08: 2}


def rotated(value: int, count: int) -> int:
    return (value << count % 32) | (value >> (32 - count % 32))


def compute(word: int, b: int, c: int) -> int | None:
    """The result of an instruction that only writes `ra`."""
    s16, u16, n, count = signed(word, 16), word & 0xFFFF, word & 31, min(c, 32)
    return {
        0x09: b + s16,
        0x0C: b & u16,
        0x0D: b | u16,
        0x0E: b ^ u16,
        0x0F: u16 << 16,
        0x11: b + c,
        0x12: b - c,
        0x15: 32 - b.bit_length(),
        0x16: 32 - (b ^ MASK).bit_length(),
        0x17: b * c,
        0x18: b & c,
        0x19: b | c,
        0x1A: b ^ c,
        0x1B: ~(b | c),
        0x1C: rotated(b, n),
        0x1D: rotated(b, -n),
        0x1E: b << n,
        0x1F: b >> n,
        0x20: signed(b) >> n,
        0x21: signed(b) >> count,
        0x22: b << count,
        0x23: b >> count,
        0x24: 0 if signed(c) < 0 else rotated(b, c),
        0x25: 0 if signed(c) < 0 else rotated(b, -c),
        0x26: int(signed(b) < s16),
        0x27: int(b < u16),
        0x28: int(signed(b) < signed(c)),
        0x29: int(b < c),
    }.get(word >> 24)


class Solution(Core):
    def execute(self, word: int, address: int) -> None:
        op, ra, rb = word >> 24, word >> 20 & 15, word >> 16 & 15
        a, b, c = (self.registers[it] for it in (ra, rb, word >> 12 & 15))
        place = (b + signed(word, 16)) & MASK
        if (result := compute(word, b, c)) is not None:
            self.write(ra, result)
        elif op in LOADS:
            value = self.load(place, LOADS[op])
            self.write(ra, value if op in (4, 7) else signed(value, 8 * LOADS[op]))
        elif op in STORES:
            self.store(place, STORES[op], a)
            self.write(ra if op == 0x62 else 0, 1)
        elif op in (0x0A, 0x0B):
            self.write(ra if (c == 0) == (op == 0x0A) else 0, b)
        elif op in (0x13, 0x14):
            exact = signed(b) + signed(c) * (1 if op == 0x13 else -1)
            self.write(SW, self.registers[SW] & ~8 | 8 * (exact != signed(exact)))
            self.written = 0
            self.write(ra, exact)
        elif op in (0x2A, 0x2B):
            less = signed(b) < signed(c) if op == 0x2A else b < c
            self.write(SW, self.registers[SW] & ~3 | less | 2 * (b == c))
        elif 0x30 <= op <= 0x3C:
            self.transfer(word, address + 4, a, b)
        elif 0x41 <= op <= 0x49:
            self.use_hi_lo(op, ra, a, b)
        elif 0x50 <= op <= 0x52:
            value = b if op == 0x51 else self.epc if rb else address + 4
            if op == 0x50:
                self.write(ra, value)
            elif ra:
                self.epc = value
            else:
                self.pc, self.after = value, value + 4

    def transfer(self, word: int, following: int, a: int, b: int) -> None:
        op, n, z = word >> 24, self.registers[SW] & 1, self.registers[SW] & 2
        target = following + signed(word, 16 if op in (0x37, 0x38) else 24)
        if op in (0x36, 0x3A):
            self.write(LR if op == 0x3A else 0, following)
            self.pc, self.after = target, target + 4
        elif op in (0x39, 0x3B):
            self.write(LR, following + 4)
            self.after = b if op == 0x39 else target
        elif op == 0x3C:
            self.after = a
        elif [z, not z, n, not (n or z), n or z, not n, 0, a == b, a != b][op - 0x30]:
            self.after = target

    def use_hi_lo(self, op: int, ra: int, a: int, b: int) -> None:
        if op in (0x41, 0x43):
            a, b = signed(a), signed(b)
        if op in (0x41, 0x42):
            self.hi, self.lo = a * b >> 32, a * b
        elif op in (0x43, 0x44):
            quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
            self.hi, self.lo = a - quotient * b, quotient
        elif op in (0x46, 0x47):
            self.write(ra, self.hi if op == 0x46 else self.lo)
        elif op == 0x48:
            self.hi = a
        else:
            self.lo = a


if __name__ == "__main__":
    Solution(Path(sys.argv[1]).read_text()).run()
