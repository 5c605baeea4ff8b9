// Help for each instruction and register. docs/machine.md and docs/assembly.md are the reference.

export interface Help {
  syntax: string;
  effect: string;
}

const SLOT = "The instruction after it, in the delay slot, runs either way.";
const CALL_SLOT = "The instruction after it, in the delay slot, runs first.";

/** The operands, then the effect of each instruction that takes those. */
const MACHINE: [string, Record<string, string>][] = [
  ["", { nop: "Does nothing.", sync: "Orders accesses to memory; here it has no effect." }],
  [
    "ra, offset(rb)",
    {
      ld: "Loads the word at rb + offset into ra.",
      lh: "Loads 16 bits from rb + offset into ra, extending the sign.",
      lhu: "Loads 16 bits from rb + offset into ra, extending with zeros.",
      lb: "Loads the byte at rb + offset into ra, extending the sign.",
      lbu: "Loads the byte at rb + offset into ra, extending with zeros.",
      st: "Stores the word in ra at rb + offset.",
      sh: "Stores the low 16 bits of ra at rb + offset.",
      sb: "Stores the low byte of ra at rb + offset.",
      ll: "Load linked: as ld.",
      sc: "Store conditional: as st, and leaves 1 in ra.",
    },
  ],
  [
    "ra, rb, number",
    {
      addiu: "ra = rb + number, which is from -32768 to 32767.",
      andi: "ra = rb & number, which is from 0 to 65535.",
      ori: "ra = rb | number, which is from 0 to 65535.",
      xori: "ra = rb ^ number, which is from 0 to 65535.",
      slti: "ra = 1 if rb < number, signed; else 0. Only on cpu032II.",
      sltiu: "ra = 1 if rb < number, unsigned and extended with zeros; else 0. Only on cpu032II.",
      shl: "ra = rb << number.",
      shr: "ra = rb >> number, shifting in zeros.",
      sra: "ra = rb >> number, keeping the sign.",
      rol: "ra = rb rotated left by that many bits.",
      ror: "ra = rb rotated right by that many bits.",
    },
  ],
  ["ra, number", { lui: "ra = number << 16. With ori, it makes any word." }],
  [
    "ra, rb, rc",
    {
      addu: "ra = rb + rc, wrapping around.",
      subu: "ra = rb - rc, wrapping around.",
      add: "ra = rb + rc, and the flag V tells of a signed overflow.",
      sub: "ra = rb - rc, and the flag V tells of a signed overflow.",
      mul: "ra = the low word of rb * rc. The multiplier takes several cycles.",
      and: "ra = rb & rc.",
      or: "ra = rb | rc.",
      xor: "ra = rb ^ rc.",
      nor: "ra = ~(rb | rc).",
      shlv: "ra = rb << rc. A count of 32 or more gives 0.",
      shrv: "ra = rb >> rc, shifting in zeros. A count of 32 or more gives 0.",
      srav: "ra = rb >> rc, keeping the sign. A count of 32 or more leaves only the sign.",
      rolv: "ra = rb rotated left by rc, modulo 32. A negative count gives 0.",
      rorv: "ra = rb rotated right by rc, modulo 32. A negative count gives 0.",
      slt: "ra = 1 if rb < rc, signed; else 0. Only on cpu032II.",
      sltu: "ra = 1 if rb < rc, unsigned; else 0. Only on cpu032II.",
      movz: "ra = rb if rc is zero; else ra stays.",
      movn: "ra = rb if rc is not zero; else ra stays.",
    },
  ],
  [
    "ra, rb",
    {
      clz: "ra = the number of leading zeros in rb.",
      clo: "ra = the number of leading ones in rb.",
      mult: "HI and LO = ra * rb, signed.",
      multu: "HI and LO = ra * rb, unsigned.",
      div: "LO = ra / rb and HI = ra % rb, signed. The divider takes many cycles.",
      divu: "LO = ra / rb and HI = ra % rb, unsigned. The divider takes many cycles.",
    },
  ],
  [
    "$sw, rb, rc",
    {
      cmp: "Sets the flag N if rb < rc, signed, and Z if they are equal.",
      cmpu: "Sets the flag N if rb < rc, unsigned, and Z if they are equal.",
    },
  ],
  [
    "$sw, label",
    {
      jeq: `Jumps if the latest comparison found "equal". ${SLOT}`,
      jne: `Jumps if the latest comparison found "not equal". ${SLOT}`,
      jlt: `Jumps if the latest comparison found "less". ${SLOT}`,
      jgt: `Jumps if the latest comparison found "greater". ${SLOT}`,
      jle: `Jumps if the latest comparison found "less or equal". ${SLOT}`,
      jge: `Jumps if the latest comparison found "greater or equal". ${SLOT}`,
    },
  ],
  [
    "ra, rb, label",
    {
      beq: `Jumps if ra == rb. ${SLOT} Only on cpu032II.`,
      bne: `Jumps if ra != rb. ${SLOT} Only on cpu032II.`,
    },
  ],
  [
    "label",
    {
      jmp: "Jumps. It has no delay slot.",
      bal: "Jumps, and leaves the next address in $lr. It has no delay slot.",
      jsub: `Calls a function, leaving the return address in $lr. ${CALL_SLOT}`,
    },
  ],
  [
    "ra",
    {
      jalr: `Calls the function whose address is in ra, leaving the return address in $lr. ${CALL_SLOT}`,
      jr: `Jumps to the address in ra. ${CALL_SLOT}`,
      ret: `Returns to the address in ra, which is $lr unless another is named. ${CALL_SLOT}`,
      mfhi: "ra = HI: the remainder, or the high word of the product.",
      mflo: "ra = LO: the quotient, or the low word of the product.",
      mthi: "HI = ra.",
      mtlo: "LO = ra.",
    },
  ],
  ["ra, c0", { mfc0: "ra = $pc or $epc." }],
  ["c0, rb", { mtc0: "$pc or $epc = rb. Writing $pc jumps at once." }],
  ["c0, c0", { c0mov: "Copies between $pc and $epc. `c0mov $pc, $epc` ends an interrupt." }],
];

