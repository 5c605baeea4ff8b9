//! Describes the functions and static variables of the source, with their types. Under `-g` it
//! also tells where they stand, and what the functions declare.

use std::sync::Arc;

use cpu0_ir::debug::{self, Encoding, Entity, Scope, SourceType, Storage, TypeIndex, Visibility};
use cpu0_ir::{Function, Op, Symbol};
use cpu0_syntax::{Name, Span, with_stack};
use rustc_hash::FxHashMap;

use super::Unit;
use crate::tree::{Contents, Definition, GlobalId, LocalId, Origin, Stmt, StmtId, StmtKind};
use crate::types::{Enum, Integer, Kind, Length, Qualifiers, Record, Type};

/// Readers of the description recurse over its scopes, so a block with this many levels of them
/// inside it gives its variables to the block around it.
const MAX_SCOPE_HEIGHT: u32 = 256;

struct Describer<'a, 'u> {
    unit: &'u mut Unit<'a>,
    description: debug::Unit,
    entities: FxHashMap<GlobalId, usize>,
    indices: FxHashMap<Type, TypeIndex>,
    /// Types that have an index and are yet to be described. Records may form long cycles.
    undescribed: Vec<(Type, TypeIndex)>,
}

impl Unit<'_> {
    /// `defined` lists each function and variable that was lowered.
    pub(super) fn describe(&mut self, defined: &[(GlobalId, Symbol)]) {
        let program = self.program;
        let is_named = |&(global, _): &(GlobalId, Symbol)| {
            matches!(program.globals[global].origin, Origin::Linked | Origin::StaticLocal)
        };
        let named: Vec<_> = defined.iter().copied().filter(is_named).collect();
        let entities: FxHashMap<_, _> =
            named.iter().enumerate().map(|(index, &(global, _))| (global, index)).collect();
        let unused = program.globals.iter().filter(|(id, global)| {
            let is_data = matches!(global.contents, Contents::Tentative | Contents::Data(_));
            is_data && global.origin == Origin::Linked && !entities.contains_key(id)
        });
        let unused: Vec<_> = unused.map(|(id, _)| id).collect();
        let (functions, bodies) =
            (self.module.bodies(), std::mem::take(&mut self.module.functions));
        let mut describer = Describer {
            unit: self,
            description: debug::Unit::default(),
            entities,
            indices: FxHashMap::default(),
            undescribed: Vec::new(),
        };
        for &(global, symbol) in &named {
            describer.entity(global, functions[symbol].map(|position| &bodies[position]));
        }
        unused.into_iter().for_each(|global| describer.entity(global, None));
        while let Some((ty, index)) = describer.undescribed.pop() {
            describer.description.types[index] = describer.source_type(ty);
        }
        let description = describer.description;
        let mut texts = if self.options.debug { self.sources.texts() } else { Vec::new() };
        texts.retain(|(name, _)| self.files.contains_key(name.as_str()));
        let unit = Arc::new(debug::Unit { files: self.module.files.clone(), texts, ..description });
        self.module.functions = bodies;
        for (entity, &(_, symbol)) in named.iter().enumerate() {
            self.module.symbols[symbol].source =
                Some(debug::Source { unit: Arc::clone(&unit), entity });
        }
    }
}

impl Describer<'_, '_> {
    fn entity(&mut self, id: GlobalId, function: Option<&Function>) {
        let global = &self.unit.program.globals[id];
        let visibility = match global.origin {
            Origin::StaticLocal => Visibility::Scope,
            _ if global.is_internal => Visibility::Unit,
            _ => Visibility::Program,
        };
        let body = match (&global.contents, function) {
            (Contents::Code(definition), Some(function)) if self.unit.options.debug => {
                Some(self.body(definition, function, global.span))
            }
            _ => None,
        };
        let location = self.unit.options.debug.then(|| self.unit.location(global.span));
        let (name, ty) = (global.name.clone(), self.index(global.ty));
        let location = location.unwrap_or_default();
        self.description.entities.push(Entity { name, ty, location, visibility, body });
    }

