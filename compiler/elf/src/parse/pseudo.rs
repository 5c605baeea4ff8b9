//! The pseudo-instructions of MIPS courses, on both CPUs.
//!
//! One that branches ends in its only jump, so its delay slot is the next statement, as with a real
//! branch. A number that fits no field is loaded into the destination if that is free, and else into
//! `$at`, which the program must then leave to the assembler.

use super::Line;
use super::cursor::{Cursor, Parsed};
use crate::{Expr, Operator, mistakes};
use cpu0_isa::{Cpu, Form, Instruction, Op, Opcodes, Reg, status};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    Equal,
    Unequal,
    Less,
    Greater,
    AtMost,
    AtLeast,
}

/// The middle of a mnemonic such as `blt` or `sge`, and the jump that tests for it after `cmp`.
const RELATIONS: [(&str, Relation, Op); 6] = [
    ("eq", Relation::Equal, Op::Jeq),
    ("ne", Relation::Unequal, Op::Jne),
    ("lt", Relation::Less, Op::Jlt),
    ("gt", Relation::Greater, Op::Jgt),
    ("le", Relation::AtMost, Op::Jle),
    ("ge", Relation::AtLeast, Op::Jge),
];

/// Each operation on two registers that has a twin for a register and a number.
const TWINS: [(Op, Op); 12] = [
    (Op::Addu, Op::Addiu),
    (Op::Add, Op::Addiu),
    (Op::And, Op::Andi),
    (Op::Or, Op::Ori),
    (Op::Xor, Op::Xori),
    (Op::Slt, Op::Slti),
    (Op::Sltu, Op::Sltiu),
    (Op::Shlv, Op::Shl),
    (Op::Shrv, Op::Shr),
    (Op::Srav, Op::Sra),
    (Op::Rolv, Op::Rol),
    (Op::Rorv, Op::Ror),
];

/// For suggestions.
pub(super) const NAMES: &str = "abs addi beqz bge bgeu bgez bgt bgtu bgtz ble bleu blez blt bltu \
    bltz bnez lw rem remu seq sge sgeu sgt sgtu sle sleu sne subi subiu sw";

#[derive(Clone, Copy)]
pub(super) enum Pseudo {
    /// An operation on three registers, whose last operand may be a number here.
    Arithmetic(Op),
    /// The division, and the move that fetches its result.
    Divide(Op, Op),
    Absolute,
    /// `lw` or `sw`, which reach a label wherever it lies.
    Access(Op),
    Compare(Op),
    Branch(Test),
    BranchOnZero(Test),
    Set(Test),
}

#[derive(Clone, Copy)]
pub(super) struct Test {
    relation: Relation,
    /// `cmp` or `cmpu`.
    compare: Op,
    jump: Op,
}

#[derive(Clone, Copy)]
enum Source {
    Register(Reg),
    Number(i32),
}

impl Test {
    /// Reads `lt`, `geu` and their like.
    fn named(name: &str) -> Option<Test> {
        let (name, compare) = name.strip_suffix('u').map_or((name, Op::Cmp), |it| (it, Op::Cmpu));
        let &(_, relation, jump) = RELATIONS.iter().find(|row| row.0 == name)?;
        let test = Test { relation, compare, jump };
        (test.is_ordered() || compare == Op::Cmp).then_some(test)
    }

    fn is_ordered(self) -> bool {
        !matches!(self.relation, Relation::Equal | Relation::Unequal)
    }
}

impl Pseudo {
    /// What a statement stands for, unless it is a real instruction with that one's own operands.
    pub fn of(mnemonic: &str, operands: Cursor<'_>) -> Option<Pseudo> {
        let Some(op) = Op::from_name(mnemonic) else { return Pseudo::named(mnemonic) };
        let is_register = |text: &[u8]| text.trim_ascii().starts_with(b"$");
        let shape = Vec::from_iter(operands.rest().split(|&byte| byte == b',').map(is_register));
        match (op.form(), &shape[..]) {
            _ if matches!(op, Op::Movz | Op::Movn) => None,
            (Form::Three, [true, false, ..] | [true, true, false, ..]) => {
                Some(Pseudo::Arithmetic(op))
            }
            (Form::Signed | Form::Unsigned | Form::Shift, [true, false])
            | (Form::Shift, [true, true, true]) => {
                TWINS.iter().find(|twins| twins.1 == op).map(|twins| Pseudo::Arithmetic(twins.0))
            }
            (Form::Two, [_, _, _, ..]) if matches!(op, Op::Div | Op::Divu) => {
                Some(Pseudo::Divide(op, Op::Mflo))
            }
            (Form::Compare, [true, .., false]) => Some(Pseudo::Compare(op)),
            (Form::Branch, [true, false, _, ..]) => Pseudo::named(mnemonic),
            _ => None,
        }
    }

    /// What does the work of an instruction that only cpu032II has.
    pub fn for_first_cpu(mnemonic: &str) -> Option<Pseudo> {
        match mnemonic {
            "beq" | "bne" | "slt" | "sltu" => Pseudo::named(mnemonic),
            "slti" | "sltiu" => Pseudo::named(&mnemonic.replace('i', "")),
            _ => None,
        }
    }

