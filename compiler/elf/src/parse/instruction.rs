//! Instructions, by the operand lists of the instruction table, and their other spellings.

use super::Line;
use super::cursor::{Cursor, Fault, Parsed};
use super::pseudo::{self, Pseudo};
use crate::{Expr, GP_DISPLACEMENT, Item, Operator, mistakes};
use cpu0_isa::{CoReg, Cpu, Instruction, Op, Operand, Reg};

/// Those that need no more than a real instruction's operands. The others are in [`pseudo`].
const SHORTHANDS: [&str; 7] = ["move", "li", "la", "neg", "negu", "not", "b"];

/// What MIPS calls the instructions that Cpu0 has too.
const MIPS_NAMES: [(&str, &str); 11] = [
    ("j", "jmp"),
    ("jal", "jsub"),
    ("sll", "shl"),
    ("srl", "shr"),
    ("sllv", "shlv"),
    ("srlv", "shrv"),
    ("rotl", "rol"),
    ("rotr", "ror"),
    ("rotlv", "rolv"),
    ("rotrv", "rorv"),
    ("mulu", "mul"),
];

pub(super) type Immediate = (Option<Operator>, Expr);

fn mnemonics() -> impl Iterator<Item = &'static str> + Clone {
    let real = Op::ALL.iter().map(|op| op.name()).chain(["ret"]);
    real.chain(SHORTHANDS).chain(MIPS_NAMES.map(|names| names.0)).chain(pseudo::NAMES.split(' '))
}

pub(super) fn is_mnemonic(word: &str) -> bool {
    mnemonics().any(|name| name.eq_ignore_ascii_case(word))
}

/// The most bytes that the statement can become, if its mnemonic and the operands' shape tell.
pub(super) fn size_bound(mnemonic: &str, operands: Cursor<'_>) -> Option<u32> {
    match mnemonic {
        "la" if operands.rest().contains(&b'(') => Some(12),
        "li" | "la" | "beqz" | "bnez" => Some(8),
        _ if Pseudo::of(mnemonic, operands).is_some() => None,
        _ => (SHORTHANDS.contains(&mnemonic) || Op::from_name(mnemonic).is_some()).then_some(4),
    }
}

impl Line<'_, '_> {
    /// The rest of an instruction. The mnemonic is in lower case.
    pub(super) fn instruction(&mut self, mnemonic: &str) -> Parsed {
        self.expanding(|line| line.any_instruction(mnemonic))?;
        let is_at_slot = self.builder.is_at_delay_slot();
        self.parser.slots.follows_plain_jump = matches!(mnemonic, "j" | "b") && !is_at_slot;
        if self.parser.modes.reorder && is_at_slot {
            self.emit(Instruction::NOP, None)?;
        }
        Ok(())
    }

    fn any_instruction(&mut self, written: &str) -> Parsed {
        use Operand::{Ra, Rb, Rc, Target};
        let mnemonic = MIPS_NAMES.iter().find(|it| it.0 == written).map_or(written, |it| it.1);
        let with_form = |mut fault: Fault, operands: &str| {
            if fault.message.starts_with("expected") {
                let form = format!("{written} {operands}");
                fault.message += &format!("; the form is `{}`", form.trim_end());
            }
            fault
        };
        // A back end, whose code is not under `.set reorder`, must not get away with these.
        let may_replace = self.parser.modes.reorder && self.parser.options.cpu == Cpu::Cpu032I;
        let replacement = Pseudo::for_first_cpu(mnemonic).filter(|_| may_replace);
        if let Some(pseudo) = replacement.or_else(|| Pseudo::of(mnemonic, self.cursor)) {
            let result = self.pseudo(pseudo).and_then(|()| self.end());
            return result.map_err(|fault| with_form(fault, pseudo.syntax()));
        }
        if written == "jal" {
            self.refuse_call_of_own_label()?;
        }
        let starts_with_register = self.cursor.clone().try_register().is_some();
        let (op, operands): (Op, &[Operand]) = match written {
            "li" => return self.load_constant(Op::Ori),
            "la" => return self.load_constant(Op::Addiu),
            "ret" if self.cursor.at_end() => {
                return self.emit(Instruction { ra: Reg::LR, ..Instruction::new(Op::Jr) }, None);
            }
            "j" if starts_with_register => (Op::Jr, &[Ra]),
            "jal" if starts_with_register => (Op::Jalr, &[Rb]),
            "move" => (Op::Addu, &[Ra, Rb]),
            "neg" | "negu" => (Op::Subu, &[Ra, Rc]),
            "not" => (Op::Nor, &[Ra, Rb]),
            "b" => (Op::Jmp, &[Target]),
            "syscall" => return Err(mistakes::syscall(self.parser.service.take()).into()),
            _ => {
                let rest = self.cursor.rest().trim_ascii();
                let unknown = || mistakes::unknown_instruction(mnemonic, rest, mnemonics());
                let op = Op::from_name(mnemonic).ok_or_else(unknown)?;
                (op, op.form().operands())
            }
        };
        self.operands(op, operands).map_err(|fault| {
            let mut fault = with_form(fault, &syntax(operands));
            if written == "move" && fault.message.starts_with("expected a register") {
                fault.message += ", and `li` loads a number";
            }
            fault
        })
    }

