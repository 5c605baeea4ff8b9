//! Recognises code that passes all arguments on the stack, in a program that was not linked for it.
//!
//! An object need not declare its convention, and LLVM's never do. But under o32 the word at the
//! caller's `$sp` belongs to the callee: a caller has no reason to write it for a call, and a callee
//! none to read it before writing it. Hand-written code may do both by its own agreement, so a
//! warning needs a caller and a callee that disagree. Less is enough to add advice to a fault.
//! Only global callees count: LLVM gives a static one its third argument in that word.

use cpu0_image::{Symbol, SymbolKind};
use cpu0_isa::{Abi, Class, Instruction, Op, Reg};
use cpu0_machine::{Finding, Machine};

use crate::place;

const REMEDY: &str = "if that code was compiled with -cpu0-s32-calls=true, link it with -mabi=s32";
/// What comes of taking rubbish for an argument.
const SYMPTOMS: [&str; 6] = [
    "bad-address",
    "clobbered-register",
    "misaligned",
    "null-access",
    "read-only-write",
    "uninitialized",
];
/// How far into a function its use of `$4` is looked for.
const OPENING: usize = 32;

type Code = [(u32, Instruction)];

/// Warns of the first call that leaves on the stack what its callee takes from `$4`, and does not
/// set that register.
pub fn warn_of_mismatch(machine: &mut Machine) {
    let Some(call) = first_mismatch(machine, |it| it.writes().contains(Reg::A0)) else { return };
    let cause = "this call has its first argument on the stack, but the callee takes it from $4";
    _ = machine.warn("stack-arguments", call, |_| format!("{cause}; {REMEDY}"));
}

/// Says so, if that convention may be the cause of the finding.
pub fn advice(machine: &Machine, finding: &Finding) -> Option<String> {
    let image = machine.image();
    if image.abi == Abi::S32 || !SYMPTOMS.contains(&finding.kind) {
        return None;
    }
    let own = image.symbols.owner(finding.pc).filter(|it| it.is_global);
    let own = own.and_then(|it| takes_from_stack(&code_of(machine, it)));
    let sign = place(image, own.or_else(|| first_mismatch(machine, |_| false))?);
    Some(format!("at {sign} a first argument seems to be on the stack; {REMEDY}"))
}

/// The address of such a call, unless an instruction of its run or its slot `acquits` it.
fn first_mismatch(machine: &Machine, acquits: fn(Instruction) -> bool) -> Option<u32> {
    let mismatch = |run: &Code| {
        let &(address, call) = run.last()?;
        let callee = call.target(address)?;
        let mut whole = run.iter().map(|it| it.1).chain(machine.instruction_at(address + 4));
        let is_global = machine.image().symbols.at(callee).any(|it| it.is_global);
        (is_global && !whole.any(acquits) && takes_from_register(machine, callee))
            .then_some(address)
    };
    functions(machine).find_map(|code| calls_after_a_push(&code).find_map(mismatch))
}

/// The code of each function, unless the program is for s32.
fn functions(machine: &Machine) -> impl Iterator<Item = Vec<(u32, Instruction)>> {
    let image = machine.image();
    let is_suspect =
        |symbol: &&Symbol| symbol.kind == SymbolKind::Function && image.abi == Abi::O32;
    image.symbols.iter().filter(is_suspect).map(|function| code_of(machine, function))
}

fn code_of(machine: &Machine, function: &Symbol) -> Vec<(u32, Instruction)> {
    let addresses = (function.address..function.address.saturating_add(function.size)).step_by(4);
    addresses.map_while(|at| Some((at, machine.instruction_at(at)?))).collect()
}

fn accesses(instruction: Instruction, op: Op, offset: i32) -> bool {
    instruction.op == op && instruction.rb == Reg::SP && instruction.immediate == offset
}

/// Whether the function at `start` computes with `$4` before it sets it. To save it is no use.
fn takes_from_register(machine: &Machine, start: u32) -> bool {
    let mut opening =
        (start..u32::MAX).step_by(4).take(OPENING).map_while(|at| machine.instruction_at(at));
    let is_use =
        |it: &Instruction| it.reads().contains(Reg::A0) && (it.op, it.rb) != (Op::St, Reg::SP);
    let ends = |it: &Instruction| {
        it.writes().contains(Reg::A0)
            || (it.op, it.ra) == (Op::Jr, Reg::LR)
            || it.op.class() == Class::Call
    };
    opening.find(|it| is_use(it) || ends(it)).is_some_and(|it| is_use(&it))
}

/// A load of the word just above the frame, which the function never stores.
fn takes_from_stack(code: &Code) -> Option<u32> {
    let opening = code.iter().find(|(_, it)| it.op == Op::Addiu && it.ra == Reg::SP);
    let top = opening.map_or(0, |(_, it)| -it.immediate);
    let find = |op| code.iter().find(|&&(_, it)| accesses(it, op, top));
    find(Op::Ld).filter(|_| find(Op::St).is_none()).map(|load| load.0)
}

/// The straight runs that store a temporary at `0($sp)` and end in a call, if the function never
/// loads that word back.
fn calls_after_a_push(code: &Code) -> impl Iterator<Item = &Code> {
    const WORTH_SAVING: [Reg; 6] = [Reg::A0, Reg::S0, Reg::S1, Reg::GP, Reg::FP, Reg::LR];
    let is_loaded = code.iter().any(|&(_, it)| accesses(it, Op::Ld, 0));
    let is_push =
        |&(_, it): &(u32, Instruction)| accesses(it, Op::St, 0) && !WORTH_SAVING.contains(&it.ra);
    code.split_inclusive(|(_, it)| it.transfers_control()).filter(move |run| {
        !is_loaded && run[run.len() - 1].1.op.class() == Class::Call && run.iter().any(is_push)
    })
}
