//! The checks of each instruction and each hazard. A check leaves its result in `$2`.

use fastrand::Rng;
use itertools::Itertools;

use super::checks::set;

/// Mnemonics, and the check of each, in which `OP` is the mnemonic. `$4` and `$5` hold the operands,
/// and `S16`, `U16` and `COUNT` are bits of the second. Memory from 0x7000 is free.
const INSTRUCTIONS: &[(&str, &str)] = &[
    ("lui", "OP $2, U16"),
    ("ori andi xori sltiu", "OP $2, $4, U16"),
    ("addiu slti", "OP $2, $4, S16"),
    ("beq bne", "ori $2, $zero, 1\nOP $4, $5, 1f\nnop\nori $2, $zero, 2\n1:"),
    ("addu subu and or xor nor slt sltu mul", "OP $2, $4, $5"),
    ("shl shr sra rol ror", "OP $2, $4, COUNT"),
    ("shlv shrv srav rolv rorv", "OP $2, $4, $5"),
    ("add sub", "OP $2, $4, $5; gap\nandi $6, $sw, 8; gap\nxor $2, $2, $6"),
    ("clz clo", "OP $2, $4"),
    ("movz movn", "ori $2, $zero, 7; gap\nOP $2, $4, $5"),
    ("nop sync", "ori $2, $4, 0; gap\nOP"),
    ("ld ll", "ori $6, $zero, 0x7008; st $4, 0x7004($zero); gap\nOP $2, -4($6)"),
    ("lb lbu", "st $4, 0x7000($zero); andi $6, $5, 3; gap\nOP $2, 0x7000($6)"),
    ("lh lhu", "st $4, 0x7000($zero); andi $6, $5, 2; gap\nOP $2, 0x7000($6)"),
    ("st", "ori $6, $zero, 0x7008; gap\nOP $4, -4($6); gap\nld $2, 0x7004($zero)"),
    (
        "sb",
        "st $5, 0x7000($zero); andi $6, $5, 3; gap\nOP $4, 0x7000($6); gap\nld $2, 0x7000($zero)",
    ),
    (
        "sh",
        "st $5, 0x7000($zero); andi $6, $5, 2; gap\nOP $4, 0x7000($6); gap\nld $2, 0x7000($zero)",
    ),
    ("sc", "OP $4, 0x7000($zero); gap\nld $2, 0x7000($zero); gap\naddu $2, $2, $4"),
    ("cmp cmpu", "OP $sw, $4, $5; gap\nandi $2, $sw, 3"),
    (
        "jeq jne jlt jgt jle jge",
        "ori $2, $zero, 1; cmp $sw, $4, $5; gap\nOP $sw, 1f\nnop\nori $2, $zero, 2\n1:",
    ),
    ("mthi mfhi", "mthi $4; mtlo $5; gap\nmfhi $2"),
    ("mtlo mflo", "mtlo $4; mthi $5; gap\nmflo $2"),
    ("mult multu div divu", "OP $4, $5; gap\nmflo $2"),
    ("mult multu div divu", "OP $4, $5; gap\nmfhi $2"),
    ("jmp", "ori $2, $zero, 1\nOP 1f\ngap\nori $2, $zero, 2\n1:"),
    (
        "bal jsub",
        "ori $6, $zero, %lo(2f)\n2: OP 1f\ngap\nori $6, $zero, 0\n1: gap\nsubu $2, $lr, $6",
    ),
    ("jalr", "ori $6, $zero, %lo(1f); gap\nOP $6\ngap\nori $6, $zero, 0\n1: gap\nsubu $2, $6, $lr"),
    ("jr", "ori $2, $zero, 1; ori $6, $zero, %lo(1f); gap\nOP $6\nnop\nori $2, $zero, 2\n1:"),
    ("mfc0 mtc0", "mtc0 $epc, $4; gap\nmfc0 $2, $epc"),
    ("mfc0", "ori $6, $zero, %lo(1f)\n1: OP $2, $pc; gap\nsubu $2, $2, $6"),
    ("mtc0", "ori $2, $zero, 1; ori $6, $zero, %lo(1f); gap\nOP $pc, $6\nori $2, $zero, 2\n1:"),
    (
        "c0mov",
        "ori $2, $zero, 1; ori $6, $zero, %lo(1f); gap\nmtc0 $epc, $6; gap\n\
         OP $pc, $epc\nori $2, $zero, 2\n1:",
    ),
];

/// Where signs, carries, overflows and counts go wrong.
const EDGES: [(u32, u32); 9] = [
    (5, 3),
    (7, 7),
    (6, 0),
    (0, 1),
    (0xffff_fff9, 2),
    (0x7fff_ffff, 0xffff_ffff),
    (0x8000_0000, 0xffff_ffff),
    (0x89ab_cdef, 33),
    (0x0001_0000, 0x8000),
];

