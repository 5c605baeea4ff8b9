//! Reaching globals with one instruction.
//!
//! An address below 32 KiB fits a load's own offset, which saves the `lui`. The code generator must
//! know which data lie there before the linker has placed any. So the driver guesses, the linker
//! puts the guessed data first and checks every use, and a wrong guess costs only another try.

use crate::Compiler;
use crate::error::{Result, link_error};
use crate::parts::Parts;
use cpu0_codegen::near::{LARGEST_WHOLLY_NEAR, LIMIT, USUAL_OFFSET};
use cpu0_elf::{Addresses, Culprit, Executable, Linkable, Region};
use cpu0_ir::{Linkage, Module, Variable};
use itertools::Itertools;
use std::collections::BTreeMap;

/// How much the code may grow once fewer data are near.
const MARGIN: u64 = 1024;

/// Which data are expected below the limit.
#[derive(Default)]
struct Guess {
    addresses: BTreeMap<String, u64>,
    jump_tables: bool,
}

impl Compiler {
    /// Compiles and links the one module of a program: with a bold guess, then with one that the
    /// linker's findings have corrected, then with none.
    pub(crate) fn link_with_near_data(
        &mut self,
        name: &str,
        module: &Module,
        parts: &Parts,
    ) -> Result<Executable> {
        let instructions = module.functions.iter().flat_map(|body| body.instructions()).count();
        let named = parts.files().map(|file| match file {
            Linkable::Object(object) => object.code_size(),
            Linkable::Archive(_) => 0,
        });
        let chosen = self.options.addresses;
        let code_start = chosen.start(Region::Code).or(chosen.start(Region::Vectors)).unwrap_or(0);
        let code_end = u64::from(code_start) + 4 * instructions as u64 + named.sum::<u64>();
        let mut guess = Guess::new(module, &chosen, code_end, USUAL_OFFSET);
        let mut may_correct = true;
        let counters = self.statistics.counters.clone();
        loop {
            let mut options = self.options.for_back_end();
            options.near = guess.addresses.keys().cloned().collect();
            options.near_tables = guess.jump_tables;
            let unit = self.generate(module, &options)?.unit;
            let object = self.assemble(name, &unit)?;
            let errors = match self.link_objects(vec![object], parts) {
                Ok(executable) => return Ok(executable),
                Err(errors) => errors,
            };
            let misses =
                Vec::from_iter(errors.iter().filter_map(|it| match it.culprit.as_deref()? {
                    Culprit::Far { name, address } => Some((name, address)),
                    Culprit::Undefined { .. } => None,
                }));
            if misses.is_empty() || guess.addresses.is_empty() && !guess.jump_tables {
                return Err(link_error(errors, &[module]));
            }
            let shifts = misses.iter().filter_map(|&(name, address)| {
                Some(u64::from(*address).saturating_sub(*guess.addresses.get(name)?))
            });
            guess = match shifts.max().filter(|_| std::mem::take(&mut may_correct)) {
                Some(shift) => {
                    Guess::new(module, &chosen, code_end + shift + MARGIN, LARGEST_WHOLLY_NEAR)
                }
                None => Guess::default(),
            };
            self.statistics.counters.clone_from(&counters);
        }
    }
}

impl Guess {
    /// Lays the variables out as the linker will, after `start` bytes of other things. Those of up
    /// to `reach` bytes must fit whole.
    fn new(module: &Module, chosen: &Addresses, start: u64, reach: u32) -> Guess {
        let variables = module.symbols.values().filter_map(|it| Some((it, it.as_variable()?)));
        let defined = variables.filter(|(_, variable)| variable.contents.is_some());
        let start = chosen.start(Region::ReadOnly).map_or(start, u64::from);
        let mut guess = Guess { jump_tables: start + MARGIN < LIMIT.into(), ..Guess::default() };
        let (mut next, mut later) = (start, [Region::Data, Region::Zeros].into_iter().peekable());
        for (symbol, variable) in defined.sorted_by_key(|(_, it)| (region(it), it.size)) {
            while let Some(entered) = later.next_if(|&it| it <= region(variable)) {
                next = chosen.start(entered).map_or(next, u64::from);
            }
            let address = next.next_multiple_of(variable.align.into());
            next = address + u64::from(variable.size);
            let is_placed_here = symbol.section.is_none() && symbol.linkage != Linkage::Weak;
            let used = if variable.size <= reach { variable.size } else { USUAL_OFFSET };
            if is_placed_here && address + u64::from(used) < LIMIT.into() {
                guess.addresses.insert(symbol.name.clone(), address);
            }
        }
        guess
    }
}

fn region(variable: &Variable) -> Region {
    match &variable.contents {
        _ if variable.constant => Region::ReadOnly,
        Some(pieces) if !pieces.is_empty() => Region::Data,
        _ => Region::Zeros,
    }
}
