//! The program as its source declares it: functions, variables and types.

mod read;
mod types;

use std::ops::Range;

use cpu0_image::{Image, SymbolKind};
use cpu0_isa::Reg;
use gimli::{EndianSlice, EvaluationResult, RunTimeEndian};

use crate::timeline::{Frame, Moment};
pub use types::{Bits, Encoding, Member, Type, TypeId, Types};

/// A DWARF expression may loop, so it gets only this many steps.
const LONGEST_EVALUATION: u32 = 1000;

#[derive(Default)]
pub struct Program {
    pub types: Types,
    /// By address.
    pub functions: Vec<Function>,
    pub globals: Vec<Variable>,
}

pub struct Function {
    pub name: String,
    pub code: Range<u32>,
    pub result: TypeId,
    /// The number of its compilation unit.
    pub unit: usize,
    pub frame_base: Option<Locator>,
    /// Those of an inner scope come after those that they hide.
    pub variables: Vec<Variable>,
}

pub struct Variable {
    pub name: String,
    pub ty: TypeId,
    pub unit: usize,
    pub is_parameter: bool,
    /// The code in which it is visible, unless that is all of its function or program.
    pub scope: Option<std::rc::Rc<[Range<u32>]>>,
    pub location: Option<Locator>,
}

/// A DWARF expression that computes an address.
pub struct Locator {
    bytes: Vec<u8>,
    endian: RunTimeEndian,
    encoding: gimli::Encoding,
}

impl Program {
    pub fn function_at(&self, address: u32) -> Option<&Function> {
        let after = self.functions.partition_point(|function| function.code.start <= address);
        self.functions[..after].last().filter(|function| function.code.contains(&address))
    }

    /// The parameters and local variables that are in scope at `address`, the outermost first.
    pub fn locals(&self, address: u32) -> impl DoubleEndedIterator<Item = &Variable> {
        let is_visible = move |variable: &&Variable| {
            variable
                .scope
                .as_ref()
                .is_none_or(|scope| scope.iter().any(|code| code.contains(&address)))
        };
        self.function_at(address)
            .into_iter()
            .flat_map(|function| &function.variables)
            .filter(is_visible)
    }

    /// What `name` means at `address`. A `static` of another file is the last resort.
    pub fn variable(&self, name: &str, address: u32) -> Option<&Variable> {
        let unit = self.function_at(address).map(|function| function.unit);
        let globals = self.globals.iter().filter(|variable| variable.name == name);
        let local = self.locals(address).rfind(|variable| variable.name == name);
        local.or_else(|| globals.min_by_key(|variable| Some(variable.unit) != unit))
    }

    pub fn address_of(&self, variable: &Variable, frame: &Frame, moment: Moment) -> Option<u32> {
        let base = self.function_at(frame.pc).and_then(|function| function.frame_base.as_ref());
        let base = base.and_then(|base| base.evaluate(None, frame, moment));
        variable.location.as_ref()?.evaluate(base, frame, moment)
    }
}

impl Locator {
    /// A register is known only in the innermost frame. It can be a frame base, but no variable.
    fn evaluate(&self, base: Option<u32>, frame: &Frame, moment: Moment) -> Option<u32> {
        let register = |number: gimli::Register| {
            let is_known = frame.depth == moment.calls.len() && number.0 < 16;
            is_known.then(|| moment.machine.registers[Reg::new(number.0 as u8)])
        };
        let word = |value: u32| gimli::Value::Generic(value.into());
        let bytes = EndianSlice::new(&self.bytes, self.endian);
        let mut machine = gimli::Expression(bytes).evaluation(self.encoding);
        machine.set_max_iterations(LONGEST_EVALUATION);
        let mut need = machine.evaluate();
        loop {
            need = match need.ok()? {
                EvaluationResult::Complete => break,
                EvaluationResult::RequiresFrameBase => machine.resume_with_frame_base(base?.into()),
                EvaluationResult::RequiresCallFrameCfa => {
                    machine.resume_with_call_frame_cfa(frame.call?.stack_pointer.into())
                }
                EvaluationResult::RequiresRelocatedAddress(address) => {
                    machine.resume_with_relocated_address(address)
                }
                EvaluationResult::RequiresMemory { address, size: 4, .. } => {
                    machine.resume_with_memory(word(moment.machine.memory().word(address as u32)?))
                }
                EvaluationResult::RequiresRegister { register: number, .. } => {
                    machine.resume_with_register(word(register(number)?))
                }
                _ => return None,
            };
        }
        match machine.result()[..] {
            [gimli::Piece { location: gimli::Location::Address { address }, .. }] => {
                // The linker marks what it has dropped with -1.
                Some(address as u32).filter(|&address| address != u32::MAX)
            }
            [gimli::Piece { location: gimli::Location::Register { register: number }, .. }] => {
                register(number).filter(|_| base.is_none())
            }
            _ => None,
        }
    }
}

/// The code of the function at `address` that runs before its first statement, while its
/// parameters are not yet in their places. By convention that is its first row in the line table.
pub fn prologue(image: &Image, address: u32) -> Range<u32> {
    let symbol = image.symbols.locate(address).map(|location| location.symbol);
    let Some(symbol) = symbol.filter(|symbol| symbol.kind == SymbolKind::Function) else {
        return address..address;
    };
    let start = symbol.address;
    let is_assembly =
        |line: &cpu0_image::SourceLine| line.file.ends_with(".s") || line.file.ends_with(".S");
    let is_compiled = image.lines.at(start).is_some_and(|line| !is_assembly(line));
    let second =
        image.lines.second_row_from(start).filter(|&row| is_compiled && row - start < symbol.size);
    start..second.unwrap_or(start)
}
