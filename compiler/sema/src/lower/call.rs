//! Calls, and the callee's side of variadic arguments.

use cpu0_ir::{self as ir, BinaryOp, CastOp, Op, Parameter, Value};

use super::function::Lowerer;
use super::place::Place;
use crate::tree::{Expr, ExprId, ExprKind, GlobalId};
use crate::types::Type;

impl Lowerer<'_, '_> {
    /// A scalar as it is passed or returned: extended to a word at least.
    pub(super) fn widened(&mut self, expr: ExprId) -> Value {
        let (value, ty) = (self.value(expr), self.program[expr].ty);
        if self.builder.function.ty(value).bits() < 32 {
            self.builder.resize(value, ir::Type::I32, self.types.is_signed(ty))
        } else {
            value
        }
    }

    /// The reverse of [`Self::widened`].
    pub(super) fn narrow(&mut self, value: Value, ty: Type) -> Value {
        self.builder.cast(CastOp::Truncate, value, self.types.machine(ty))
    }

    /// A structure is returned into `destination`.
    pub(super) fn call(&mut self, call: ExprId, destination: Option<Place>) -> Value {
        let (program, types) = (self.program, self.types);
        let Expr { kind: ExprKind::Call { callee, arguments }, ty: result, span } = program[call]
        else {
            unreachable!("only a call is called")
        };
        let is_function = |&global: &GlobalId| types.is_function(program.globals[global].ty);
        let function = program.addressed_global(callee).filter(is_function);
        if !self.unit.options.freestanding
            && let Some(name) = function.and_then(|function| program.library_name(function))
            && let Some(value) = self.memory_function(name, &program[arguments], result)
        {
            return value;
        }
        let symbol = function.map(|function| self.unit.callee(function));
        let address = match symbol {
            Some(symbol) => self.builder.function.global(symbol),
            None => self.value(callee),
        };
        let hidden = destination.into_iter().flat_map(|it| [it.address, self.builder.word(0)]);
        let mut passed = Vec::from_iter(self.unit.returned(result).hidden_parameters().zip(hidden));
        let signature = types.pointee(program[callee].ty).and_then(|ty| types.signature(ty));
        let named_arguments = signature
            .filter(|signature| signature.variadic)
            .map(|signature| (passed.len() + signature.parameters.len()) as u32);
        let (first, arguments) = (passed.len(), program[arguments].iter());
        if self.unit.options.contrary {
            passed.extend(arguments.rev().map(|&argument| self.argument(argument)));
            passed[first..].reverse();
        } else {
            passed.extend(arguments.map(|&argument| self.argument(argument)));
        }
        self.locate(span);
        let call = ir::Call { callee: address, arguments: passed, named_arguments };
        let value = self.builder.emit(Op::Call(Box::new(call)), self.unit.result(result));
        destination.into_iter().for_each(|place| self.receive_result(place, result, value));
        if symbol.is_some_and(|symbol| self.unit.module.symbols[symbol].attributes().no_return) {
            self.terminate(Op::Unreachable);
        }
        if self.types.is_integer(result) { self.narrow(value, result) } else { value }
    }

    fn argument(&mut self, argument: ExprId) -> (Parameter, Value) {
        let ty = self.program[argument].ty;
        let parameter = self.unit.parameter(ty);
        let Parameter::ByValue { size, align } = parameter else {
            return (parameter, self.widened(argument));
        };
        let place = self.place(argument);
        if place.align >= align && !place.is_volatile {
            return (parameter, place.address);
        }
        let copy = self.temporary(ty);
        self.copy(copy, place, size);
        (parameter, copy.address)
    }

    /// `memcpy` and `memset` of a constant size are instructions, which the optimiser sees through.
    fn memory_function(&mut self, name: &str, arguments: &[ExprId], result: Type) -> Option<Value> {
        let (&[to, from, size], Type::VOID_POINTER) = (arguments, result) else { return None };
        let size = u32::try_from(self.program.constant(size)?).ok()?;
        let types = [to, from].map(|argument| self.types.machine(self.program[argument].ty));
        match (name, types) {
            ("memcpy", [ir::Type::Ptr, ir::Type::Ptr]) => {
                let (to, from) = (self.bytes_at(to), self.bytes_at(from));
                self.copy(to, from, size);
                Some(to.address)
            }
            ("memset", [ir::Type::Ptr, ir::Type::I32]) => {
                let (to, byte) = (self.bytes_at(to), self.value(from));
                let byte = self.narrow(byte, Type::CHAR);
                self.fill(to, byte, size);
                Some(to.address)
            }
            _ => None,
        }
    }

    /// What a pointer points to, as bytes. A pointer to a structure is trusted to be aligned, but
    /// not one to a scalar: `memcpy` is how programs read those from odd addresses.
    fn bytes_at(&mut self, pointer: ExprId) -> Place {
        let pointer = self.program.uncast(pointer);
        let Expr { kind, ty, .. } = self.program[pointer];
        if let ExprKind::Address(object) = kind
            && !matches!(self.program[object].kind, ExprKind::Dereference(_))
        {
            let place = self.place(object);
            return Place::new(place.address, place.align);
        }
        let record = self.types.pointee(ty).filter(|&target| self.types.is_record(target));
        Place::new(self.value(pointer), record.map_or(1, |record| self.types.align_of(record)))
    }

    /// Steps a `va_list` over an argument, as [`ir::argument_offsets`] lays them out.
    pub(super) fn next_argument(&mut self, list: ExprId, ty: Type) -> Place {
        let list = self.place(list);
        let mut address = self.load(list, Type::VA_LIST);
        let size = self.types.bytes(ty);
        let align = if size == 0 { 4 } else { self.types.align_of(ty).clamp(4, 8) };
        if align == 8 {
            let number = self.builder.cast(CastOp::Bitcast, address, ir::Type::I32);
            let padding = self.builder.binary_constant(BinaryOp::And, number, 4);
            address = self.builder.ptr_add(address, padding);
        }
        let next = self.builder.offset(address, size.next_multiple_of(4));
        self.store(list, Type::VA_LIST, next);
        Place { may_alias: true, ..Place::new(address, align) }
    }
}
