//! The tree of `.debug_info`: one compilation unit, with its functions, scopes and variables.
//!
//! A module that was joined from several files is still one unit, since it has one line table.

use cpu0_elf::{Names, Symbol};
use cpu0_ir::debug::{self, Entity, Scope, Source, SourceType, Storage, Visibility};
use cpu0_ir::{Function, Location, Module, Slot, argument_offsets};
use gimli::write::{
    Address, AttributeValue as Value, DwarfUnit, Expression, LineProgram, LineString, Range,
    RangeList, Unit, UnitEntryId,
};
use gimli::{DwAt, DwTag, Encoding, Format};
use rustc_hash::FxHashMap;

use crate::extents::{Detail, Extent};
use crate::types::{Types, text};
use crate::variables::{StaticVariable, static_variables};

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 4 };
const STACK_ALIGNMENT: u32 = 8;

/// The entries, and the symbols that their addresses are numbered by.
pub fn build(
    module: &Module,
    name: &str,
    functions: &[Extent],
    names: &mut Names,
    detail: Detail,
) -> (DwarfUnit, Vec<Symbol>) {
    let mut dwarf = DwarfUnit::new(ENCODING);
    let variables = static_variables(module);
    let statics =
        variables.iter().filter_map(|it| Some((it.entity as _, names.intern(&it.symbol?.name))));
    let mut tree = Tree {
        module,
        out: &mut dwarf.unit,
        types: Types::default(),
        symbols: Vec::new(),
        files: module.files.iter().map(String::as_str).zip(1..).collect(),
        statics: statics.collect(),
    };
    tree.describe_unit(name, functions);
    for (extent, function) in functions.iter().zip(&module.functions) {
        tree.add_function(extent, function, detail);
    }
    variables.iter().for_each(|variable| tree.add_global(variable));
    let Tree { types, symbols, out, .. } = tree;
    types.finish(out);
    (dwarf, symbols)
}

struct Tree<'a> {
    module: &'a Module,
    out: &'a mut Unit,
    types: Types<'a>,
    symbols: Vec<Symbol>,
    /// The number that `.file` gave each path.
    files: FxHashMap<&'a str, u64>,
    statics: FxHashMap<*const Entity, Symbol>,
}

/// A function whose variables are still where the front end put them.
struct Owner<'a> {
    function: &'a Function,
    extent: &'a Extent<'a>,
    /// Of each parameter, from the canonical frame address.
    parameter_offsets: Vec<u32>,
}

impl<'a> Tree<'a> {
    fn set(&mut self, entry: UnitEntryId, name: DwAt, value: Value) {
        self.out.get_mut(entry).set(name, value);
    }

    fn address(&mut self, symbol: Symbol) -> Address {
        self.symbols.push(symbol);
        Address::Symbol { symbol: self.symbols.len() - 1, addend: 0 }
    }

    /// There is no `DW_AT_producer`: gdb, which must take Cpu0 for ARM, trusts the line table to
    /// show the end of a prologue only if the producer is gcc, clang or nameless.
    fn describe_unit(&mut self, name: &str, functions: &[Extent]) {
        let root = self.out.root();
        self.set(root, gimli::DW_AT_name, text(name));
        self.set(root, gimli::DW_AT_language, Value::Language(gimli::DW_LANG_C11));
        let pieces: Vec<_> = functions.iter().map(|code| (code.start, code.frame.end)).collect();
        if !pieces.is_empty() {
            // The base address of the range lists.
            self.set(root, gimli::DW_AT_low_pc, Value::Address(Address::Constant(0)));
        }
        self.place(root, &pieces);
        // gimli refers to `.debug_line` only if it has a program to write there. This one is
        // dropped, and the assembler's takes its place.
        let name = || LineString::String(b".".into());
        let mut lines = LineProgram::new(ENCODING, Default::default(), name(), None, name(), None);
        lines.begin_sequence(Some(Address::Constant(0)));
        lines.end_sequence(0);
        self.out.line_program = lines;
    }

    /// Says where the code of `entry` lies.
    fn place(&mut self, entry: UnitEntryId, pieces: &[(Symbol, Symbol)]) {
        let pieces: Vec<_> =
            pieces.iter().map(|&(start, end)| (self.address(start), self.address(end))).collect();
        match pieces[..] {
            [] => {}
            [(start, end)] if entry != self.out.root() => {
                self.set(entry, gimli::DW_AT_low_pc, Value::Address(start));
                self.set(entry, gimli::DW_AT_high_pc, Value::Address(end));
            }
            _ => {
                let ranges = pieces.into_iter().map(|(begin, end)| Range::StartEnd { begin, end });
                let list = self.out.ranges.add(RangeList(ranges.collect()));
                self.set(entry, gimli::DW_AT_ranges, Value::RangeListRef(list));
            }
        }
    }

    fn declare(
        &mut self,
        parent: UnitEntryId,
        tag: DwTag,
        name: &str,
        (unit, location): (&debug::Unit, Location),
    ) -> UnitEntryId {
        let entry = self.out.add(parent, tag);
        self.set(entry, gimli::DW_AT_name, text(name));
        let path = unit.files.get(usize::from(location.file));
        if let Some(&file) = path.and_then(|path| self.files.get(path.as_str())) {
            self.set(entry, gimli::DW_AT_decl_file, Value::Udata(file));
            self.set(entry, gimli::DW_AT_decl_line, Value::Udata(location.line.into()));
        }
        entry
    }

