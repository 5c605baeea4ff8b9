//! The machine IR as text.

use std::fmt::{Display, from_fn};

use cpu0_ir::{Block, Id, Location, Symbols};
use cpu0_isa::{Form, Op};
use itertools::Itertools;

use super::function::Function;
use super::instruction::{Area, Immediate, Instruction, Opcode, Target};
use super::register::Register;

/// A label, or an indented instruction, of the machine IR.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub location: Location,
    /// The numbers of the virtual registers that the instruction reads or writes.
    pub mentions: Vec<u32>,
}

impl Function {
    /// One line for each label and each instruction.
    pub fn lines(&self, symbols: &Symbols) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut add = |text: String, instruction: Option<&Instruction>| {
            let location = instruction.map_or_else(Location::default, |it| it.location);
            let mentions = instruction.map_or_else(Vec::new, |it| self.mentions(it));
            lines.push(Line { text, location, mentions });
        };
        for (block, data) in self.reachable() {
            let (label, parameters) = (label(block), parenthesised(&data.parameters));
            add(format!("{label}{parameters}:  ; runs {:.2}", data.frequency), None);
            for instruction in &data.instructions {
                add(format!("  {}", self.display(instruction, symbols)), Some(instruction));
            }
            let targets = data.successors.iter().map(|&block| self::label(block)).join(", ");
            let arrow = if targets.is_empty() { "" } else { " -> " };
            let terminator = self.display(&data.terminator, symbols);
            let arguments = parenthesised(&data.arguments);
            add(format!("  {terminator}{arrow}{targets}{arguments}"), Some(&data.terminator));
            if let Some(filler) = data.filler() {
                let text = format!("   {}  ; in the delay slot", self.display(filler, symbols));
                add(text, Some(filler));
            }
        }
        lines
    }

    fn mentions(&self, instruction: &Instruction) -> Vec<u32> {
        let bound = instruction.site().and_then(|it| self.bindings.get(it.bindings as usize));
        let bound = bound.into_iter().flat_map(|it| it.inputs.iter().chain(&it.outputs));
        let fields = instruction.operands.into_iter().chain([instruction.result]);
        fields.chain(bound.map(|pair| pair.0)).filter_map(Register::virtual_number).collect()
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
                    write!(f, "{} {}", op.name(), operands(op, instruction, &immediate))
                }
                (Opcode::Constant(_), _) => write!(f, "constant {immediate}"),
                (Opcode::Entry(_), _) => f.write_str("entry"),
                (Opcode::Call(_), Immediate::Number(_)) => f.write_str("call $t9"),
                (Opcode::Call(_), _) => write!(f, "call {immediate}"),
                (Opcode::TailCall(_), Immediate::Number(_)) => f.write_str("tail call $t9"),
                (Opcode::TailCall(_), _) => write!(f, "tail call {immediate}"),
                (Opcode::Assembly(_), _) => write!(f, "asm {:?}", self.text_of(instruction)),
                (Opcode::Jump, _) => f.write_str("jump"),
                (Opcode::Table(_), _) => write!(f, "jr {}", instruction.operands[0]),
                (Opcode::Return(_), _) => f.write_str("return"),
                (Opcode::Unreachable, _) => f.write_str("unreachable"),
            }?;
            if instruction.in_slot {
                f.write_str("  ; in the delay slot")?;
            }
            let bound = instruction.site().and_then(|it| self.bindings.get(it.bindings as usize));
            let Some(bindings) = bound else { return Ok(()) };
            for (word, pairs) in [("reads", &bindings.inputs), ("defines", &bindings.outputs)] {
                let list = pairs.iter().map(|(value, at)| format!("{value} in {at}")).join(", ");
                if !list.is_empty() {
                    write!(f, " {word}({list})")?;
                }
            }
            Ok(())
        })
    }
}

fn operands(op: Op, instruction: &Instruction, immediate: &str) -> String {
    let [first, second, third] = instruction.operands;
    match op.form() {
        Form::Memory if instruction.is_store() => format!("{second}, {immediate}({first})"),
        Form::Memory => format!("{immediate}({first})"),
        Form::Signed | Form::Unsigned | Form::Shift => format!("{first}, {immediate}"),
        Form::Upper => immediate.to_owned(),
        _ if instruction.is_conditional_move() => format!("{first}, {second}, else {third}"),
        Form::Two if !instruction.uses_multiplier() => first.to_string(),
        Form::One | Form::FlagJump => first.to_string(),
        _ => format!("{first}, {second}"),
    }
}

fn immediate(immediate: Immediate, symbols: &Symbols) -> String {
    let base = match immediate {
        Immediate::Number(number) => return number.to_string(),
        Immediate::Address(Target::Symbol(symbol), ..) => format!("@{}", symbols[symbol].name),
        Immediate::Address(Target::Table(table), ..) => format!("table{table}"),
        Immediate::Frame(Area::Incoming, _) => "arguments".to_string(),
        Immediate::Frame(Area::Local(slot), _) => format!("local{}", slot.index()),
        Immediate::Frame(Area::Spill(slot), _) => format!("spill{slot}"),
        Immediate::Frame(Area::Dynamic, _) => "dynamic".to_string(),
    };
    let addend = immediate.addend();
    let sum = if addend == 0 { base } else { format!("{base}{addend:+}") };
    match immediate {
        Immediate::Address(_, _, Some(part)) => format!("%{}({sum})", part.spelling()),
        _ => sum,
    }
}

fn label(block: Block) -> String {
    format!("b{}", block.index())
}

fn parenthesised(registers: &[Register]) -> String {
    if registers.is_empty() { String::new() } else { format!("({})", registers.iter().join(", ")) }
}
