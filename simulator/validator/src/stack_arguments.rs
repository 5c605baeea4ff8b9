//! Recognises code that passes all arguments on the stack, in a program that was not linked for it.
//!
//! An object need not declare its convention, and LLVM's never do. But under o32 the word at the
//! caller's `$sp` belongs to the callee: a caller has no reason to write it for a call, and a callee
//! none to read it before writing it.

use cpu0_image::{Symbol, SymbolKind};
use cpu0_isa::{Abi, Class, Instruction, Op, Reg};
use cpu0_machine::{Finding, Machine};

use crate::place;

/// What comes of taking rubbish for an argument.
const SYMPTOMS: [&str; 5] =
    ["uninitialized", "bad-address", "null-access", "misaligned", "read-only-write"];

type Code = [(u32, Instruction)];

/// Says so, if that may be the cause of the finding.
pub fn advice(machine: &Machine, finding: &Finding) -> Option<String> {
    let image = machine.image();
    if image.abi == Abi::S32 || !SYMPTOMS.contains(&finding.kind) {
        return None;
    }
    let code_of = |function: &Symbol| -> Vec<_> {
        let addresses = (function.address..).step_by(4).take(function.size as usize / 4);
        addresses.map_while(|at| Some((at, machine.instruction_at(at)?))).collect()
    };
    let mut functions = image.symbols.iter().filter(|it| it.kind == SymbolKind::Function);
    let own = image.symbols.owner(finding.pc).and_then(|it| takes_from_stack(&code_of(it)));
    let sign = own.or_else(|| functions.find_map(|it| passes_on_stack(&code_of(it))))?;
    Some(format!(
        "the code at {} seems to have its first argument on the stack; if it was compiled with \
         -cpu0-s32-calls=true, link it with -mabi=s32",
        place(image, sign)
    ))
}

fn accesses(instruction: Instruction, op: Op, offset: i32) -> bool {
    instruction.op == op && instruction.rb == Reg::SP && instruction.immediate == offset
}

/// A load of the word just above the frame, which the function never stores.
fn takes_from_stack(code: &Code) -> Option<u32> {
    let opening = code.iter().find(|(_, it)| it.op == Op::Addiu && it.ra == Reg::SP);
    let top = opening.map_or(0, |(_, it)| -it.immediate);
    let find = |op| code.iter().find(|&&(_, it)| accesses(it, op, top));
    find(Op::Ld).filter(|_| find(Op::St).is_none()).map(|load| load.0)
}

/// A call just after a store to the bottom of the frame, which the function never loads back.
fn passes_on_stack(code: &Code) -> Option<u32> {
    if code.iter().any(|&(_, it)| accesses(it, Op::Ld, 0)) {
        return None;
    }
    let is_argument = |&(_, it): &(u32, Instruction)| accesses(it, Op::St, 0) && it.ra != Reg::LR;
    code.split_inclusive(|(_, it)| it.transfers_control()).find_map(|run| {
        let &(address, last) = run.last()?;
        (last.op.class() == Class::Call && run.iter().any(is_argument)).then_some(address)
    })
}
