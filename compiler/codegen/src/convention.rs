//! Calling conventions: where arguments travel, and which registers survive a call.
//!
//! A function that only direct calls of this module can reach gets a *private* convention: more of
//! its arguments travel in registers, and once it is compiled its callers learn exactly which
//! registers it changes.

use cpu0_ir::{Function, Linkage, Module, Op, Parameter, Piece, Symbol, Table, argument_offsets};
use cpu0_isa::{Abi, RegSet};
use rustc_hash::FxHashSet;

use crate::mir::Register;
use crate::options::{Goal, MOST_REGISTERS, Options};

const fn numbered<const N: usize>(numbers: [u32; N]) -> [Register; N] {
    let mut registers = [Register::ZERO; N];
    let mut position = 0;
    while position < N {
        registers[position] = Register(numbers[position]);
        position += 1;
    }
    registers
}

const fn set_of(registers: &[Register]) -> RegSet {
    match registers {
        [first, rest @ ..] => first.set().with(set_of(rest)),
        [] => RegSet::EMPTY,
    }
}

/// The registers that can be allocated, most preferred first.
pub const ALLOCATION_ORDER: [Register; MOST_REGISTERS] =
    numbered([7, 8, 6, 1, 11, 3, 2, 5, 4, 9, 10, 12, 14]);
pub const RESULTS: [Register; 2] = numbered([2, 3]);
const STANDARD_ARGUMENTS: [Register; 2] = numbered([4, 5]);
const PRIVATE_ARGUMENTS: [Register; 7] = numbered([4, 5, 7, 8, 6, 3, 2]);
pub const CALLEE_SAVED: RegSet = set_of(&numbered([9, 10, 12]));
/// What a function that writes them must restore before it returns.
pub const PRESERVED: RegSet = CALLEE_SAVED.with(Register::LR.set());
/// What even the call of an empty function destroys.
pub const ALWAYS_CLOBBERED: RegSet = set_of(&[Register::LR, Register::FLAGS, Register::HI_LO]);
const STANDARD_CLOBBERS: RegSet = set_of(&numbered([1, 2, 3, 4, 5, 6, 7, 8, 11, 14, 15, 16]));

/// How one function is called.
#[derive(Clone, Copy, Debug)]
pub struct Convention {
    abi: Abi,
    pub is_private: bool,
    pub clobbers: RegSet,
}

/// Where one word of the argument block travels.
#[derive(Clone, Copy)]
pub enum Place {
    Register(Register),
    /// At this offset from the caller's `$sp`.
    Stack(u32),
}

impl Convention {
    pub fn standard(abi: Abi) -> Convention {
        Convention { abi, is_private: false, clobbers: STANDARD_CLOBBERS }
    }

    /// The bytes at the bottom of its frame that every caller leaves for the callee: room for the
    /// arguments that the standard convention puts in registers.
    pub fn home_area(self) -> u32 {
        4 * self.abi.argument_registers().len() as u32
    }

    pub fn argument_registers(self) -> &'static [Register] {
        match (self.is_private, self.abi) {
            (true, _) => &PRIVATE_ARGUMENTS,
            (false, Abi::O32) => &STANDARD_ARGUMENTS,
            (false, Abi::S32) => &[],
        }
    }

    /// Each argument's offset in the argument block, and the block's size.
    pub fn lay_out(self, parameters: impl Iterator<Item = Parameter>) -> (Vec<u32>, u32) {
        if !self.is_private {
            return argument_offsets(parameters);
        }
        // Without the padding before 64-bit values, which would waste a register.
        argument_offsets(parameters.map(|p| Parameter::ByValue { size: p.ty().bytes(), align: 4 }))
    }

    pub fn place(self, offset: u32) -> Place {
        let registers = self.argument_registers();
        match registers.get(offset as usize / 4) {
            Some(&register) => Place::Register(register),
            None => Place::Stack(offset - 4 * registers.len() as u32 + self.home_area()),
        }
    }

    /// How much of the caller's frame an argument block of this size takes.
    pub fn stack_bytes(self, size: u32) -> u32 {
        size.saturating_sub(4 * self.argument_registers().len() as u32)
            .saturating_add(self.home_area())
    }
}

/// Each symbol's convention, with the standard clobbers until its body is compiled.
pub fn assign(module: &Module, options: &Options) -> Table<Symbol, Convention> {
    let mut conventions = Table::filled(module.symbols.len(), Convention::standard(options.abi));
    let has_all_registers = options.registers.is_none_or(|count| count >= MOST_REGISTERS);
    // Whoever asks for s32 wants to see every argument on the stack.
    let is_plain = options.goal == Goal::Plain || options.abi == Abi::S32;
    if is_plain || options.position_independent || !has_all_registers {
        return conventions;
    }
    for function in &module.functions {
        let symbol = &module.symbols[function.symbol];
        let signature = function.signature(&module.symbols);
        conventions[function.symbol].is_private = symbol.linkage == Linkage::Internal
            && !symbol.keep
            && !signature.variadic
            && signature.parameters.iter().all(|p| matches!(p, Parameter::Scalar(_)));
    }
    let mut words_of_assembly: FxHashSet<_> =
        module.assembly.iter().flat_map(|text| words(text)).collect();
    let mut expose = |symbol: Symbol| conventions[symbol].is_private = false;
    for function in &module.functions {
        expose_in_body(module, function, &mut words_of_assembly, &mut expose);
    }
    for (symbol, data) in module.symbols.iter() {
        if words_of_assembly.contains(data.name.as_str()) {
            expose(symbol);
        }
        data.alias.into_iter().for_each(|(target, _)| expose(target));
        for (_, piece) in data.as_variable().iter().flat_map(|v| v.contents.iter().flatten()) {
            if let Piece::Address(target, _) = piece {
                expose(*target);
            }
        }
    }
    conventions
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && !"_.$".contains(character))
}

/// Reports each symbol that the body uses other than by a call that matches its signature.
fn expose_in_body<'a>(
    module: &Module,
    function: &'a Function,
    words_of_assembly: &mut FxHashSet<&'a str>,
    expose: &mut impl FnMut(Symbol),
) {
    for value in function.instructions() {
        let mut skip_callee = false;
        match (&function[value], function.direct_callee(value)) {
            // Hand-written code tends to take the standard convention for granted.
            (Op::Assembly(assembly), _) => {
                words_of_assembly.extend(words(&assembly.template));
                expose(function.symbol);
            }
            (Op::Call(call), Some(callee)) => {
                skip_callee = module.symbols[callee].signature().is_some_and(|signature| {
                    let passed = call.arguments.iter().map(|argument| &argument.0);
                    passed.eq(&signature.parameters) && call.named_arguments.is_none()
                });
            }
            _ => {}
        }
        // The callee is a call's first operand.
        function[value].for_each_operand(|operand| {
            let is_skipped = std::mem::take(&mut skip_callee);
            if let (false, Op::Global(symbol)) = (is_skipped, &function[operand]) {
                expose(*symbol);
            }
        });
    }
}