    fn body(&mut self, definition: &Definition, function: &Function, name: Span) -> Scope {
        let mut scope = self.scope(name.to(definition.end));
        for &(local, _) in &definition.parameters {
            scope.variables.extend(self.local(local, function));
        }
        if let StmtKind::Block(statements) = &self.unit.program.statements[definition.body].kind {
            self.collect(statements, function, &mut scope);
        }
        scope
    }

    fn scope(&mut self, span: Span) -> Scope {
        let [start, end] = [span, span.last().span()].map(|span| self.unit.location(span));
        Scope { start, end, ..Scope::default() }
    }

    /// Adds what some statements declare to a scope, and returns how many levels of scopes that
    /// makes. A block without variables is no scope.
    fn collect(&mut self, statements: &[StmtId], function: &Function, scope: &mut Scope) -> u32 {
        let height = |&statement| with_stack(|| self.collect_one(statement, function, scope));
        statements.iter().map(height).max().unwrap_or(0)
    }

    fn collect_one(&mut self, statement: StmtId, function: &Function, scope: &mut Scope) -> u32 {
        let Stmt { kind, span } = &self.unit.program.statements[statement];
        match *kind {
            StmtKind::Block(ref statements) => {
                let (first_variable, first_scope) = (scope.variables.len(), scope.scopes.len());
                let height = self.collect(statements, function, scope);
                if scope.variables.len() == first_variable || height == MAX_SCOPE_HEIGHT {
                    return height;
                }
                let variables = scope.variables.split_off(first_variable);
                let scopes = scope.scopes.split_off(first_scope);
                scope.scopes.push(Scope { variables, scopes, ..self.scope(*span) });
                return height + 1;
            }
            StmtKind::Declare(local, _) | StmtKind::DeclareArray(local, _) => {
                scope.variables.extend(self.local(local, function))
            }
            StmtKind::DeclareStatic(global) => scope.variables.extend(self.static_local(global)),
            StmtKind::If { then, otherwise: Some(otherwise), .. } => {
                return self.collect(&[then, otherwise], function, scope);
            }
            StmtKind::If { then, .. } => return self.collect(&[then], function, scope),
            StmtKind::Loop(ref iteration) => {
                return self.collect(&[iteration.body], function, scope);
            }
            StmtKind::Switch(ref switch) => return self.collect(&[switch.body], function, scope),
            _ => {}
        }
        0
    }

    fn local(&mut self, id: LocalId, function: &Function) -> Option<debug::Variable> {
        let local = &self.unit.program.locals[id];
        let storage = match function[self.unit.addresses[id]?] {
            Op::Slot(slot) if self.unit.program.types.is_variable_array(local.ty) => {
                Storage::BehindSlot(slot)
            }
            Op::Slot(slot) => Storage::Slot(slot),
            Op::Param(position) => Storage::Parameter(position),
            _ => return None,
        };
        let (name, location) = (self.text(local.name)?, self.unit.location(local.span));
        let (ty, is_parameter) = (self.index(local.ty), local.is_parameter);
        Some(debug::Variable { name, ty, location, is_parameter, storage })
    }

    fn static_local(&mut self, id: GlobalId) -> Option<debug::Variable> {
        let (global, storage) =
            (&self.unit.program.globals[id], Storage::Static(*self.entities.get(&id)?));
        let location = self.unit.location(global.span);
        let (name, ty) = (global.name.clone(), self.index(global.ty));
        Some(debug::Variable { name, ty, location, is_parameter: false, storage })
    }

    fn text(&self, name: Option<Name>) -> Option<String> {
        name.map(|name| self.unit.ast[name].to_owned())
    }

    fn index(&mut self, ty: Type) -> TypeIndex {
        let mut plain = ty.unqualified();
        plain.qualifiers = ty.qualifiers - Qualifiers::RESTRICT - Qualifiers::ATOMIC;
        *self.indices.entry(plain).or_insert_with(|| {
            self.undescribed.push((plain, self.description.types.len()));
            self.description.types.push(SourceType::Void);
            self.description.types.len() - 1
        })
    }

