//! Operands: names, literals and constant expressions.
//!
//! A constant expression is translated like the instruction of the same name, at the top of the
//! entry block, where it is available to all.

use cpu0_ir::{Type, Value};

use super::Reader;
use super::body::Parts;
use super::integers::Integer;
use super::literals::literal;
use super::statements::EXPRESSIONS;
use super::tokens::{Kind, Parsed};
use super::types::Ty;

pub(super) type Typed = (Ty, Parts);

/// Whether a word can start a constant, and so ends a list of attributes.
pub(super) fn starts_constant(word: &str) -> bool {
    let names = ["null", "true", "false", "undef", "poison", "zeroinitializer", "c", "splat"];
    let addresses = ["blockaddress", "dso_local_equivalent", "no_cfi"];
    names.iter().chain(&addresses).chain(&EXPRESSIONS).any(|&start| start == word)
        || word.get(1..3) == Some("0x")
}

impl<'a> Reader<'a> {
    /// Skips the words between an opcode and its first type, and gives the last, which may be a
    /// predicate. A flag only ever permits more, so one that we do not know can be dropped too.
    pub fn skip_flags(&mut self) -> &'a str {
        let mut last = "";
        loop {
            let (token, next) = (self.tokens.peek(), self.tokens.ahead(1));
            let is_value =
                next.kind == Kind::Local && !self.type_definitions.contains_key(next.text);
            let is_word = token.word().starts_with(|first: char| first.is_ascii_lowercase());
            if !is_word || token.starts_type() || is_value {
                return last;
            }
            last = self.tokens.advance().word();
            if last == "inrange" {
                self.tokens.skip_parentheses();
            }
        }
    }

    /// One or more, with commas between them.
    pub fn typed_operands(&mut self) -> Parsed<Vec<Typed>> {
        let mut operands = vec![self.typed_operand()?];
        while self.tokens.another_operand() {
            operands.push(self.typed_operand()?);
        }
        Ok(operands)
    }

    /// An odd width is zero-extended in its container, which `undef` might not be.
    pub fn undefined(&mut self, ty: &Ty) -> Parts {
        let undefined = |scalar: Ty| match scalar.container() {
            container if container.bits() == scalar.bits() => self.body.function.undef(container),
            container => self.body.function.constant(container, 0),
        };
        ty.scalars().into_iter().map(undefined).collect()
    }

    pub fn typed_operand(&mut self) -> Parsed<Typed> {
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
            (_, "undef" | "poison") => Ok(self.undefined(ty)),
            (_, "blockaddress") => self.block_address().map(|address| vec![address]),
            (_, "dso_local_equivalent" | "no_cfi") => self.nested(|reader| reader.operand(ty)),
            (_, "splat") => {
                self.tokens.expect("(")?;
                let (_, lane) = self.nested(Self::typed_operand)?;
                self.tokens.expect(")").map(|()| lane.repeat(ty.lane_count() as usize))
            }
            (_, "c") => {
                let bytes = self.tokens.string("a string")?.bytes();
                Ok(bytes.into_iter().map(|byte| function.constant(Type::I8, byte.into())).collect())
            }
            (_, word) if let Some(words) = literal(word, ty) => {
                let word = |index| words.get(index as usize).copied().unwrap_or(0);
                Ok(match ty {
                    Ty::Float(ty) => {
                        vec![function.constant(*ty, u64::from(word(1)) << 32 | u64::from(word(0)))]
                    }
                    _ => Integer::from_words(&mut self.body.builder(), ty.bits(), word).parts,
                })
            }
            (_, word) if EXPRESSIONS.contains(&word) => {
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
        let is_packed = self.tokens.ahead(1).word() == "{" && self.tokens.eat("<");
        let brackets = [("[", "]"), ("{", "}"), ("<", ">")];
        let Some((_, close)) = brackets.into_iter().find(|pair| self.tokens.eat(pair.0)) else {
            return self.tokens.expected("a list of members");
        };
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