/// Each runs with none, one and two `nop`s at `~`. `$4` and `$5` are random, and `$2` and `$6` are 0.
const HAZARDS: &[(&str, &str)] = &[
    ("forward-first-operand", "addu $6, $4, $5~subu $2, $6, $5"),
    ("forward-second-operand", "addu $6, $4, $5~subu $2, $4, $6"),
    ("forward-newest", "addu $6, $4, $5\nxor $6, $4, $5~addu $2, $6, $6"),
    ("zero-register", "addu $zero, $4, $5~or $2, $zero, $zero"),
    ("zero-register", "st $4, 0x7000($zero); gap\nld $zero, 0x7000($zero)~or $2, $zero, $zero"),
    ("load-use", "st $4, 0x7000($zero); gap\nld $6, 0x7000($zero)~addu $2, $6, $5"),
    ("load-use", "st $4, 0x7000($zero); gap\nld $6, 0x7000($zero)~addu $2, $5, $6"),
    ("store-data", "addu $6, $4, $5~st $6, 0x7000($zero); gap\nld $2, 0x7000($zero)"),
    ("address", "st $4, 0x7004($zero); st $5, 0x7000($zero)\nori $6, $zero, 4~ld $2, 0x7000($6)"),
    ("store-load", "st $5, 0x7000($zero); gap\nst $4, 0x7000($zero)~ld $2, 0x7000($zero)"),
    (
        "load-store",
        "st $4, 0x7000($zero); gap\nld $6, 0x7000($zero)~st $6, 0x7004($zero); gap\nld $2, 0x7004($zero)",
    ),
    ("conditional-move", "addu $2, $4, $5~movn $2, $4, $zero\naddu $2, $2, $2"),
    ("branch-operand", "ori $6, $zero, 1~bne $6, $zero, 1f\nnop\nori $2, $zero, 2\n1:"),
    (
        "load-branch",
        "st $4, 0x7000($zero); gap\nld $6, 0x7000($zero)~beq $6, $4, 1f\nnop\nori $2, $zero, 2\n1:",
    ),
    ("flags", "cmp $sw, $4, $6; gap\ncmp $sw, $4, $4~jeq $sw, 1f\nnop\nori $2, $zero, 2\n1:"),
    ("jump-register", "ori $6, $zero, %lo(1f)~jr $6\nnop\nori $2, $zero, 2\n1:"),
    ("delay-slot", "beq $4, $4, 1f\naddiu $2, $2, 1~addiu $2, $2, 16\n1:"),
    ("delay-slot", "bne $4, $4, 1f\naddiu $2, $2, 1; gap~addiu $2, $2, 16\n1:"),
    ("no-delay-slot", "jmp 1f~ori $2, $zero, 2\n1:"),
    ("no-delay-slot", "bal 1f~ori $2, $zero, 2\n1:"),
    ("flushed-store", "st $4, 0x7000($zero)\njmp 1f~st $5, 0x7000($zero)\n1: ld $2, 0x7000($zero)"),
    ("link", "ori $6, $zero, %lo(1f); gap\njsub 1f\nsubu $2, $6, $lr~1:"),
    ("loop", "ori $6, $zero, 3; gap\n1: addiu $6, $6, -1~bne $6, $zero, 1b\naddu $2, $2, $4"),
    ("multiply-use", "mul $6, $4, $5~addu $2, $6, $4"),
    ("multiply-overwrite", "mul $2, $4, $5~ori $2, $zero, 1"),
    ("hi-lo", "multu $4, $5~mfhi $2"),
    ("hi-lo", "divu $4, $5~mfhi $2"),
    ("hi-lo", "multu $4, $5~mtlo $4\nmflo $2"),
];

/// Each program's name, and the bodies of its checks.
pub fn all(random: &mut Rng) -> Vec<(String, Vec<String>)> {
    let mut programs = vec![("console".to_owned(), Vec::new())];
    let mut add = |name: String, body: String| match programs.iter_mut().find(|it| it.0 == name) {
        Some((_, bodies)) => bodies.push(body),
        None => programs.push((name, vec![body])),
    };
    for (mnemonics, template) in INSTRUCTIONS {
        for mnemonic in mnemonics.split(' ') {
            let drawn = [(random.u32(..), random.u32(1..32)), (random.u32(..), random.u32(1..))];
            let operands = EDGES.into_iter().chain(drawn);
            let operands = operands.filter(|pair| pair.1 != 0 || !mnemonic.starts_with("div"));
            for body in operands.map(|pair| fill(&template.replace("OP", mnemonic), pair)).unique()
            {
                add(format!("instruction/{mnemonic}"), body);
            }
        }
    }
    for ((name, template), distance) in HAZARDS.iter().cartesian_product(0..3) {
        let body = template.replace('~', &format!("\n{}", "nop\n".repeat(distance)));
        let body = format!("ori $2, $zero, 0; ori $6, $zero, 0; gap\n{body}");
        add(format!("hazard/{name}"), fill(&body, (random.u32(1..), random.u32(1..))));
    }
    programs
}

fn fill(template: &str, (first, second): (u32, u32)) -> String {
    let operands = [(4, first), (5, second)].into_iter();
    let used = operands.filter(|(register, _)| template.contains(&format!("${register}")));
    let body = template
        .replace("S16", &(second as i16).to_string())
        .replace("U16", &format!("{:#x}", second as u16))
        .replace("COUNT", &(second % 32).to_string());
    used.map(|(register, value)| set(register, value)).chain([body]).join("\n")
}