    /// MIPS programs often have a label such as `exit` just where a routine replaces `syscall`.
    fn refuse_call_of_own_label(&self) -> Parsed {
        let callee = self.cursor.clone().word();
        let Some(name) = self.parser.routine_label.filter(|&name| Some(name) == callee) else {
            return Ok(());
        };
        Err(self.cursor.fault(format!(
            "this calls the label `{name}` above, again and again, and not the library's routine; \
             give the label another name"
        )))
    }

    /// Warns if `work` makes several instructions where one is expected.
    fn expanding(&mut self, work: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let (start, is_in_slot) = (self.builder.here().1, self.builder.is_at_delay_slot());
        let known = self.parser.slots.warnings.len();
        work(self)?;
        let (warning, is_several) =
            ("this expands to several instructions", self.builder.here().1 > start + 4);
        if is_several && is_in_slot {
            self.parser.slots.warnings.truncate(known);
            self.warn(&format!(
                "{warning}, and only the first is in the delay slot; is a `nop` missing before it?"
            ));
        } else if is_several && self.parser.modes.no_macro {
            self.warn(&format!("{warning}, in spite of `.set nomacro`"));
        }
        Ok(())
    }

    /// An operand. A program that names `$at` cannot lend it to pseudo-instructions.
    pub(super) fn register(&mut self) -> Parsed<Reg> {
        let register = self.cursor.register()?;
        if register == Reg::AT && !self.parser.modes.no_at && self.parser.at_named.is_none() {
            self.parser.at_named = self.builder.origin.clone();
        }
        Ok(register)
    }

    fn operands(&mut self, op: Op, mut operands: &[Operand]) -> Parsed {
        // `$sw` says nothing, so it may be left out.
        if operands.first() == Some(&Operand::StatusWord)
            && self.cursor.clone().try_register() != Some(Reg::SW)
        {
            operands = &operands[1..];
        }
        let mut instruction = Instruction::new(op);
        let mut immediate = None;
        for (position, operand) in operands.iter().enumerate() {
            if position > 0 {
                self.cursor.expect(",")?;
            }
            match operand {
                Operand::Ra => instruction.ra = self.register()?,
                Operand::Rb => instruction.rb = self.register()?,
                Operand::Rc => instruction.rc = self.register()?,
                Operand::StatusWord => _ = self.register()?,
                Operand::CoRa => instruction.ra = self.coprocessor_register()?,
                Operand::CoRb => instruction.rb = self.coprocessor_register()?,
                Operand::Immediate if op == Op::Addiu => immediate = Some(self.addend()?),
                Operand::Immediate | Operand::Target => immediate = Some(self.immediate()?),
                Operand::Address => (immediate, instruction.rb) = self.address()?,
            }
        }
        self.end()?;
        self.emit(instruction, immediate)
    }

    fn coprocessor_register(&mut self) -> Parsed<Reg> {
        let start = self.cursor;
        let name = self.cursor.word().filter(|word| word.starts_with('$'));
        let register = name.and_then(CoReg::from_name);
        register.map(CoReg::field).ok_or_else(|| start.expected("`$pc` or `$epc`"))
    }

    /// `expression` or `%operator(expression)`.
    fn immediate(&mut self) -> Parsed<Immediate> {
        let start = self.cursor;
        if !self.cursor.eat("%") {
            return Ok((None, self.expression()?));
        }
        let name = self.cursor.word().unwrap_or_default().to_ascii_lowercase();
        let Some(&(operator, ..)) = Operator::TABLE.iter().find(|entry| entry.1 == name) else {
            let prefixes = ["tls", "tp_", "dtp_", "gottp"];
            return Err(start.fault(if prefixes.iter().any(|prefix| name.starts_with(prefix)) {
                format!("`%{name}` is for thread-local storage, which is not supported")
            } else {
                format!("unknown operator `%{name}`")
            }));
        };
        self.cursor.expect("(")?;
        let value = self.expression()?;
        self.cursor.expect(")")?;
        Ok((Some(operator), value))
    }

    /// The immediate of `addiu`, which may also be its 16 bits in hexadecimal: `0xfffc` adds -4. In
    /// decimal, 65532 is a number that does not fit.
    fn addend(&mut self) -> Parsed<Immediate> {
        let is_pattern = matches!(self.cursor.rest().trim_ascii(), [b'0', b'x' | b'X', ..]);
        Ok(match self.immediate()? {
            (None, Expr::Number(bits @ 0x8000..=0xffff)) if is_pattern => {
                (None, Expr::Number(bits - 0x1_0000))
            }
            other => other,
        })
    }

