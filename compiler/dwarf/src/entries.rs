//! The tree of `.debug_info`: one compilation unit, with its functions, scopes and variables.
//!
//! A module that was joined from several files is still one unit, since it has one line table.

use cpu0_elf::{Names, Symbol};
use cpu0_ir::debug::{self, Entity, Scope, Source, SourceType, Storage, Visibility};
use cpu0_ir::{Function, Location, Module, Slot, argument_offsets};
use gimli::write::{
    Address, AttributeValue as Value, DwarfUnit, Expression, LineProgram, LineString, Range,
    RangeList, UnitEntryId,
};
use gimli::{DwTag, Encoding, Format};
use rustc_hash::FxHashMap;

use crate::extents::{Detail, Extent};
use crate::types::Writer;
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
        root: dwarf.unit.root(),
        out: Writer::new(&mut dwarf.unit),
        symbols: Vec::new(),
        files: module.files.iter().map(String::as_str).zip(1..).collect(),
        statics: statics.collect(),
        owner: None,
    };
    tree.describe_unit(name, functions);
    for (extent, function) in functions.iter().zip(&module.functions) {
        tree.add_function(extent, function, detail);
    }
    variables.iter().for_each(|variable| tree.add_global(variable));
    let Tree { symbols, out, .. } = tree;
    out.finish();
    (dwarf, symbols)
}

struct Tree<'a> {
    module: &'a Module,
    out: Writer<'a>,
    root: UnitEntryId,
    symbols: Vec<Symbol>,
    /// The number that `.file` gave each path.
    files: FxHashMap<&'a str, u64>,
    statics: FxHashMap<*const Entity, Symbol>,
    /// The function that is being described. Without one, only static variables have a place.
    owner: Option<Owner<'a>>,
}

/// A function whose variables are still where the front end put them.
struct Owner<'a> {
    function: &'a Function,
    extent: &'a Extent<'a>,
    /// Of each parameter, from the canonical frame address.
    parameter_offsets: Vec<u32>,
}

impl<'a> Tree<'a> {
    fn address(&mut self, symbol: Symbol) -> Address {
        self.symbols.push(symbol);
        Address::Symbol { symbol: self.symbols.len() - 1, addend: 0 }
    }

    /// There is no `DW_AT_producer`: gdb, which must take Cpu0 for ARM, trusts the line table to
    /// show the end of a prologue only if the producer is gcc, clang or nameless.
    fn describe_unit(&mut self, name: &str, functions: &[Extent]) {
        let root = self.root;
        self.out.set_name(root, name);
        self.out.set(root, gimli::DW_AT_language, Value::Language(gimli::DW_LANG_C11));
        let pieces: Vec<_> = functions.iter().map(|code| (code.start, code.frame.end)).collect();
        if !pieces.is_empty() {
            // The base address of the range lists.
            self.out.set(root, gimli::DW_AT_low_pc, Value::Address(Address::Constant(0)));
        }
        self.place(root, &pieces);
        // gimli refers to `.debug_line` only if it has a program to write there. This one is
        // dropped, and the assembler's takes its place.
        let name = || LineString::String(b".".into());
        let mut lines = LineProgram::new(ENCODING, Default::default(), name(), None, name(), None);
        lines.begin_sequence(Some(Address::Constant(0)));
        lines.end_sequence(0);
        self.out.unit.line_program = lines;
    }

    /// Says where the code of `entry` lies.
    fn place(&mut self, entry: UnitEntryId, pieces: &[(Symbol, Symbol)]) {
        let pieces: Vec<_> =
            pieces.iter().map(|&(start, end)| (self.address(start), self.address(end))).collect();
        match pieces[..] {
            [] => {}
            [(start, end)] if entry != self.root => {
                self.out.set(entry, gimli::DW_AT_low_pc, Value::Address(start));
                self.out.set(entry, gimli::DW_AT_high_pc, Value::Address(end));
            }
            _ => {
                let ranges = pieces.into_iter().map(|(begin, end)| Range::StartEnd { begin, end });
                let list = self.out.unit.ranges.add(RangeList(ranges.collect()));
                self.out.set(entry, gimli::DW_AT_ranges, Value::RangeListRef(list));
            }
        }
    }

