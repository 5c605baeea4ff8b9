//! The frame of a function: its parameters, its locals and its returns.

use std::collections::BTreeMap;

use cpu0_ir::{self as ir, Block, Builder, Symbol, Value};
use cpu0_syntax::{Diagnostic, Position, Span, warnings};

use super::Unit;
use super::blocks::Layout;
use super::place::Place;
use super::uninitialized::Watched;
use crate::tree::{
    Definition, Expr, ExprId, ExprKind, GlobalId, GuardId, InitializerId, LocalId, Program,
};
use crate::types::{MAX_OBJECT_SIZE, Type, Types};

/// The state of lowering one function.
pub(super) struct Lowerer<'a, 'f> {
    pub unit: &'f mut Unit<'a>,
    pub program: &'a Program,
    pub types: &'a Types,
    pub builder: Builder<'f>,
    pub layout: Layout,
    /// The position that was last looked up.
    located: (Position, ir::Location),
    /// The innermost guard around the current statement.
    pub guard: Option<GuardId>,
    /// Where a structure is returned.
    result: Option<Place>,
    /// For each statement expression, and for the function: the block that its computed jumps go
    /// through, and the place of the label's number.
    pub dispatchers: BTreeMap<Option<GuardId>, (Block, Place)>,
    /// The values of `OldValue` and `Operand`, while an update computes its result.
    pub update: Option<(Value, Value)>,
    /// Present if uninitialised variables are to be found.
    pub watched: Option<Watched>,
}

impl Unit<'_> {
    pub(super) fn function(
        &mut self,
        id: GlobalId,
        definition: &Definition,
        symbol: Symbol,
    ) -> ir::Function {
        let (program, global) = (self.program, &self.program.globals[id]);
        let result =
            program.types.signature(global.ty).map_or(Type::VOID, |signature| signature.result);
        let signature = self.module.symbols[symbol].signature().expect("this is a function");
        let mut function = ir::Function::new(symbol, signature);
        function.location = self.location(global.span);
        let is_watching = [warnings::UNINITIALIZED, warnings::MAYBE_UNINITIALIZED]
            .into_iter()
            .any(|warning| self.options.warnings.asks_for(warning));
        let watched = is_watching.then(Watched::default);
        let layout = Layout::new(&mut function);
        let (block, location) = (function.entry(), function.location);
        let builder = Builder { function: &mut function, block, location };
        let mut lowerer = Lowerer {
            unit: self,
            program,
            types: &program.types,
            builder,
            layout,
            located: (global.span.start, location),
            guard: None,
            result: None,
            dispatchers: BTreeMap::new(),
            update: None,
            watched,
        };

        let is_naked = global.attributes.naked;
        if !is_naked {
            lowerer.receive_parameters(definition, result);
        }
        lowerer.statement(definition.body);
        if is_naked {
            lowerer.terminate(ir::Op::Unreachable);
        }
        let last_block = lowerer.builder.block;
        lowerer.locate(definition.end);
        lowerer.return_statement(None);
        lowerer.dispatch(&definition.numbered_labels);
        let Lowerer { layout, watched, .. } = lowerer;
        let reaches_end = layout.finish(&mut function)[last_block].is_some();
        if let Some(watched) = watched {
            self.warn_of_uninitialized(&function, watched);
        }

        // `main` returns 0 at its end (C11 5.1.2.2.3).
        let name = &global.name;
        if is_naked && !function.make_naked() {
            let message = format!(
                "'{name}' is naked, so it may hold only 'asm' statements whose operands are constants"
            );
            self.diagnostics.push(Diagnostic::error(global.span, message));
        }
        if reaches_end && !result.is_void() && name != "main" {
            let message = format!("'{name}' can reach its end without returning a value");
            self.diagnostics.push(Diagnostic::warning(
                warnings::RETURN_TYPE,
                definition.end,
                message,
            ));
        }
        let sizes =
            function.slots.values().map(|slot| u64::from(slot.size) + u64::from(slot.align));
        if sizes.sum::<u64>() > MAX_OBJECT_SIZE {
            let message =
                format!("the variables of '{name}' take more than {MAX_OBJECT_SIZE} bytes");
            self.diagnostics.push(Diagnostic::error(global.span, message));
        }
        function
    }
}

impl Lowerer<'_, '_> {
    /// Gives the instructions from now on this source location.
    pub(super) fn locate(&mut self, span: Span) {
        // A call often starts where its statement does, and the search is the costly part.
        if self.located.0 != span.start {
            self.located = (span.start, self.unit.location(span));
        }
        self.builder.location = self.located.1;
    }

