//! What a call owes its caller: the standard convention, and the private ones that an executable
//! records in its section `.cpu0.conventions`.

use cpu0_image::{Image, LoadError};
use cpu0_isa::{Abi, Reg, RegSet};
use rustc_hash::FxHashMap;

use crate::helpers::operand_words;

const SECTION: &str = ".cpu0.conventions";

#[derive(Clone, Copy, Debug)]
pub struct Convention {
    /// What the callee may not rely on.
    pub lost_on_entry: RegSet,
    /// What the caller may not rely on afterwards.
    pub lost_on_return: RegSet,
    /// What holds a result if the callee sets it, and is lost if not.
    pub results: RegSet,
    /// What the callee must give back as it was, `$sp` aside.
    pub preserved: RegSet,
    pub is_private: bool,
    /// Of an arithmetic helper, the words of its operands; else 0.
    pub operand_words: u32,
}

#[derive(Clone, Debug)]
pub struct Conventions {
    special: FxHashMap<u32, Convention>,
    usual: Convention,
}

impl Convention {
    fn new(arguments: RegSet, clobbers: RegSet, is_private: bool) -> Convention {
        let clobbers = clobbers.without(set([Reg::SP])) | set([Reg::LR, Reg::SW]);
        let lost = clobbers | RegSet::HI | RegSet::LO;
        let results = clobbers & set([Reg::V0, Reg::V1]);
        Convention {
            lost_on_entry: lost.without(arguments | set([Reg::LR])),
            lost_on_return: lost.without(results),
            results,
            preserved: set(Reg::all()).without(clobbers | set([Reg::SP])),
            is_private,
            operand_words: 0,
        }
    }

    /// Position-independent code passes `$t9` and `$gp` too.
    fn standard(abi: Abi) -> Convention {
        let arguments = set(abi.argument_registers().iter().copied()) | set([Reg::T9, Reg::GP]);
        Convention::new(arguments, set(Reg::all()).without(set([Reg::S0, Reg::S1, Reg::FP])), false)
    }

    /// What every convention agrees on, for a file that has no way to record a private one.
    fn common() -> Convention {
        let (lost_on_entry, lost_on_return, results) = (set([]), set([Reg::LR]), set([]));
        Convention { lost_on_entry, lost_on_return, results, ..Convention::standard(Abi::O32) }
    }
}

impl Conventions {
    pub fn of(image: &Image) -> Result<Conventions, LoadError> {
        if image.elf.is_none() {
            return Ok(Conventions { special: FxHashMap::default(), usual: Convention::common() });
        }
        let (records, rest) = image.section(SECTION).unwrap_or_default().as_chunks::<8>();
        if !rest.is_empty() {
            return Err(LoadError::new(format!("the section {SECTION} ends within a record")));
        }
        let read = |&[a, b, c, d, e, f, g, h]: &[u8; 8]| {
            let half = |first, second| {
                let repeated = image.endian.word([first, second, first, second]);
                set(Reg::all().filter(|register| repeated >> register.index() & 1 != 0))
            };
            (image.endian.word([a, b, c, d]), Convention::new(half(e, f), half(g, h), true))
        };
        let helpers = image.symbols.iter().filter_map(|symbol| {
            let operand_words = operand_words(&symbol.name)?;
            Some((symbol.address, Convention { operand_words, ..Convention::standard(image.abi) }))
        });
        let special = helpers.chain(records.iter().map(read)).collect();
        Ok(Conventions { special, usual: Convention::standard(image.abi) })
    }

    #[inline]
    pub fn of_function(&self, address: u32) -> &Convention {
        self.special.get(&address).unwrap_or(&self.usual)
    }
}

fn set(registers: impl IntoIterator<Item = Reg>) -> RegSet {
    RegSet::from_iter(registers)
}