    /// Says where in the source `entry` is declared.
    fn locate(&mut self, entry: UnitEntryId, unit: &debug::Unit, location: Location) {
        let path = unit.files.get(usize::from(location.file));
        if let Some(&file) = path.and_then(|path| self.files.get(path.as_str())) {
            self.out.set_number(entry, gimli::DW_AT_decl_file, file);
            self.out.set_number(entry, gimli::DW_AT_decl_line, location.line);
        }
    }

    fn declare(&mut self, tag: DwTag, unit: &debug::Unit, entity: &Entity) -> UnitEntryId {
        let entry = self.out.add(self.root, tag, Some(&entity.name));
        self.locate(entry, unit, entity.location);
        if entity.visibility == Visibility::Program {
            self.out.set(entry, gimli::DW_AT_external, Value::FlagPresent);
        }
        entry
    }

    fn add_global(&mut self, &StaticVariable { unit, entity, .. }: &StaticVariable<'a>) {
        if entity.visibility != Visibility::Scope {
            let entry = self.declare(gimli::DW_TAG_variable, unit, entity);
            self.out.set_type(entry, unit, entity.ty);
            if let Some(location) = self.static_location(entity) {
                self.out.set(entry, gimli::DW_AT_location, Value::Exprloc(location));
            }
        }
    }

    fn add_function(&mut self, extent: &'a Extent, function: &'a Function, detail: Detail) {
        let data = &self.module.symbols[function.symbol];
        let entry = match &data.source {
            Some(source) => self.declare(gimli::DW_TAG_subprogram, &source.unit, source.entity()),
            None => self.out.add(self.root, gimli::DW_TAG_subprogram, Some(&data.name)),
        };
        self.place(entry, &[(extent.start, extent.frame.end)]);
        let mut base = Expression::new();
        base.op(gimli::DW_OP_call_frame_cfa);
        self.out.set(entry, gimli::DW_AT_frame_base, Value::Exprloc(base));
        // The optimiser may drop even a function's result, so its type is not told then.
        let described = data.source.as_ref().filter(|_| detail == Detail::Variables);
        self.owner = described.map(|_| {
            let parameters = function.signature(&self.module.symbols).parameters.iter().copied();
            Owner { function, extent, parameter_offsets: argument_offsets(parameters).0 }
        });
        described.into_iter().for_each(|source| self.add_prototype(entry, source));
        let mut blocks = Vec::new();
        for block in &extent.blocks {
            let parent = block.parent.map_or(entry, |parent| blocks[parent]);
            let inner = self.out.add(parent, gimli::DW_TAG_lexical_block, None);
            self.place(inner, &block.pieces);
            self.add_variables(inner, block.unit, block.scope);
            blocks.push(inner);
        }
    }

    /// Adds the type of the result, the parameters, and the variables beside them.
    fn add_prototype(&mut self, entry: UnitEntryId, source: &'a Source) {
        let (unit, entity) = (&*source.unit, source.entity());
        entity.body.iter().for_each(|body| self.add_variables(entry, unit, body));
        if let SourceType::Function { result, ref parameters, variadic } = unit.types[entity.ty] {
            self.out.set_type(entry, unit, result);
            self.out.set(entry, gimli::DW_AT_prototyped, Value::Flag(parameters.is_some()));
            if variadic {
                self.out.add(entry, gimli::DW_TAG_unspecified_parameters, None);
            }
        }
    }

    fn add_variables(&mut self, parent: UnitEntryId, unit: &'a debug::Unit, scope: &Scope) {
        for variable in &scope.variables {
            let is_formal = variable.is_parameter && self.owner.is_some();
            let tag =
                if is_formal { gimli::DW_TAG_formal_parameter } else { gimli::DW_TAG_variable };
            let entry = self.out.add(parent, tag, Some(&variable.name));
            self.locate(entry, unit, variable.location);
            self.out.set_type(entry, unit, variable.ty);
            if let Some(location) = self.location(variable.storage, unit) {
                self.out.set(entry, gimli::DW_AT_location, Value::Exprloc(location));
            }
        }
    }

    /// A program for DWARF's stack machine that computes the variable's address.
    fn location(&mut self, storage: Storage, unit: &debug::Unit) -> Option<Expression> {
        let owner = self.owner.as_ref();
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