    fn receive_parameters(&mut self, definition: &Definition, result: Type) {
        let mut incoming = self.builder.function.parameters.clone().into_iter();
        if self.types.is_in_memory(result) {
            self.result = incoming.next().map(|address| self.place_at(address, result));
        }
        for (&(local, passed), value) in definition.parameters.iter().zip(incoming) {
            let ty = self.program.locals[local].ty;
            if let Some(name) = self.program.locals[local].name {
                self.builder.function.names.insert(value, self.unit.ast[name].to_owned());
            }
            let align = match self.unit.named_parameter(passed, result) {
                ir::Parameter::ByValue { align, .. } => align.min(8),
                ir::Parameter::Scalar(_) => 4,
            };
            if !self.types.is_in_memory(ty) {
                let (place, narrowed) = (self.local(local), self.narrow(value, passed));
                let value = self.convert(narrowed, passed, ty);
                self.store(place, ty, value);
            } else if self.types.align_of(ty) <= align {
                self.unit.addresses[local] = Some(value);
            } else {
                let (place, source) = (self.local(local), Place::new(value, align));
                self.copy(place, source, self.types.bytes(ty));
            }
        }
    }

    /// The place of a local. Its slot is made when it is first asked for.
    pub(super) fn local(&mut self, id: LocalId) -> Place {
        let local = &self.program.locals[id];
        let is_variable_array = self.types.is_variable_array(local.ty);
        let address = self.unit.addresses[id].unwrap_or_else(|| {
            let name = local.name.map_or("", |name| &self.unit.ast[name]);
            // The slot of a variable-length array holds a pointer to it.
            let Place { address, .. } = match is_variable_array {
                true => self.slot(Type::VOID_POINTER, 1, name),
                false => self.slot(local.ty, local.alignment.unwrap_or(1), name),
            };
            self.unit.addresses[id] = Some(address);
            address
        });
        if is_variable_array {
            let elements = self.load(Place::new(address, 4), Type::VOID_POINTER);
            return self.place_at(elements, local.ty);
        }
        let mut place = self.place_at(address, local.ty);
        if let ir::Op::Slot(slot) = self.builder.function[address] {
            place.align = self.builder.function.slots[slot].align;
        }
        place
    }

    pub(super) fn declare(&mut self, id: LocalId, initializer: Option<InitializerId>) {
        let (place, local) = (self.local(id), &self.program.locals[id]);
        if let Some(initializer) = initializer {
            self.initialize(place, local.ty, initializer);
        } else if let (Some(watched), &ir::Op::Slot(slot)) =
            (&mut self.watched, &self.builder.function[place.address])
            && self.types.is_scalar(local.ty)
            && local.fixed_register.is_none()
        {
            watched.variables.insert(slot, id);
        }
    }

    /// Reads the scalar that an lvalue designates.
    pub(super) fn read(&mut self, object: ExprId, place: Place) -> Value {
        let Expr { kind, ty, span } = self.program[object];
        let value = self.load(place, ty);
        if let (Some(watched), ExprKind::Local(_)) = (&mut self.watched, kind) {
            watched.reads.insert(value, span);
        }
        value
    }

    /// Takes a variable-length array's elements from the stack.
    pub(super) fn allocate_array(&mut self, id: LocalId, size: ExprId) {
        let local = &self.program.locals[id];
        let (size, align) =
            (self.value(size), self.types.align_of(local.ty).max(local.alignment.unwrap_or(1)));
        let elements = self.builder.emit(ir::Op::Allocate { size, align }, ir::Type::Ptr);
        let pointer =
            self.slot(Type::VOID_POINTER, 1, local.name.map_or("", |name| &self.unit.ast[name]));
        self.unit.addresses[id] = Some(pointer.address);
        self.store(pointer, Type::VOID_POINTER, elements);
    }

    fn slot(&mut self, ty: Type, least_alignment: u32, name: &str) -> Place {
        let size = self.types.bytes(ty);
        // Word alignment lets an array or a structure be copied a word at a time.
        let align = self.types.align_of(ty).max(least_alignment).max(if size >= 4 { 4 } else { 1 });
        let slot = self.builder.function.add_slot(size, align, name);
        Place::new(self.builder.function.slot_address(slot), align)
    }

    pub(super) fn temporary(&mut self, ty: Type) -> Place {
        self.slot(ty, 1, "")
    }

    /// Without a value, a function that should have one returns zero.
    pub(super) fn return_statement(&mut self, value: Option<ExprId>) {
        let ty = self.builder.function.signature(&self.unit.module.symbols).result;
        let result = match (self.result, value) {
            (Some(place), _) => {
                if let Some(value) = value {
                    self.evaluate_into(place, value);
                }
                Some(place.address)
            }
            (None, Some(value)) => Some(self.widened(value)),
            (None, None) => (ty != ir::Type::Void).then(|| self.builder.constant(ty, 0)),
        };
        self.leave_guards(None, true);
        self.terminate(ir::Op::Return(result));
    }
}
