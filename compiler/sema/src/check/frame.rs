//! The built-in functions of the book's chapter 9: the frame, the return address, and its example
//! of an intrinsic.

use cpu0_ir::{FramePart, HANDLER_RETURN};

use super::Checker;
use super::builtin::BuiltinCall;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Signature, Type};

impl<'a> Checker<'a> {
    pub(super) fn frame_builtin(&mut self, call: BuiltinCall<'a, '_>) -> Option<ExprId> {
        let BuiltinCall { name, arguments, span } = call;
        let part = match (name, arguments) {
            ("frame_address" | "return_address", &[level]) if self.integer_of(level) != Some(0) => {
                let message = format!(
                    "'__builtin_{name}' is supported only with the constant 0, since frames form no chain"
                );
                return Some(self.invalid(self.span_of(level), message));
            }
            ("frame_address", [_]) => FramePart::Base,
            ("return_address", [_]) => FramePart::ReturnAddress,
            ("dwarf_cfa", []) => FramePart::Top,
            ("extract_return_addr" | "frob_return_addr", &[address]) => {
                return Some(self.argument(address, Type::VOID_POINTER));
            }
            ("eh_return", [_, _]) => {
                let types = [Type::VOID, Type::LONG, Type::VOID_POINTER];
                return Some(self.hidden_call(HANDLER_RETURN, types, call));
            }
            ("cpu0_gcd", [_, _]) => {
                return Some(self.hidden_call("__cpu0_gcd", [Type::INT; 3], call));
            }
            _ => return None,
        };
        Some(self.node(ExprKind::Frame(part), Type::VOID_POINTER, span))
    }

    /// A call of a function that the program has not declared.
    fn hidden_call(
        &mut self,
        name: &'a str,
        [result, first, second]: [Type; 3],
        call: BuiltinCall,
    ) -> ExprId {
        let parameters = [first, second].into_iter().collect();
        let signature = Signature { result, parameters, variadic: false, has_prototype: true };
        let function = self.assumed_function(name, signature, call.span);
        self.program.globals[function].attributes.no_return = name == HANDLER_RETURN;
        let function = self.global(function, call.span);
        let callee = self.rvalue(function);
        self.checked_call(callee, call.arguments.to_vec(), call.span)
    }
}