    /// `offset(base)`, where either part may be left out.
    pub(super) fn address(&mut self) -> Parsed<(Option<Immediate>, Reg)> {
        let mut ahead = self.cursor;
        let starts_with_base = ahead.eat("(") && ahead.try_register().is_some();
        let offset = if starts_with_base { None } else { Some(self.immediate()?) };
        if !self.cursor.eat("(") {
            return Ok((offset, Reg::ZERO));
        }
        let base = self.register()?;
        self.cursor.expect(")")?;
        Ok((offset, base))
    }

    pub(super) fn emit(
        &mut self,
        instruction: Instruction,
        immediate: Option<Immediate>,
    ) -> Parsed {
        self.watch_instruction(instruction);
        if instruction.transfers_control() && instruction.op != Op::Jsub {
            self.parser.routine_label = None;
        }
        self.push(match immediate {
            None => Item::Instruction(instruction),
            Some((None, Expr::Number(value))) if i32::try_from(value).is_ok() => {
                Item::Instruction(Instruction { immediate: value as i32, ..instruction })
            }
            Some((operator, value)) => Item::Symbolic(instruction, operator, value),
        })
    }

    /// `li` and `la`, which differ in the operation that loads a small positive number.
    fn load_constant(&mut self, small: Op) -> Parsed {
        let ra = self.register_and_comma()?;
        if self.cursor.clone().try_register().is_some() {
            let mut fault = self.cursor.expected("a number or a label");
            fault.message += "; `move` copies a register";
            return Err(fault);
        }
        let (offset, rb) = match small {
            Op::Addiu => self.address()?,
            _ => (Some((None, self.expression()?)), Reg::ZERO),
        };
        match (offset, rb) {
            (Some((None, value)), Reg::ZERO) => self.load(ra, value, small),
            // A symbol stays in the field where it would take `$at`, and the linker checks it.
            (Some((None, value)), _) if may_exceed_16_bits(&value, ra != rb) => {
                let offset = self.scratch(ra, rb)?;
                self.load(offset, value, small)?;
                self.emit(Instruction { ra, rb, rc: offset, ..Instruction::new(Op::Addu) }, None)
            }
            (offset, _) => self.emit(Instruction { ra, rb, ..Instruction::new(Op::Addiu) }, offset),
        }
    }

    pub(super) fn load(&mut self, ra: Reg, value: Expr, small: Op) -> Parsed {
        let (op, word) = match value {
            Expr::Number(word @ 0..=0xffff) if small == Op::Ori => (Op::Ori, word),
            Expr::Number(word @ -0x8000..=0x7fff) => (Op::Addiu, word),
            Expr::Number(word @ 0xffff_8000..=0xffff_ffff) => (Op::Addiu, word),
            _ => return self.load_halves(ra, value),
        };
        self.emit(Instruction { ra, immediate: word as i32, ..Instruction::new(op) }, None)?;
        self.parser.service = if ra == Reg::V0 { Some(word) } else { self.parser.service };
        Ok(())
    }

    fn load_halves(&mut self, ra: Reg, value: Expr) -> Parsed {
        let high = Instruction { ra, ..Instruction::new(Op::Lui) };
        let low = Instruction { ra, rb: ra, ..Instruction::new(Op::Ori) };
        self.emit(high, Some((Some(Operator::High), value.clone())))?;
        self.emit(low, Some((Some(Operator::Low), value)))
    }

    /// `.cpload`: finds the GOT from the function's own address.
    pub(super) fn load_got_pointer(&mut self) -> Parsed {
        let rc = self.register()?;
        let displacement = self.builder.names.intern(GP_DISPLACEMENT);
        self.expanding(|line| line.load_halves(Reg::GP, displacement.into()))?;
        self.emit(Instruction { ra: Reg::GP, rb: Reg::GP, rc, ..Instruction::new(Op::Add) }, None)
    }

    /// `.cprestore`: saves the GOT pointer in the frame.
    pub(super) fn save_got_pointer(&mut self) -> Parsed {
        let offset = self.expression()?;
        let store = Instruction { ra: Reg::GP, rb: Reg::SP, ..Instruction::new(Op::St) };
        self.emit(store, Some((None, offset)))
    }
}

/// A difference of labels is taken to be small. The builder objects if it is not.
fn may_exceed_16_bits(value: &Expr, suspects_symbols: bool) -> bool {
    match *value {
        Expr::Number(number) => i16::try_from(number).is_err(),
        Expr::Symbol(..) => suspects_symbols,
        Expr::Binary(..) => false,
    }
}

fn syntax(operands: &[Operand]) -> String {
    let names = operands.iter().map(|operand| match operand {
        Operand::Ra | Operand::Rb | Operand::Rc => "register",
        Operand::StatusWord => "$sw",
        Operand::CoRa | Operand::CoRb => "$c0",
        Operand::Immediate => "number",
        Operand::Address => "offset(register)",
        Operand::Target => "label",
    });
    names.collect::<Vec<_>>().join(", ")
}
