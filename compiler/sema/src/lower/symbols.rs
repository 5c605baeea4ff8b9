//! Gives functions and static objects their IR symbols, each when it is first referred to.

use std::collections::VecDeque;

use cpu0_ir::{
    self as ir, Effects, Inlining, Linkage, Parameter, Piece, Symbol, SymbolData, SymbolKind, Table,
};
use rustc_hash::FxHashMap;

use super::Unit;
use crate::library;
use crate::tree::{Attributes, Contents, Datum, Global, GlobalId, Origin, Program};
use crate::types::Type;

#[derive(Default)]
pub(super) struct Symbols {
    by_global: Table<GlobalId, Option<Symbol>>,
    /// The private copies of inline definitions.
    inline_copies: FxHashMap<GlobalId, Symbol>,
    /// For each name that `asm("name")` gives, the global that stands for all that bear it.
    renamed: FxHashMap<String, GlobalId>,
    /// How many symbols have been named after each word.
    serial_numbers: FxHashMap<String, u32>,
    /// The symbols that are in use and still lack their body or their data.
    pub undefined: VecDeque<(GlobalId, Symbol)>,
}

impl Symbols {
    pub fn new(program: &Program) -> Symbols {
        let label = |(id, global): (GlobalId, &Global)| Some((global.symbol.clone()?, id));
        let mut renamed: FxHashMap<_, _> = program.globals.iter().filter_map(label).collect();
        for (id, global) in program.globals.iter().filter(|(_, global)| global.is_defined()) {
            if let Some(owner) = global.linked_name().and_then(|name| renamed.get_mut(name)) {
                *owner = id;
            }
        }
        let by_global = Table::filled(program.globals.len(), None);
        Symbols { by_global, renamed, ..Symbols::default() }
    }

    /// A name such as `count.2`, which no C identifier can equal.
    fn unique_name(&mut self, word: &str) -> String {
        let number = self.serial_numbers.entry(word.to_owned()).or_default();
        *number += 1;
        format!("{word}.{number}")
    }
}

/// Whether a function's body is an inline definition, beside an external one elsewhere (C11 6.7.4p7).
fn is_inline_definition(global: &Global) -> bool {
    global.definition().is_some()
        && global.is_inline
        && global.is_inline_only
        && !global.is_internal
        && global.name != "main"
}

