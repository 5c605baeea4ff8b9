//! The intrinsics of the book's chapter 9: the frame, the return address, and its own example.

use cpu0_ir::{FramePart, HANDLER_RETURN, Op, Type};

use super::Reader;
use super::body::Parts;
use super::tokens::{Parsed, Token};

/// Whether an intrinsic is one of these.
pub(super) fn is_about_frames(token: Token) -> bool {
    let starts = ["frameaddress", "returnaddress", "eh.dwarf.cfa", "eh.return.i32", "cpu0.gcd"];
    starts.iter().any(|start| token.text["llvm.".len()..].starts_with(start.as_bytes()))
}

impl<'a> Reader<'a> {
    pub fn frame_intrinsic(&mut self, token: Token<'a>) -> Parsed<Option<Parts>> {
        let values = Vec::from_iter(self.arguments()?.into_iter().flat_map(|argument| argument.1));
        let name = token.name();
        let part = match (
            name.trim_end_matches(".p0i8").trim_end_matches(".p0"),
            &self.body.types_of(&values)[..],
        ) {
            ("llvm.frameaddress", [Type::I32]) => FramePart::Base,
            ("llvm.returnaddress", [Type::I32]) => FramePart::ReturnAddress,
            ("llvm.eh.dwarf.cfa", [Type::I32]) => FramePart::Top,
            (HANDLER_RETURN, [Type::I32, Type::Ptr]) => {
                self.call_helper(HANDLER_RETURN, &values, Type::Void);
                return Ok(None);
            }
            ("llvm.cpu0.gcd" | "llvm.cpu0.gcd.soft", [Type::I32, Type::I32]) => {
                return Ok(Some(vec![self.call_helper("__cpu0_gcd", &values, Type::I32)]));
            }
            _ => return token.error(format_args!("the intrinsic @{token} is not supported")),
        };
        let message = format_args!(
            "@{token} is supported only with the constant 0, since frames form no chain"
        );
        token.ensure(self.body.function.as_constant(values[0]) == Some(0), message)?;
        Ok(Some(vec![self.body.builder().emit(Op::Frame(part), Type::Ptr)]))
    }
}