    fn source_type(&mut self, mut ty: Type) -> SourceType {
        let types = &self.unit.program.types;
        let base = |encoding| SourceType::Base {
            name: types.spell_base(ty, &self.unit.ast.names),
            size: types.bytes(ty),
            encoding,
        };
        match types.kind(ty) {
            _ if ty.is_const() => {
                ty.qualifiers -= Qualifiers::CONST;
                SourceType::Const(self.index(ty))
            }
            _ if ty.is_volatile() => SourceType::Volatile(self.index(ty.unqualified())),
            Kind::Error | Kind::Void => SourceType::Void,
            Kind::Integer(_) if ty.is(Type::BOOL) => base(Encoding::Boolean),
            Kind::Integer(integer) => base(match (integer.signed, types.is_character(ty)) {
                (true, true) => Encoding::SignedCharacter,
                (false, true) => Encoding::UnsignedCharacter,
                (true, false) => Encoding::Signed,
                (false, false) => Encoding::Unsigned,
            }),
            Kind::Floating(_) => base(Encoding::Float),
            Kind::Complex(real) => self.complex(ty, real),
            Kind::Vector(vector) => {
                SourceType::Array { element: self.index(vector.element), count: Some(vector.count) }
            }
            Kind::Enum(id) => {
                let Enum { tag, underlying, ref enumerators, .. } = types.enums[id];
                let named = |&(name, value): &(Name, _)| (self.unit.ast[name].to_owned(), value);
                let values = enumerators.iter().map(named).collect();
                let underlying = self.index(underlying.map_or(Type::UNSIGNED, Integer::ty));
                SourceType::Enumeration { name: self.text(tag), underlying, values }
            }
            Kind::Null => SourceType::Pointer(self.index(Type::VOID)),
            Kind::Pointer(target) => SourceType::Pointer(self.index(target)),
            Kind::Array(element, length) => {
                let count = if let Length::Fixed(count) = length { Some(count) } else { None };
                SourceType::Array { element: self.index(element), count }
            }
            Kind::Function(_) => {
                let signature = types.signature(ty).expect("this is a function");
                let parameters = signature
                    .has_prototype
                    .then(|| signature.parameters.iter().map(|&ty| self.index(ty)).collect());
                let result = self.index(signature.result);
                SourceType::Function { result, parameters, variadic: signature.variadic }
            }
            Kind::Record(id) => self.record(&types.records[id]),
        }
    }

    /// A complex number shows as a structure of its two parts.
    fn complex(&mut self, ty: Type, real: Type) -> SourceType {
        let types = &self.unit.program.types;
        let members =
            [("real", 0), ("imag", types.bytes(real))].map(|(name, offset)| debug::Member {
                name: Some(name.into()),
                ty: self.index(real),
                bit_offset: u64::from(offset) * 8,
                bit_width: None,
            });
        let (size, members) = (Some(types.bytes(ty)), members.into());
        self.description.types.push(SourceType::Record {
            name: None,
            is_union: false,
            size,
            members,
        });
        let name = types.spell_base(ty, &self.unit.ast.names);
        SourceType::Alias { name, target: self.description.types.len() - 1 }
    }

    /// A record without a tag goes by the name of its typedef.
    fn record(&mut self, record: &Record) -> SourceType {
        let members = record.members.iter().map(|member| debug::Member {
            name: self.text(member.name),
            ty: self.index(member.ty),
            bit_offset: u64::from(member.offset) * 8
                + member.bits.map_or(0, |bits| bits.first_bit.into()),
            bit_width: member.bits.map(|bits| bits.width.into()),
        });
        let (members, size) = (members.collect(), record.size.map(|size| size as u32));
        let (name, is_union) = (self.text(record.tag), record.is_union);
        let described = SourceType::Record { name, is_union, size, members };
        let (None, Some(name)) = (record.tag, self.text(record.typedef_name)) else {
            return described;
        };
        self.description.types.push(described);
        SourceType::Alias { name, target: self.description.types.len() - 1 }
    }
}