    fn named(mnemonic: &str) -> Option<Pseudo> {
        Some(match (mnemonic, mnemonic.split_at_checked(1)?) {
            ("addi", _) => Pseudo::Arithmetic(Op::Addu),
            ("subi" | "subiu", _) => Pseudo::Arithmetic(Op::Subu),
            ("rem", _) => Pseudo::Divide(Op::Div, Op::Mfhi),
            ("remu", _) => Pseudo::Divide(Op::Divu, Op::Mfhi),
            ("abs", _) => Pseudo::Absolute,
            ("lw", _) => Pseudo::Access(Op::Ld),
            ("sw", _) => Pseudo::Access(Op::St),
            (_, ("s", test)) => Pseudo::Set(Test::named(test)?),
            (_, ("b", test)) => match test.strip_suffix('z') {
                Some(test) => Pseudo::BranchOnZero(Test::named(test)?),
                None => Pseudo::Branch(Test::named(test)?),
            },
            _ => return None,
        })
    }

    /// Its operands, for a message.
    pub fn syntax(self) -> &'static str {
        match self {
            Pseudo::Absolute => "register, register",
            Pseudo::Access(_) => "register, offset(register)",
            Pseudo::Compare(_) => "register, register or number",
            Pseudo::Branch(_) => "register, register or number, label",
            Pseudo::BranchOnZero(_) => "register, label",
            _ => "register, register, register or number",
        }
    }
}

impl Line<'_, '_> {
    pub(super) fn pseudo(&mut self, pseudo: Pseudo) -> Parsed {
        let first = self.register_and_comma()?;
        match pseudo {
            Pseudo::Arithmetic(op) => {
                let (left, right) = self.sources(first)?;
                self.arithmetic(op, first, left, right)
            }
            Pseudo::Divide(divide, fetch) => {
                let (ra, right) = self.sources(first)?;
                ensure!(!matches!(right, Source::Number(0)), "this divides by zero");
                let rb = self.in_register(right, first, ra)?;
                self.emit(Instruction { ra, rb, ..Instruction::new(divide) }, None)?;
                self.emit(Instruction { ra: first, ..Instruction::new(fetch) }, None)
            }
            Pseudo::Absolute => {
                let (value, sign) = (self.register()?, self.borrow_at()?);
                self.with_number(Op::Sra, sign, value, 31)?;
                self.with_registers(Op::Xor, first, value, sign)?;
                self.with_registers(Op::Subu, first, first, sign)
            }
            Pseudo::Access(op) => self.access(op, first),
            Pseudo::Compare(op) => {
                let left = if first == Reg::SW { self.register_and_comma()? } else { first };
                let right = self.source()?;
                let right = self.in_register(right, Reg::ZERO, left)?;
                self.with_registers(op, Reg::SW, left, right)
            }
            Pseudo::Branch(test) => {
                let right = self.source()?;
                self.cursor.expect(",")?;
                self.branch_if(test, first, right)
            }
            Pseudo::BranchOnZero(test) => self.branch_if(test, first, Source::Number(0)),
            Pseudo::Set(test) => {
                let (left, right) = self.sources(first)?;
                let right = self.in_register(right, first, left)?;
                self.set_if(test, first, left, right)
            }
        }
    }

    pub(super) fn register_and_comma(&mut self) -> Parsed<Reg> {
        let register = self.register()?;
        self.cursor.expect(",")?;
        Ok(register)
    }

    /// `left, right`, or only a number, in which case the destination is the left operand too.
    fn sources(&mut self, destination: Reg) -> Parsed<(Reg, Source)> {
        let is_short = self.cursor.peek() != Some(b'$') && !self.cursor.rest().contains(&b',');
        let left = if is_short { destination } else { self.register_and_comma()? };
        Ok((left, self.source()?))
    }

    fn source(&mut self) -> Parsed<Source> {
        let start = self.cursor;
        let bare_register = start.clone().word().filter(|word| mistakes::lacks_dollar(word));
        let lacks_dollar = bare_register.is_some_and(|word| {
            let symbol = self.builder.names.intern(word);
            !self.is_defined(symbol)
        });
        if start.peek() == Some(b'$') || lacks_dollar {
            return self.register().map(Source::Register);
        }
        match self.number()? {
            value @ -0x8000_0000..=0xffff_ffff => Ok(Source::Number(value as i32)),
            value => Err(start.fault(format!("{value} does not fit in 32 bits"))),
        }
    }

    fn arithmetic(&mut self, op: Op, destination: Reg, left: Reg, right: Source) -> Parsed {
        if let Source::Number(number) = right {
            let (op, number) = match op {
                Op::Sub | Op::Subu => (Op::Addu, number.wrapping_neg()),
                _ => (op, number),
            };
            // A shift count that is out of range is a mistake, which the builder reports.
            let fits = |twin: Op| match twin {
                Op::Sltiu => (0..0x8000).contains(&number),
                _ => twin.form() == Form::Shift || twin.form().immediate_range().contains(&number),
            };
            if let Some(&(_, twin)) = TWINS.iter().find(|twins| twins.0 == op && fits(twins.1)) {
                return self.with_number(twin, destination, left, number);
            }
        }
        let right = self.in_register(right, destination, left)?;
        self.with_registers(op, destination, left, right)
    }