impl Unit<'_> {
    /// Declares all that is defined here and may be used from outside.
    pub(super) fn declare_roots(&mut self) {
        let program = self.program;
        let is_in_assembly = |name| program.assembly.iter().any(|text| text.contains(name));
        for (id, global) in program.globals.iter().filter(|(_, global)| global.is_defined()) {
            let is_kept =
                global.attributes.used || global.linked_name().is_some_and(is_in_assembly);
            if is_kept || !global.is_internal && !is_inline_definition(global) {
                let symbol = self.symbol(id);
                self.module.symbols[symbol].keep = is_kept;
            }
        }
        self.list_in_table("init", |attributes| attributes.constructor);
        self.list_in_table("fini", |attributes| attributes.destructor);
    }

    /// Adds the functions that have a priority to a table that the start-up code runs through, in
    /// the order of their definitions. The linker sorts its parts by the numbers in their names.
    fn list_in_table(&mut self, table: &str, priority: fn(&Attributes) -> Option<u16>) {
        let members = self.program.globals.iter().filter_map(|(id, global)| {
            Some((priority(&global.attributes)?, global.definition()?.body, id))
        });
        for (priority, _, id) in std::collections::BTreeSet::from_iter(members) {
            let suffix =
                if priority == u16::MAX { String::new() } else { format!(".{priority:05}") };
            let contents = Some(vec![(0, Piece::Address(self.symbol(id), 0))]);
            let entry = ir::Variable { size: 4, align: 4, constant: false, contents };
            let name = self.symbols.unique_name(&format!(".{table}.entry"));
            let data = SymbolData::variable(name, Linkage::Internal, entry);
            let section = Some(format!(".{table}_array{suffix}"));
            self.module.symbols.push(SymbolData { section, keep: true, ..data });
        }
    }

    pub(super) fn symbol(&mut self, id: GlobalId) -> Symbol {
        if let Some(symbol) = self.symbols.by_global[id] {
            return symbol;
        }
        let global = &self.program.globals[id];
        let symbol = match global.linked_name().and_then(|name| self.symbols.renamed.get(name)) {
            Some(&owner) if owner != id => self.symbol(owner),
            _ => {
                let name = global
                    .linked_name()
                    .map_or_else(|| self.symbols.unique_name(&global.name), String::from);
                let is_defined = global.is_defined() && !is_inline_definition(global);
                self.declare(id, name, self.linkage(global, is_defined), is_defined)
            }
        };
        self.symbols.by_global[id] = Some(symbol);
        symbol
    }

    /// The symbol to call. An inline definition serves calls, but its address is the external one's.
    pub(super) fn callee(&mut self, id: GlobalId) -> Symbol {
        let global = &self.program.globals[id];
        if !is_inline_definition(global) {
            return self.symbol(id);
        }
        self.symbols.inline_copies.get(&id).copied().unwrap_or_else(|| {
            let symbol =
                self.declare(id, format!("{}.inline", global.name), Linkage::Internal, true);
            self.symbols.inline_copies.insert(id, symbol);
            symbol
        })
    }

    fn linkage(&self, global: &Global, is_defined: bool) -> Linkage {
        let is_common = global.attributes.common.unwrap_or(self.options.common)
            && global.attributes.section.is_none();
        match global.contents {
            _ if global.is_internal && is_defined => Linkage::Internal,
            _ if global.attributes.weak => Linkage::Weak,
            Contents::Tentative if is_common => Linkage::Common,
            _ => Linkage::External,
        }
    }

    fn declare(
        &mut self,
        id: GlobalId,
        name: String,
        linkage: Linkage,
        is_defined: bool,
    ) -> Symbol {
        let global = &self.program.globals[id];
        let mut data = if self.program.types.is_function(global.ty) {
            let signature = self.signature(global);
            let kind = SymbolKind::Function(signature.clone(), self.attributes(id, &signature));
            SymbolData { kind, ..SymbolData::function(name, linkage, signature) }
        } else {
            let is_ours = is_defined && !matches!(linkage, Linkage::Weak | Linkage::Common);
            SymbolData::variable(name, linkage, self.variable(global, is_ours))
        };
        data.section = global.attributes.section.map(|name| self.ast.string_text(name));
        let symbol = self.module.symbols.push(data);
        if is_defined {
            self.symbols.undefined.push_back((id, symbol));
        }
        symbol
    }

    /// How an argument of this type travels. A narrow integer is extended to a word.
    pub(super) fn parameter(&self, ty: Type) -> Parameter {
        let types = &self.program.types;
        let (size, align) = (types.bytes(ty), types.align_of(ty.unqualified()));
        match types.machine(ty) {
            ir::Type::Void => Parameter::ByValue { size, align },
            ir::Type::I8 | ir::Type::I16 => Parameter::Scalar(ir::Type::I32),
            scalar => Parameter::Scalar(scalar),
        }
    }

    /// The same for a named parameter of a function with this result. clang passes a structure as
    /// words, and does not pad them for the hidden argument that a result with lanes has here.
    pub(super) fn named_parameter(&self, ty: Type, result: Type) -> Parameter {
        match self.parameter(ty) {
            Parameter::ByValue { size, align } if self.program.types.has_lanes(result) => {
                Parameter::ByValue { size, align: align.min(4) }
            }
            parameter => parameter,
        }
    }

    /// What a function of this result type returns. For a structure that is its hidden argument.
    pub(super) fn result(&self, ty: Type) -> ir::Type {
        if ty.is_void() { ir::Type::Void } else { self.parameter(ty).ty() }
    }

    fn signature(&self, function: &Global) -> ir::Signature {
        let declared = self.program.types.signature(function.ty).expect("this is a function");
        let mut parameters = Vec::new();
        if self.program.types.is_in_memory(declared.result) {
            parameters.push(Parameter::Scalar(ir::Type::Ptr));
        }
        let parameter = |ty| self.named_parameter(ty, declared.result);
        match function.definition() {
            Some(body) => parameters.extend(body.parameters.iter().map(|&(_, ty)| parameter(ty))),
            None => parameters.extend(declared.parameters.iter().copied().map(parameter)),
        }
        // The start-up code takes an exit status even from `void main()`.
        let is_void_main = function.name == "main" && declared.result.is_void();
        let result = if is_void_main { Type::INT } else { declared.result };
        ir::Signature { parameters, result: self.result(result), variadic: declared.variadic }
    }

    fn attributes(&self, id: GlobalId, signature: &ir::Signature) -> ir::Attributes {
        let (types, global) = (&self.program.types, &self.program.globals[id]);
        let declared @ Attributes { no_return, returns_twice, interrupt, .. } = global.attributes;
        // `const` and `pure` speak of C's values, and structures travel through memory.
        let returns_record = types
            .signature(global.ty)
            .is_some_and(|signature| types.is_in_memory(signature.result));
        let is_record = |parameter: &Parameter| matches!(parameter, Parameter::ByValue { .. });
        let effects = match declared.effects {
            _ if returns_record || no_return => Effects::Any,
            effects if signature.parameters.iter().any(is_record) => effects.max(Effects::Reads),
            effects => effects,
        };
        let inlining = match declared.inlining {
            _ if declared.naked => Inlining::Never,
            Inlining::Default if global.is_inline => Inlining::Hint,
            inlining => inlining,
        };
        let mut attributes =
            ir::Attributes { inlining, effects, no_return, returns_twice, interrupt };
        if let Some(name) = self.program.library_name(id) {
            library::add_attributes(name, self.options.freestanding, &mut attributes);
        }
        attributes
    }

    /// A variable, as yet without contents. If it `is_ours`, no other definition can replace it.
    fn variable(&self, global: &Global, is_ours: bool) -> ir::Variable {
        let types = &self.program.types;
        let size = types.bytes(global.ty);
        let mut align = types.align_of(global.ty).max(global.attributes.alignment.unwrap_or(1));
        // Word alignment lets an array or a structure be copied a word at a time.
        let is_text = global.origin == Origin::Text;
        if is_ours && size >= 4 && global.attributes.section.is_none() && !is_text {
            align = align.max(4);
        }
        let element = types.innermost_element(global.ty);
        let constant = is_text || element.is_const() && !types.has_volatile_part(element);
        ir::Variable { size, align, constant, contents: None }
    }

    pub(super) fn define_variable(&mut self, id: GlobalId, symbol: Symbol) {
        let image = match &self.program.globals[id].contents {
            Contents::Data(image) => &image[..],
            _ => &[],
        };
        let piece = |(offset, datum): &(u32, Datum)| match *datum {
            Datum::Bytes(ref bytes) => (*offset, Piece::Bytes(bytes.clone())),
            Datum::Address(global, addend) => {
                (*offset, Piece::Address(self.symbol(global), addend))
            }
        };
        let contents = image.iter().map(piece).collect();
        if let SymbolKind::Variable(variable) = &mut self.module.symbols[symbol].kind {
            variable.size = variable.size.max(self.program.globals[id].initialized_size);
            variable.contents = Some(contents);
        }
    }
}
