//! Operands: names, literals and constant expressions.
//!
//! A constant expression is translated like the instruction of the same name, at the top of the
//! entry block, where it is available to all.

use cpu0_ir::{Type, Value};

use super::Reader;
use super::body::Parts;
use super::tokens::{Kind, Parsed};
use super::types::Ty;

#[rustfmt::skip]
const FLAGS: [&str; 17] = [
    "nuw", "nsw", "nusw", "exact", "inbounds", "inrange", "disjoint", "nneg", "samesign", "fast", "nnan", "ninf", "nsz", "arcp",
    "contract", "afn", "reassoc",
];

impl Reader<'_> {
    pub fn skip_flags(&mut self) {
        while FLAGS.iter().any(|flag| self.tokens.eat(flag)) {}
    }

    pub fn typed_operand(&mut self) -> Parsed<(Ty, Parts)> {
        let ty = self.value_type()?;
        self.operand(&ty).map(|parts| (ty, parts))
    }

    pub fn typed_scalar(&mut self) -> Parsed<(Ty, Value)> {
        let ty = self.value_type()?;
        self.scalar(&ty).map(|value| (ty, value))
    }

    pub fn scalar(&mut self, ty: &Ty) -> Parsed<Value> {
        self.tokens
            .peek()
            .ensure(ty.container() != Type::Void, "expected a number or a pointer")?;
        Ok(self.operand(ty)?[0])
    }

    /// An operand whose parts have the types that `ty` says.
    pub fn operand(&mut self, ty: &Ty) -> Parsed<Parts> {
        let (token, containers, mut parts) = (self.tokens.peek(), ty.containers(), Vec::new());
        if matches!(token.word(), "[" | "{" | "<") {
            self.members(ty, |reader, _, member| {
                reader.operand(member).map(|it| parts.extend(it))
            })?;
        } else {
            parts = self.plain_operand(ty, &containers)?;
        }
        let agrees = self.body.types_of(&parts) == containers;
        token.require(agrees.then_some(parts), "this value has another type")
    }

    fn plain_operand(&mut self, ty: &Ty, containers: &[Type]) -> Parsed<Parts> {
        let token = self.tokens.advance();
        let function = &mut self.body.function;
        match (token.kind, token.word()) {
            (Kind::Local, _) => self.use_value(token, ty),
            (Kind::Global, _) => self.symbol(token).map(|it| vec![self.body.function.global(it)]),
            (_, "zeroinitializer" | "null" | "false") => {
                Ok(containers.iter().map(|&part| function.constant(part, 0)).collect())
            }
            // An odd width is zero-extended in its container, which `undef` might not be.
            (_, "undef" | "poison") => {
                let undefined = |(_, part): (u32, Ty)| match part.container() {
                    container if container.bits() == part.bits() => function.undef(container),
                    container => function.constant(container, 0),
                };
                Ok(ty.parts().into_iter().map(undefined).collect())
            }
            (_, "c") => {
                let bytes = self.tokens.string("a string")?.bytes();
                Ok(bytes.into_iter().map(|byte| function.constant(Type::I8, byte.into())).collect())
            }
            (_, word) if let Some(bits) = literal(word, ty) => {
                Ok(vec![function.constant(ty.container(), bits)])
            }
            (Kind::Word, word) if word.starts_with(|first: char| first.is_ascii_lowercase()) => {
                let resume = std::mem::replace(&mut self.body.block, self.body.prologue);
                let parts = self.nested(|reader| reader.expression(token, true));
                self.body.block = resume;
                parts
            }
            _ => token.error("expected a value of the type before it"),
        }
    }

    /// The list of an aggregate constant. `read` gets the offset and the type of each member.
    pub fn members(
        &mut self,
        ty: &Ty,
        mut read: impl FnMut(&mut Self, u32, &Ty) -> Parsed<()>,
    ) -> Parsed<()> {
        let is_packed = self.tokens.eat("<");
        let close =
            if self.tokens.eat("[") { "]" } else { self.tokens.expect("{").and(Ok("}"))? };
        let mut index = 0;
        while self.tokens.more(close, index == 0)? {
            let (token, written) = (self.tokens.peek(), self.ty()?);
            let member = ty.member(index).filter(|member| member.1.size() == written.size());
            let (offset, member) = token.require(member, "the type has no such member")?;
            self.nested(|reader| read(reader, offset, member))?;
            index += 1;
        }
        let is_complete = ty.member(index).is_none();
        self.tokens.peek().ensure(is_complete, "the constant before this lacks members")?;
        if is_packed { self.tokens.expect(">") } else { Ok(()) }
    }
}

/// The bits of a number. A float is spelled as the double of the same value.
fn literal(word: &str, ty: &Ty) -> Option<u64> {
    match *ty {
        Ty::Integer(1) if word == "true" => Some(1),
        Ty::Integer(bits) => Some(word.parse::<i128>().ok()? as u64 & u64::MAX >> (64 - bits)),
        Ty::Float(ty) => {
            let bits = match word.strip_prefix("0x") {
                Some(digits) => u64::from_str_radix(digits, 16).ok()?,
                None => word.parse::<f64>().ok()?.to_bits(),
            };
            Some(match f64::from_bits(bits) {
                _ if ty == Type::F64 => bits,
                nan if nan.is_nan() => bits >> 63 << 31 | 0x7f80_0000 | bits >> 29 & 0x7f_ffff,
                number => (number as f32).to_bits().into(),
            })
        }
        _ => None,
    }
}