    fn declare_entity(&mut self, tag: DwTag, unit: &debug::Unit, entity: &Entity) -> UnitEntryId {
        let entry = self.declare(self.out.root(), tag, &entity.name, (unit, entity.location));
        if entity.visibility == Visibility::Program {
            self.set(entry, gimli::DW_AT_external, Value::FlagPresent);
        }
        entry
    }

    fn add_global(&mut self, &StaticVariable { unit, entity, .. }: &StaticVariable<'a>) {
        if entity.visibility != Visibility::Scope {
            let entry = self.declare_entity(gimli::DW_TAG_variable, unit, entity);
            self.types.give(self.out, entry, unit, entity.ty);
            if let Some(location) = self.static_location(entity) {
                self.set(entry, gimli::DW_AT_location, Value::Exprloc(location));
            }
        }
    }

    fn add_function(&mut self, extent: &'a Extent, function: &'a Function, detail: Detail) {
        let data = &self.module.symbols[function.symbol];
        let entry = match &data.source {
            Some(source) => {
                self.declare_entity(gimli::DW_TAG_subprogram, &source.unit, source.entity())
            }
            None => {
                let entry = self.out.add(self.out.root(), gimli::DW_TAG_subprogram);
                self.set(entry, gimli::DW_AT_name, text(&data.name));
                entry
            }
        };
        self.place(entry, &[(extent.start, extent.frame.end)]);
        let mut base = Expression::new();
        base.op(gimli::DW_OP_call_frame_cfa);
        self.set(entry, gimli::DW_AT_frame_base, Value::Exprloc(base));
        // The optimiser may drop even a function's result, so its type is not told then.
        let owner = data.source.as_ref().filter(|_| detail == Detail::Variables).map(|source| {
            let parameters = function.signature(&self.module.symbols).parameters.iter().copied();
            let owner =
                Owner { function, extent, parameter_offsets: argument_offsets(parameters).0 };
            self.add_prototype(entry, source, &owner);
            owner
        });
        let mut blocks = Vec::new();
        for block in &extent.blocks {
            let parent = block.parent.map_or(entry, |parent| blocks[parent]);
            let inner = self.out.add(parent, gimli::DW_TAG_lexical_block);
            self.place(inner, &block.pieces);
            self.add_variables(inner, block.unit, block.scope, owner.as_ref());
            blocks.push(inner);
        }
    }

    /// Adds the type of the result, the parameters, and the variables beside them.
    fn add_prototype(&mut self, entry: UnitEntryId, source: &'a Source, owner: &Owner) {
        let (unit, entity) = (&*source.unit, source.entity());
        entity.body.iter().for_each(|body| self.add_variables(entry, unit, body, Some(owner)));
        if let SourceType::Function { result, ref parameters, variadic } = unit.types[entity.ty] {
            self.types.give(self.out, entry, unit, result);
            self.set(entry, gimli::DW_AT_prototyped, Value::Flag(parameters.is_some()));
            if variadic {
                self.out.add(entry, gimli::DW_TAG_unspecified_parameters);
            }
        }
    }

    /// Without an `owner`, only the static variables have a place.
    fn add_variables(
        &mut self,
        parent: UnitEntryId,
        unit: &'a debug::Unit,
        scope: &Scope,
        owner: Option<&Owner>,
    ) {
        for variable in &scope.variables {
            let tag = match variable.is_parameter && owner.is_some() {
                true => gimli::DW_TAG_formal_parameter,
                false => gimli::DW_TAG_variable,
            };
            let entry = self.declare(parent, tag, &variable.name, (unit, variable.location));
            self.types.give(self.out, entry, unit, variable.ty);
            if let Some(location) = self.location(variable.storage, unit, owner) {
                self.set(entry, gimli::DW_AT_location, Value::Exprloc(location));
            }
        }
    }

    /// A program for DWARF's stack machine that computes the variable's address.
    fn location(
        &mut self,
        storage: Storage,
        unit: &debug::Unit,
        owner: Option<&Owner>,
    ) -> Option<Expression> {
        match storage {
            Storage::Slot(slot) => slot_location(slot, owner?),
            Storage::BehindSlot(slot) => {
                let mut location = slot_location(slot, owner?)?;
                location.op_deref();
                Some(location)
            }
            Storage::Parameter(position) => {
                let mut location = Expression::new();
                location.op_fbreg((*owner?.parameter_offsets.get(position as usize)?).into());
                Some(location)
            }
            Storage::Static(entity) => self.static_location(&unit.entities[entity]),
        }
    }

    fn static_location(&mut self, entity: &Entity) -> Option<Expression> {
        let symbol = *self.statics.get(&std::ptr::from_ref(entity))?;
        let mut location = Expression::new();
        location.op_addr(self.address(symbol));
        Some(location)
    }
}

fn slot_location(slot: Slot, owner: &Owner) -> Option<Expression> {
    let mut location = Expression::new();
    location.op_fbreg((*owner.extent.frame.slots.get(slot)?)?.into());
    let align = owner.function.slots[slot].align;
    if align > STACK_ALIGNMENT {
        location.op_plus_uconst((align - 1).into());
        location.op_constu(align.wrapping_neg().into());
        location.op(gimli::DW_OP_and);
    }
    Some(location)
}
