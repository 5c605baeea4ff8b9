//! Interrupt handlers. One is compiled as an ordinary function, and then wrapped.
//!
//! The function keeps what the convention asks of any callee. The wrapper has a frame of its own,
//! above the function's, for all the rest that the finished code may change. `emit::wrapper` writes it.

use cpu0_ir as ir;
use cpu0_isa::{MissingUnits, Reg, RegSet};

use crate::context::Context;
use crate::convention::PRESERVED;
use crate::error::Error;
use crate::mir::{Function, Register, written_by};

/// Where the runtime's interrupt vector jumps.
const VECTOR_TARGET: &str = "__cpu0_interrupt";

/// Refuses a function that the vector would enter, and a call of a handler. Either would go back
/// to the wrong place.
pub fn check(context: &Context, source: &ir::Function) -> Result<(), Error> {
    let symbols = &context.module.symbols;
    let own = &symbols[source.symbol];
    if own.name == VECTOR_TARGET && !own.attributes().interrupt && !source.is_naked() {
        let message = "the interrupt vector leads here, so it needs __attribute__((interrupt))";
        return Err(context.error(source.symbol, source.location, message));
    }
    for value in source.instructions() {
        if let Some(callee) = source.direct_callee(value).map(|callee| &symbols[callee])
            && callee.attributes().interrupt
        {
            let message =
                format!("`{}` is an interrupt handler, and cannot be called", callee.name);
            return Err(context.error(source.symbol, source.values[value].location, message));
        }
    }
    Ok(())
}

/// What a wrapper saves, a word each from its `$sp` upwards.
#[derive(Clone, Copy, Debug)]
pub struct Wrapper(RegSet);

impl Wrapper {
    /// `$at` carries HI, LO and `$epc` to memory. `$epc` is saved so that the handler may let
    /// another interrupt in, or switch to another thread.
    pub fn around(function: &Function, missing: MissingUnits) -> Wrapper {
        let code = function.reachable().flat_map(|(_, data)| data.code().chain(data.filler()));
        let mut saved = written_by(code) - PRESERVED - Register::SP.set();
        if missing == MissingUnits::BOTH {
            saved = saved - Register::HI_LO.set(); // Such a core has neither.
        } else if Register::HI_LO.is_in(saved) {
            saved |= RegSet::LO;
        }
        if function.loads_got {
            saved |= RegSet::from_iter([Reg::GP, Reg::LR]);
        }
        Wrapper(saved | RegSet::from_iter([Reg::AT, Reg::SW]) | RegSet::EPC)
    }

    pub fn size(self) -> u32 {
        (4 * self.0.indices().count() as u32).next_multiple_of(8)
    }

    /// The general registers, `$sw` last.
    pub fn registers(self) -> impl Iterator<Item = Reg> {
        self.0.registers()
    }

    /// What a debugger needs, by offsets from the interrupted `$sp`. It takes register 15 for the
    /// caller's `$pc`, which is in `$epc`.
    pub fn saves(self) -> impl Iterator<Item = (Reg, i32)> {
        self.registers().filter_map(move |register| {
            let holder = if register == Reg::SW { RegSet::EPC } else { RegSet::of(register) };
            Some((register, self.offset(holder)? - self.size() as i32))
        })
    }

    /// Where a register lies, if it is saved.
    pub fn offset(self, register: RegSet) -> Option<i32> {
        let index = register.indices().next()?;
        self.0.indices().position(|saved| saved == index).map(|position| 4 * position as i32)
    }
}
