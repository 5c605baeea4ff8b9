//! What position-independent code needs from the linker: the global offset table, and stubs.
//!
//! Such a function expects its own address in `$t9`, which a `jsub` does not provide. So direct
//! calls of one go through a stub that loads it. The function is known by its first instruction,
//! which takes the high half of `_gp_disp`.

use super::resolve::{Program, Role, SectionId, SymbolId};
use crate::file::{Home, Object, Section, Symbol};
use crate::placement::GOT;
use crate::relocation::{Kind, Relocation};
use crate::{Binding, GP_DISPLACEMENT, SectionKind, SymbolType};
use cpu0_isa::{Instruction, Op, Reg};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

pub(super) const STUB_SIZE: u32 = 12;

/// What a slot of the GOT holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    pub symbol: SymbolId,
    pub addend: i32,
    /// Only the address's high half.
    pub is_page: bool,
}

impl Slot {
    pub fn of(program: &Program, object: usize, relocation: &Relocation) -> Slot {
        let symbol = program.bind(object, relocation.symbol);
        let is_page =
            relocation.kind == Kind::GOT16 && program.symbol(symbol).binding == Binding::Local;
        Slot { symbol, addend: relocation.addend, is_page }
    }
}

pub(super) struct Tables {
    pub got: SectionId,
    pub stub_section: SectionId,
    /// Each slot's offset in the GOT.
    pub slots: FxHashMap<Slot, u32>,
    /// For the start of each function that has a stub, the stub's offset in its section.
    pub stubs: FxHashMap<(SectionId, u32), u32>,
}

/// Where a direct jump or call lands.
pub(super) fn destination(
    program: &Program,
    object: usize,
    relocation: &Relocation,
) -> Option<(SectionId, u32)> {
    let is_direct = relocation.kind == Kind::PC24;
    let symbol = is_direct.then(|| program.bind(object, relocation.symbol))?;
    let offset = program.symbol(symbol).value.wrapping_add_signed(relocation.addend);
    Some((program.home(symbol)?, offset.wrapping_add(4)))
}

impl Tables {
    /// Adds an object with room for both tables. Their contents wait for the addresses.
    pub fn add_to(program: &mut Program) -> Tables {
        let number = program.objects.len();
        let mut object = Object::new("the linker's tables", program.options.endian, 0);
        let (mut slots, mut stubs) = (FxHashMap::default(), FxHashMap::default());
        let name =
            |id: SectionId, it: &Relocation| &program.objects[id.object].symbols[it.symbol].name;
        let highs =
            program.relocations().filter(|it| matches!(it.1.kind, Kind::HI16 | Kind::HI16_ADJ));
        let openings = highs.filter(|&(id, relocation)| name(id, relocation) == GP_DISPLACEMENT);
        let entries = FxHashSet::from_iter(openings.map(|(id, high)| (id, high.offset)));
        for (id, relocation) in program.relocations() {
            if relocation.kind.uses_got() {
                let offset = 4 * slots.len() as u32;
                slots.entry(Slot::of(program, id.object, relocation)).or_insert(offset);
            } else if let Some(entry) = destination(program, id.object, relocation)
                && entries.contains(&entry)
                && !stubs.contains_key(&entry)
            {
                let (value, size) = (STUB_SIZE * stubs.len() as u32, STUB_SIZE);
                let (name, kind) = (format!("{}.stub", name(id, relocation)), SymbolType::Function);
                let local = Symbol::anonymous(Home::Section(1));
                object.symbols.push(Symbol { name, kind, value, size, ..local });
                stubs.insert(entry, value);
            }
        }
        let zeros = |name, kind, size: usize| Section {
            align: 4,
            size: size as u32,
            bytes: vec![0; size],
            ..Section::new(name, kind)
        };
        let code = zeros(".text.stubs", SectionKind::Code, STUB_SIZE as usize * stubs.len());
        object.sections = vec![zeros(GOT, SectionKind::Data, 4 * slots.len()), code];
        program.add(Arc::new(object), Role::BuiltIn);
        // Even an empty GOT has an address.
        program.live[number] = vec![true, !stubs.is_empty()];
        let [got, stub_section] = [0, 1].map(|index| SectionId { object: number, index });
        Tables { got, stub_section, slots, stubs }
    }
}

/// The code of the stub for the function at `target`. A `jmp` has no delay slot, so it works on a
/// core without them too.
pub(super) fn stub(address: u32, target: u32) -> [Instruction; 3] {
    let distance = target.wrapping_sub(address + STUB_SIZE) as i32;
    let (high, low) = ((target >> 16) as i32, (target & 0xffff) as i32);
    [
        Instruction { ra: Reg::T9, immediate: high, ..Instruction::new(Op::Lui) },
        Instruction { ra: Reg::T9, rb: Reg::T9, immediate: low, ..Instruction::new(Op::Ori) },
        Instruction { immediate: distance, ..Instruction::new(Op::Jmp) },
    ]
}
