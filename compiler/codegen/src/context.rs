//! What the steps may know of the module around their function.

use cpu0_elf::{Names, Operator};
use cpu0_ir::{Location, Module, Symbol, Table};

use crate::convention::{self, Convention};
use crate::error::Error;
use crate::mir::{Immediate, Target};
use crate::near;
use crate::options::Options;

/// What all the functions of a module share.
pub struct Context<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    pub conventions: Table<Symbol, Convention>,
    pub names: Table<Symbol, cpu0_elf::Symbol>,
    /// `_gp_disp`
    pub got_distance: cpu0_elf::Symbol,
    /// The functions that would see it if a call of them became a jump.
    pub looks_at_frame: Table<Symbol, bool>,
    is_near: Table<Symbol, bool>,
}

impl<'a> Context<'a> {
    /// Enters the module's symbols among the `names` of the assembly unit.
    pub fn new(module: &'a Module, options: &'a Options, names: &mut Names) -> Self {
        let is_near = |name| !options.position_independent && options.near.contains(name);
        let mut looks_at_frame = Table::filled(module.symbols.len(), false);
        module.functions.iter().for_each(|it| looks_at_frame[it.symbol] = it.looks_at_frame());
        Context {
            looks_at_frame,
            module,
            options,
            conventions: convention::assign(module, options),
            names: module.symbols.values().map(|data| names.intern(&data.name)).collect(),
            got_distance: names.intern("_gp_disp"),
            is_near: module.symbols.values().map(|data| is_near(&data.name)).collect(),
        }
    }

    pub fn standard_convention(&self) -> Convention {
        Convention::standard(self.options.abi)
    }

    pub fn error(&self, function: Symbol, location: Location, message: impl Into<String>) -> Error {
        let function = self.module.symbols[function].name.clone();
        Error { function, location, message: message.into() }
    }

    /// The size of a variable. A function has none.
    pub fn size_of(&self, symbol: Symbol) -> u32 {
        self.module.symbols[symbol].as_variable().map_or(0, |variable| variable.size)
    }

    /// The address as one 16-bit field, if it is expected to fit.
    pub fn near(&self, target: Target, addend: i32) -> Option<Immediate> {
        let fits = match target {
            Target::Symbol(symbol) => {
                self.is_near[symbol] && near::reaches(self.size_of(symbol), addend)
            }
            Target::Table(_) => self.options.near_tables && !self.options.position_independent,
        };
        fits.then_some(Immediate::Address(target, addend, Some(Operator::Near)))
    }
}
