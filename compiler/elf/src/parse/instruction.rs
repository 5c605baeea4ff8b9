//! Instructions, by the operand lists of the instruction table, and pseudo-instructions.

use super::Line;
use super::cursor::{Fault, Parsed};
use crate::{Expr, GP_DISPLACEMENT, Item, Operator};
use cpu0_isa::{CoReg, Instruction, Op, Operand, Reg};

pub(super) const PSEUDO_INSTRUCTIONS: [&str; 8] =
    ["move", "li", "la", "neg", "not", "b", "beqz", "bnez"];

type Immediate = (Option<Operator>, Expr);

impl Line<'_, '_> {
    /// The rest of an instruction. The mnemonic is in lower case.
    pub(super) fn instruction(&mut self, mnemonic: &str) -> Parsed {
        use Operand::{Ra, Rb, Rc, Target};
        let (op, operands): (Op, &[Operand]) = match mnemonic {
            "li" | "la" => return self.load_constant(mnemonic == "li"),
            "ret" if self.cursor.at_end() => {
                return self.emit(Instruction { ra: Reg::LR, ..Instruction::new(Op::Jr) }, None);
            }
            "move" => (Op::Addu, &[Ra, Rb]),
            "neg" => (Op::Subu, &[Ra, Rc]),
            "not" => (Op::Nor, &[Ra, Rb]),
            "b" => (Op::Jmp, &[Target]),
            "beqz" => (Op::Beq, &[Ra, Target]),
            "bnez" => (Op::Bne, &[Ra, Target]),
            _ => {
                let op = Op::from_name(mnemonic).ok_or_else(|| unknown_instruction(mnemonic))?;
                (op, op.form().operands())
            }
        };
        self.operands(op, operands).map_err(|mut fault| {
            if fault.message.starts_with("expected") {
                fault.message += &format!("; the form is `{}`", syntax(mnemonic, operands));
            }
            fault
        })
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
                Operand::Ra => instruction.ra = self.cursor.register()?,
                Operand::Rb => instruction.rb = self.cursor.register()?,
                Operand::Rc => instruction.rc = self.cursor.register()?,
                Operand::StatusWord => _ = self.cursor.register()?,
                Operand::CoRa => instruction.ra = self.coprocessor_register()?,
                Operand::CoRb => instruction.rb = self.coprocessor_register()?,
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

    /// `offset(base)`, where either part may be left out.
    fn address(&mut self) -> Parsed<(Option<Immediate>, Reg)> {
        let mut ahead = self.cursor;
        let starts_with_base = ahead.eat("(") && ahead.try_register().is_some();
        let offset = if starts_with_base { None } else { Some(self.immediate()?) };
        if !self.cursor.eat("(") {
            return Ok((offset, Reg::ZERO));
        }
        let base = self.cursor.register()?;
        self.cursor.expect(")")?;
        Ok((offset, base))
    }

    fn emit(&mut self, instruction: Instruction, immediate: Option<Immediate>) -> Parsed {
        self.push(match immediate {
            None => Item::Instruction(instruction),
            Some((None, Expr::Number(value))) if i32::try_from(value).is_ok() => {
                Item::Instruction(Instruction { immediate: value as i32, ..instruction })
            }
            Some((operator, value)) => Item::Symbolic(instruction, operator, value),
        })
    }

    /// `li` and `la`, which differ in how they load a small positive number.
    fn load_constant(&mut self, prefers_ori: bool) -> Parsed {
        let ra = self.cursor.register()?;
        self.cursor.expect(",")?;
        let value = self.expression()?;
        let (op, word) = match value {
            Expr::Number(word @ 0..=0xffff) if prefers_ori => (Op::Ori, word),
            Expr::Number(word @ -0x8000..=0x7fff) => (Op::Addiu, word),
            Expr::Number(word @ 0xffff_8000..=0xffff_ffff) => (Op::Addiu, word),
            _ => return self.load_halves(ra, value),
        };
        self.emit(Instruction { ra, immediate: word as i32, ..Instruction::new(op) }, None)
    }

    fn load_halves(&mut self, ra: Reg, value: Expr) -> Parsed {
        let warning = "this expands to several instructions";
        if self.builder.is_at_delay_slot() {
            self.warn(&format!("{warning}, and only the first is in the delay slot"));
        } else if self.parser.modes.no_macro {
            self.warn(&format!("{warning}, in spite of `.set nomacro`"));
        }
        let high = Instruction { ra, ..Instruction::new(Op::Lui) };
        let low = Instruction { ra, rb: ra, ..Instruction::new(Op::Ori) };
        self.push(Item::Symbolic(high, Some(Operator::High), value.clone()))?;
        self.push(Item::Symbolic(low, Some(Operator::Low), value))
    }

    /// `.cpload`: finds the GOT from the function's own address.
    pub(super) fn load_got_pointer(&mut self) -> Parsed {
        let rc = self.cursor.register()?;
        let displacement = self.builder.names.intern(GP_DISPLACEMENT);
        self.load_halves(Reg::GP, displacement.into())?;
        self.emit(Instruction { ra: Reg::GP, rb: Reg::GP, rc, ..Instruction::new(Op::Add) }, None)
    }

    /// `.cprestore`: saves the GOT pointer in the frame.
    pub(super) fn save_got_pointer(&mut self) -> Parsed {
        let offset = self.expression()?;
        let store = Instruction { ra: Reg::GP, rb: Reg::SP, ..Instruction::new(Op::St) };
        self.emit(store, Some((None, offset)))
    }
}

fn syntax(mnemonic: &str, operands: &[Operand]) -> String {
    let names = operands.iter().map(|operand| match operand {
        Operand::Ra | Operand::Rb | Operand::Rc => "register",
        Operand::StatusWord => "$sw",
        Operand::CoRa | Operand::CoRb => "$c0",
        Operand::Immediate => "number",
        Operand::Address => "offset(register)",
        Operand::Target => "label",
    });
    format!("{mnemonic} {}", names.collect::<Vec<_>>().join(", ")).trim_end().to_owned()
}

fn unknown_instruction(mnemonic: &str) -> Fault {
    // What those who know MIPS are likely to write.
    let translation = match mnemonic {
        "lw" => Some("ld"),
        "sw" => Some("st"),
        "j" => Some("jmp"),
        "jal" | "call" => Some("jsub"),
        "addi" => Some("addiu"),
        "sll" => Some("shl"),
        "srl" => Some("shr"),
        "sllv" => Some("shlv"),
        "srlv" => Some("shrv"),
        "mov" => Some("move"),
        _ => None,
    };
    let known = Op::ALL.iter().map(|op| op.name()).chain(PSEUDO_INSTRUCTIONS).chain(["ret"]);
    match translation.or_else(|| cpu0_text::closest(mnemonic, known)) {
        Some(name) => format!("unknown instruction `{mnemonic}`; did you mean `{name}`?").into(),
        None => format!("unknown instruction `{mnemonic}`").into(),
    }
}