const ORDERS = { lt: "<", le: "<=", gt: ">", ge: ">=" };
const each = (name: (order: string) => string, effect: (sign: string) => string): Record<string, string> =>
  Object.fromEntries(Object.entries(ORDERS).map(([order, sign]) => [name(order), effect(sign)]));

const PSEUDO: [string, Record<string, string>][] = [
  ["ra, rb", { move: "ra = rb.", neg: "ra = -rb.", negu: "ra = -rb.", not: "ra = ~rb.", abs: "ra = |rb|." }],
  ["ra, value", { li: "ra = any number of 32 bits.", la: "ra = the address of a label." }],
  ["ra, offset(rb)", { lw: "As ld.", sw: "As st." }],
  ["label", { b: "As jmp.", j: "As jmp.", jal: "As jsub." }],
  [
    "ra, x, label",
    each(
      (order) => `b${order}`,
      (sign) => `Jumps if ra ${sign} x, signed. ${SLOT}`,
    ),
  ],
  [
    "ra, x, label",
    each(
      (order) => `b${order}u`,
      (sign) => `Jumps if ra ${sign} x, unsigned. ${SLOT}`,
    ),
  ],
  [
    "ra, label",
    each(
      (order) => `b${order}z`,
      (sign) => `Jumps if ra ${sign} 0. ${SLOT}`,
    ),
  ],
  ["ra, label", { beqz: `Jumps if ra == 0. ${SLOT}`, bnez: `Jumps if ra != 0. ${SLOT}` }],
  [
    "ra, rb, x",
    each(
      (order) => `s${order}`,
      (sign) => `ra = 1 if rb ${sign} x, signed; else 0.`,
    ),
  ],
  [
    "ra, rb, x",
    each(
      (order) => `s${order}u`,
      (sign) => `ra = 1 if rb ${sign} x, unsigned; else 0.`,
    ),
  ],
  [
    "ra, rb, x",
    {
      seq: "ra = 1 if rb == x; else 0.",
      sne: "ra = 1 if rb != x; else 0.",
      rem: "ra = rb % x, signed.",
      remu: "ra = rb % x, unsigned.",
      addi: "ra = rb + x.",
      subi: "ra = rb - x.",
      subiu: "ra = rb - x.",
      mulu: "As mul.",
      sll: "As shl.",
      srl: "As shr.",
      sllv: "As shlv.",
      srlv: "As shrv.",
      rotl: "As rol.",
      rotr: "As ror.",
      rotlv: "As rolv.",
      rotrv: "As rorv.",
    },
  ],
];

function entries(table: typeof MACHINE, prefix: string): [string, Help][] {
  return table.flatMap(([operands, effects]) =>
    Object.entries(effects).map(([name, effect]): [string, Help] => [
      name,
      { syntax: `${name} ${operands}`.trim(), effect: prefix + effect },
    ]),
  );
}

export const INSTRUCTIONS = new Map([...entries(PSEUDO, "Pseudo-instruction. "), ...entries(MACHINE, "")]);

/** By number. */
export const REGISTERS: [name: string, role: string][] = [
  ["zero", "Always 0."],
  ["at", "A temporary, which pseudo-instructions use."],
  ["v0", "The result of a function."],
  ["v1", "The second word of a result."],
  ["a0", "The first argument."],
  ["a1", "The second argument."],
  ["t9", "A temporary, and the target of an indirect call."],
  ["t0", "A temporary, which a call may change."],
  ["t1", "A temporary, which a call may change."],
  ["s0", "Kept across calls: a function that uses it restores it."],
  ["s1", "Kept across calls: a function that uses it restores it."],
  ["gp", "The pointer to the global offset table, or a temporary."],
  ["fp", "Kept across calls, and the frame pointer where there is one."],
  ["sp", "The stack pointer."],
  ["lr", "The return address."],
  ["sw", "The status word: the flags N, Z and V, and the bits for interrupts."],
];

export function helpFor(word: string): Help | undefined {
  const number = REGISTERS.findIndex(([name], index) => word === `$${name}` || word === `$${index}`);
  const register = REGISTERS[number];
  return register
    ? { syntax: `$${register[0]}, or $${number}`, effect: register[1] }
    : INSTRUCTIONS.get(word.toLowerCase());
}