    fn access(&mut self, op: Op, ra: Reg) -> Parsed {
        let (offset, base) = self.address()?;
        let Some((None, label @ Expr::Symbol(..))) = offset else {
            return self.emit(Instruction { ra, rb: base, ..Instruction::new(op) }, offset);
        };
        let rb = self.scratch(if op == Op::Ld { ra } else { Reg::ZERO }, base)?;
        let high = Some((Some(Operator::HighAdjusted), label.clone()));
        self.emit(Instruction { ra: rb, ..Instruction::new(Op::Lui) }, high)?;
        if base != Reg::ZERO {
            self.with_registers(Op::Addu, rb, rb, base)?;
        }
        self.emit(
            Instruction { ra, rb, ..Instruction::new(op) },
            Some((Some(Operator::Low), label)),
        )
    }

    /// Reads the label, and branches to it.
    fn branch_if(&mut self, test: Test, left: Reg, right: Source) -> Parsed {
        let target = Some((None, self.expression()?));
        // A faulty statement must not leave a delay slot for the next one to be blamed for.
        self.end()?;
        let right = self.in_register(right, Reg::ZERO, left)?;
        if !test.is_ordered() && self.parser.options.cpu == Cpu::Cpu032II {
            let op = if test.relation == Relation::Equal { Op::Beq } else { Op::Bne };
            return self.emit(Instruction { ra: left, rb: right, ..Instruction::new(op) }, target);
        }
        self.compare(test, left, right)?;
        self.emit(Instruction::new(test.jump), target)
    }

    fn compare(&mut self, test: Test, left: Reg, right: Reg) -> Parsed {
        let may_overflow = test.is_ordered() && right != Reg::ZERO;
        ensure!(
            !may_overflow || self.parser.options.opcodes != Opcodes::Legacy,
            "the legacy opcode table has no `cmp` that orders all numbers rightly"
        );
        self.with_registers(test.compare, Reg::SW, left, right)
    }

    /// Every relation is `==` or `<`, perhaps with the operands swapped or the answer inverted.
    fn set_if(&mut self, test: Test, answer: Reg, left: Reg, right: Reg) -> Parsed {
        use Relation::{AtLeast, AtMost, Greater, Unequal};
        let is_swapped = matches!(test.relation, Greater | AtMost);
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        if !test.is_ordered() {
            // Only 0 has 32 leading zeros.
            self.with_registers(Op::Xor, answer, left, right)?;
            self.with_registers(Op::Clz, answer, answer, Reg::ZERO)?;
            self.with_number(Op::Shr, answer, answer, 5)?;
        } else if self.parser.options.cpu == Cpu::Cpu032II {
            let op = if test.compare == Op::Cmp { Op::Slt } else { Op::Sltu };
            self.with_registers(op, answer, left, right)?;
        } else {
            self.compare(test, left, right)?;
            self.with_number(Op::Andi, answer, Reg::SW, status::NEGATIVE as i32)?;
        }
        match test.relation {
            Unequal | AtMost | AtLeast => self.with_number(Op::Xori, answer, answer, 1),
            _ => Ok(()),
        }
    }

    fn in_register(&mut self, source: Source, destination: Reg, other: Reg) -> Parsed<Reg> {
        let number = match source {
            Source::Register(register) => return Ok(register),
            Source::Number(0) => return Ok(Reg::ZERO),
            Source::Number(number) => number,
        };
        let register = self.scratch(destination, other)?;
        self.load(register, Expr::Number(number.into()), Op::Ori)?;
        Ok(register)
    }

    /// `destination` unless that holds the `other` operand, or else `$at`.
    pub(super) fn scratch(&mut self, destination: Reg, other: Reg) -> Parsed<Reg> {
        let is_free = ![other, Reg::ZERO, Reg::SP, Reg::SW].contains(&destination);
        if is_free { Ok(destination) } else { self.borrow_at() }
    }

    fn borrow_at(&mut self) -> Parsed<Reg> {
        ensure!(
            self.parser.is_whole_file && !self.parser.modes.no_at,
            "this needs `$at` for a value of its own, and may not take it after `.set noat` or in \
             an `asm` statement; use a register in place of a number, or real instructions"
        );
        self.parser.at_borrowed = self.parser.at_borrowed.take().or(self.builder.origin.clone());
        Ok(Reg::AT)
    }

    fn with_registers(&mut self, op: Op, ra: Reg, rb: Reg, rc: Reg) -> Parsed {
        self.emit(Instruction { op, ra, rb, rc, immediate: 0 }, None)
    }

    fn with_number(&mut self, op: Op, ra: Reg, rb: Reg, immediate: i32) -> Parsed {
        self.emit(Instruction { op, ra, rb, rc: Reg::ZERO, immediate }, None)
    }
}
