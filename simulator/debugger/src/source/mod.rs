//! The program as its source declares it: functions, variables and types.

mod read;
mod types;

use std::collections::BTreeMap;
use std::ops::Range;

use cpu0_image::Symbol;
use cpu0_isa::{Class, Reg};
use cpu0_machine::Machine;
use cpu0_sim::{Frame, Moment};
use gimli::{EndianSlice, EvaluationResult, RunTimeEndian};

pub use types::{Bits, Member, Type, TypeId, Types};

/// A DWARF expression may loop, so it gets only this many steps.
const LONGEST_EVALUATION: u32 = 1000;
/// Only so many of the innermost frames are searched for a global that lies in a register.
const HOLDING_FRAMES: usize = 1000;

#[derive(Default)]
pub struct Program {
    pub types: Types,
    /// By address.
    pub functions: Vec<Function>,
    pub globals: Vec<Variable>,
    /// What is known without DWARF, by the symbol's address.
    pub outlines: BTreeMap<u32, Outline>,
    /// See [`cpu0_image::Image::held_globals`].
    held_globals: Vec<(u32, String)>,
}

/// The type of each scalar at a symbol, and that of the whole if it is no more than an array.
pub struct Outline {
    pub element: TypeId,
    pub whole: Option<TypeId>,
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
    /// The file that declares it.
    pub file: String,
    pub is_parameter: bool,
    pub is_external: bool,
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
        let covers = move |scope: &[Range<u32>]| scope.iter().any(|code| code.contains(&address));
        let variables = self.function_at(address).into_iter().flat_map(|it| &it.variables);
        variables.filter(move |variable| variable.scope.as_deref().is_none_or(covers))
    }

    /// What `name` means at `address`, which is code of `file`: a local variable, a global of this
    /// file or unit, an external one, or the only `static` of another file. More than one is a tie.
    pub fn variables(&self, name: &str, address: u32, file: &str) -> Vec<&Variable> {
        if let Some(local) = self.locals(address).rfind(|variable| variable.name == name) {
            return vec![local];
        }
        let unit = self.function_at(address).map(|function| function.unit);
        let is_near = |variable: &Variable| Some(variable.unit) == unit;
        let mut found: Vec<_> = self.globals.iter().filter(|it| it.name == name).collect();
        let mut prefer = |is_better: &dyn Fn(&Variable) -> bool| {
            if found.iter().any(|variable| is_better(variable)) {
                found.retain(|variable| is_better(variable));
            }
        };
        prefer(&is_near);
        prefer(&|variable| is_near(variable) && variable.file == file);
        // A unit may be many files joined, and a header's `static` belongs to one that is not known.
        prefer(&|it| it.is_external || is_near(it) && it.file.ends_with(".h"));
        found.dedup_by(|one, other| one.is_external && other.is_external);
        found
    }

    /// The function, if any, in whose loop the present value of the global at `address` lies in a
    /// register.
    pub fn holder_of<'a>(&self, address: u32, moment: Moment<'a>) -> Option<&'a Symbol> {
        let symbols = &moment.machine.image().symbols;
        let is_held = |name: &String| symbols.at(address).any(|symbol| symbol.name == *name);
        let held = self.held_globals.iter().filter(|(_, name)| is_held(name));
        held.filter_map(|&(start, _)| symbols.owner(start)).find(|function| {
            let mut frames = (0..HOLDING_FRAMES).map_while(|number| moment.frame(number));
            frames.any(|frame| is_in_loop(function, frame.pc, moment.machine))
        })
    }

    pub fn address_of(&self, variable: &Variable, frame: &Frame, moment: Moment) -> Option<u32> {
        let base = self.function_at(frame.pc).and_then(|function| function.frame_base.as_ref());
        let base = base.and_then(|base| base.evaluate(None, frame, moment));
        variable.location.as_ref()?.evaluate(base, frame, moment)
    }
}

/// Whether a later branch of the function, or the one in whose delay slot `address` lies, leads
/// back over it.
fn is_in_loop(function: &Symbol, address: u32, machine: &Machine) -> bool {
    let code = function.address..function.address.saturating_add(function.size);
    let leads_back = |site| {
        let branch = machine.instruction_at(site).filter(|it| it.op.class() != Class::Call);
        branch.and_then(|it| it.target(site)).is_some_and(|to| (code.start..=address).contains(&to))
    };
    code.contains(&address) && (address.saturating_sub(4)..code.end).step_by(4).any(leads_back)
}

impl Variable {
    pub fn lies_in_frame(&self) -> bool {
        self.location.as_ref().is_some_and(|it| it.bytes.first() != Some(&gimli::DW_OP_addr.0))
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
