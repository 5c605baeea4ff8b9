//! The machine IR as text.

use std::fmt::{self, Display, Formatter, from_fn};

use cpu0_ir::{Block, Id, Location, Symbols};
use cpu0_isa::{Form, Op};

use super::function::{Function, Slotted};
use super::instruction::{Area, Immediate, Instruction, Opcode, Target};
use super::register::Register;

/// A label, or an indented instruction, of the machine IR.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub location: Location,
}

impl Function {
    /// One line for each label and each instruction.
    pub fn lines(&self, symbols: &Symbols) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut add = |text: String, location| lines.push(Line { text, location });
        for &block in &self.order {
            let data = &self.blocks[block];
            let (label, parameters) = (label(block), parenthesised(&data.parameters));
            add(format!("{label}{parameters}:  ; runs {:.2}", data.frequency), Location::default());
            for instruction in &data.instructions {
                add(format!("  {}", self.display(instruction, symbols)), instruction.location);
            }
            let targets: Vec<_> = data.successors.iter().map(|&block| self::label(block)).collect();
            let arrow = if targets.is_empty() { "" } else { " -> " };
            let terminator = self.display(&data.terminator, symbols);
            let (targets, arguments) = (list(&targets), parenthesised(&data.arguments));
            add(format!("  {terminator}{arrow}{targets}{arguments}"), data.terminator.location);
            if let Slotted::Own(slot) = &data.slot {
                add(
                    format!("   {}  ; in the delay slot", self.display(slot, symbols)),
                    slot.location,
                );
            }
        }
        lines
    }

    /// One instruction, without its successors.
    pub fn display(&self, instruction: &Instruction, symbols: &Symbols) -> impl Display {
        from_fn(move |f| {
            if instruction.result != Register::ZERO {
                write!(f, "{} = ", instruction.result)?;
            }
            let immediate = immediate(instruction.immediate, symbols);
            match (instruction.opcode, instruction.immediate) {
                (Opcode::Machine(op) | Opcode::Branch(op) | Opcode::Always(op), _) => {
                    write_machine(f, op, instruction, &immediate)
                }
                (Opcode::Constant(_), _) => write!(f, "constant {immediate}"),
                (Opcode::Entry(_), _) => f.write_str("entry"),
                (Opcode::Call(_), Immediate::Number(_)) => f.write_str("call $t9"),
                (Opcode::Call(_), _) => write!(f, "call {immediate}"),
                (Opcode::TailCall(_), Immediate::Number(_)) => f.write_str("tail call $t9"),
                (Opcode::TailCall(_), _) => write!(f, "tail call {immediate}"),
                (Opcode::Assembly(_), index) => {
                    write!(f, "asm {:?}", self.assemblies[index.addend() as usize])
                }
                (Opcode::Jump, _) => f.write_str("jump"),
                (Opcode::Table(_), _) => write!(f, "jr {}", instruction.operands[0]),
                (Opcode::Return(_), _) => f.write_str("return"),
                (Opcode::Unreachable, _) => f.write_str("unreachable"),
            }?;
            if instruction.in_slot {
                f.write_str("  ; in the delay slot")?;
            }
            let site = instruction.site();
            let Some(bindings) = site.and_then(|site| self.bindings.get(site.bindings as usize))
            else {
                return Ok(());
            };
            for (word, pairs) in [("reads", &bindings.inputs), ("defines", &bindings.outputs)] {
                let pairs: Vec<_> = pairs.iter().map(|(v, p)| format!("{v} in {p}")).collect();
                if !pairs.is_empty() {
                    write!(f, " {word}({})", list(&pairs))?;
                }
            }
            Ok(())
        })
    }
}

fn write_machine(
    f: &mut Formatter<'_>,
    op: Op,
    instruction: &Instruction,
    immediate: &dyn Display,
) -> fmt::Result {
    let [first, second, third] = instruction.operands;
    write!(f, "{} ", op.name())?;
    match op.form() {
        Form::Memory if instruction.is_store() => write!(f, "{second}, {immediate}({first})"),
        Form::Memory => write!(f, "{immediate}({first})"),
        Form::Signed | Form::Unsigned | Form::Shift => write!(f, "{first}, {immediate}"),
        Form::Upper => write!(f, "{immediate}"),
        Form::Three if instruction.is_conditional_move() => {
            write!(f, "{first}, {second}, else {third}")
        }
        Form::Two if !instruction.uses_multiplier() => write!(f, "{first}"),
        Form::One | Form::FlagJump => write!(f, "{first}"),
        _ => write!(f, "{first}, {second}"),
    }
}

fn immediate(immediate: Immediate, symbols: &Symbols) -> impl Display {
    from_fn(move |f| {
        let base = match immediate {
            Immediate::Number(number) => return write!(f, "{number}"),
            Immediate::Address(Target::Symbol(symbol), ..) => format!("@{}", symbols[symbol].name),
            Immediate::Address(Target::Table(table), ..) => format!("table{table}"),
            Immediate::Frame(Area::Incoming, _) => "arguments".to_string(),
            Immediate::Frame(Area::Local(slot), _) => format!("local{}", slot.index()),
            Immediate::Frame(Area::Spill(slot), _) => format!("spill{slot}"),
            Immediate::Frame(Area::Dynamic, _) => "dynamic".to_string(),
        };
        let addend = match immediate.addend() {
            0 => String::new(),
            addend => format!("{addend:+}"),
        };
        match immediate {
            Immediate::Address(_, _, Some(part)) => {
                write!(f, "%{}({base}{addend})", part.spelling())
            }
            _ => write!(f, "{base}{addend}"),
        }
    })
}

fn label(block: Block) -> String {
    format!("b{}", block.index())
}

fn list(items: &[impl Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

fn parenthesised(registers: &[Register]) -> String {
    if registers.is_empty() { String::new() } else { format!("({})", list(registers)) }
}
