//! `#define` and `#undef` (C11 6.10.3), and the table of macros.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Preprocessor;
use crate::token::{Kind, Token, flag};
use crate::{Diagnostic, Name, Names, Span, Standard, warnings};

#[derive(Default)]
pub struct Macro {
    pub name_span: Span,
    pub function_like: bool,
    /// The position of each. That of `...` is the last, and is called `__VA_ARGS__` unless it has a name.
    pub parameters: FxHashMap<Name, usize>,
    pub variadic: bool,
    /// `#` and `##` are flags on their operands, and a parameter is a token of its own kind.
    pub body: Vec<Token>,
    pub body_span: Span,
    /// The body has no parameter and no operator, so it needs only to be copied.
    pub is_plain: bool,
    /// Its value is computed, by its name.
    pub is_builtin: bool,
}

impl Macro {
    /// Whether one may be defined while the other is (6.10.3p2).
    fn is_same(&self, other: &Macro, names: &Names) -> bool {
        let same_token = |(one, two): (&Token, &Token)| {
            (one.kind, one.flags) == (two.kind, two.flags)
                && (one.name == two.name || one.spelling(names) == two.spelling(names))
        };
        (self.function_like, self.variadic, self.is_builtin, self.body.len())
            == (other.function_like, other.variadic, other.is_builtin, other.body.len())
            && self.parameters == other.parameters
            && self.body.iter().zip(&other.body).all(same_token)
    }
}

/// Indexed by name, since every identifier of the program is looked up here.
#[derive(Default)]
pub struct Macros {
    definitions: Vec<Option<Arc<Macro>>>,
    active: Vec<bool>,
}

impl Macros {
    pub(super) fn get(&self, name: Name) -> Option<&Arc<Macro>> {
        self.definitions.get(name.index())?.as_ref()
    }

    pub(super) fn set(&mut self, name: Name, definition: Option<Arc<Macro>>) {
        if self.definitions.len() <= name.index() {
            self.definitions.resize(name.index() + 1, None);
            self.active.resize(name.index() + 1, false);
        }
        self.definitions[name.index()] = definition;
    }

    pub(super) fn is_active(&self, name: Name) -> bool {
        self.active.get(name.index()) == Some(&true)
    }

    pub(super) fn set_active(&mut self, name: Name, active: bool) {
        self.active[name.index()] = active;
    }

    pub fn iter(&self) -> impl Iterator<Item = (Name, &Macro)> {
        let entries = self.definitions.iter().enumerate();
        entries.filter_map(|(index, entry)| Some((Name::from_index(index), entry.as_deref()?)))
    }
}

impl Preprocessor<'_> {
    pub(super) fn define(&mut self, directive: Token, line: &[Token]) -> Result<(), Diagnostic> {
        let name = self.macro_name(directive, line)?;
        let mut definition = Macro { name_span: name.span, ..Macro::default() };
        let mut body = &line[1..];
        if body.first().is_some_and(|next| next.kind == Kind::LeftParen && !next.has(flag::SPACING))
        {
            body = self.read_parameters(body, &mut definition)?;
        }
        let last = definition.parameters.len().checked_sub(1);
        let is_named = definition.parameters.get(&Name::VA_ARGS).copied() != last;
        if definition.variadic && (is_named || self.options.standard == Standard::C89) {
            let message = if is_named {
                "a name for '...' is not standard C"
            } else {
                "a variadic macro needs C99"
            };
            self.report(Diagnostic::warning(warnings::VARIADIC_MACROS, name.span, message));
        }
        let ends = body.first().zip(body.last());
        definition.body_span = ends.map_or(name.span, |(first, last)| first.span.to(last.span));
        definition.body = self.compile_body(body, &definition)?;
        definition.is_plain = definition.body.iter().all(|token| {
            !token.has(flag::PASTE) && !matches!(token.kind, Kind::Parameter | Kind::Optional)
        });
        if let Some(earlier) = self.macros.get(name.name)
            && !earlier.is_same(&definition, &self.names)
        {
            let message = format!("the macro {} is redefined", name.quoted(&self.names));
            let warning = Diagnostic::warning(warnings::MACRO_REDEFINED, name.span, message);
            self.report(match earlier.is_builtin {
                true => warning,
                false => warning.with_note(earlier.name_span, "the earlier definition is here"),
            });
        }
        self.macros.set(name.name, Some(Arc::new(definition)));
        Ok(())
    }

    pub(super) fn undefine(&mut self, directive: Token, line: &[Token]) -> Result<(), Diagnostic> {
        let name = self.macro_name(directive, line)?;
        self.macros.set(name.name, None);
        self.expect_end(directive, &line[1..]);
        Ok(())
    }

    pub(super) fn macro_name(&self, directive: Token, line: &[Token]) -> Result<Token, Diagnostic> {
        match line.first() {
            None => Err(Diagnostic::error(directive.span, "expected the name of a macro")),
            Some(&name) if name.kind == Kind::Identifier && name.name != Name::DEFINED => Ok(name),
            Some(other) => {
                let message =
                    format!("{} cannot be the name of a macro", other.quoted(&self.names));
                Err(Diagnostic::error(other.span, message))
            }
        }
    }

    /// Reads from the `(` to the `)`, and returns the rest of the line.
    fn read_parameters<'t>(
        &self,
        line: &'t [Token],
        definition: &mut Macro,
    ) -> Result<&'t [Token], Diagnostic> {
        let kind = |index: usize| line.get(index).map(|token| token.kind);
        let error = |index: usize, message: &str| {
            let span =
                line.get(index).map_or(line[line.len() - 1].span.after(), |token| token.span);
            Err(Diagnostic::error(span, message))
        };
        definition.function_like = true;
        if kind(1) == Some(Kind::RightParen) {
            return Ok(&line[2..]);
        }
        let mut next = 1;
        loop {
            let name = match kind(next) {
                Some(Kind::Identifier) => line[next].name,
                Some(Kind::Ellipsis) => Name::VA_ARGS,
                _ => return error(next, "expected the name of a macro parameter"),
            };
            if definition.parameters.insert(name, definition.parameters.len()).is_some() {
                let message = format!("duplicate macro parameter '{}'", self.names.text(name));
                return error(next, &message);
            }
            next += usize::from(kind(next) == Some(Kind::Identifier));
            definition.variadic = kind(next) == Some(Kind::Ellipsis);
            next += usize::from(definition.variadic);
            match kind(next) {
                Some(Kind::RightParen) => return Ok(&line[next + 1..]),
                _ if definition.variadic => return error(next, "expected ')' after '...'"),
                Some(Kind::Comma) => next += 1,
                _ => return error(next, "expected ',' or ')' after a macro parameter"),
            }
        }
    }

    fn compile_body(
        &self,
        mut rest: &[Token],
        definition: &Macro,
    ) -> Result<Vec<Token>, Diagnostic> {
        let is_optional = |token: &Token| definition.variadic && token.is_word(Name::VA_OPT);
        let parameter = |token: &Token| {
            definition.parameters.get(&token.name).filter(|_| token.kind == Kind::Identifier)
        };
        let mut body: Vec<Token> = Vec::with_capacity(rest.len());
        let mut last_operand = 0;
        while let Some(mut token) = rest.split_off_first().copied() {
            if token.kind == Kind::HashHash {
                if body.is_empty() || rest.is_empty() {
                    return Err(Diagnostic::error(token.span, "'##' needs a token on each side"));
                }
                body[last_operand].flags |= flag::PASTE;
                continue;
            }
            if token.kind == Kind::Hash && definition.function_like {
                if let [next, ..] = rest
                    && (parameter(next).is_some() || is_optional(next))
                {
                    let (flags, span) = (token.flags | flag::STRINGIZE, token.span.to(next.span));
                    token = Token { flags, span, ..*next };
                    rest = &rest[1..];
                } else if !self.options.assembler {
                    let message = "'#' needs a macro parameter after it";
                    return Err(Diagnostic::error(token.span, message));
                }
            }
            if body.is_empty() {
                token.flags &= !flag::SPACING;
            }
            last_operand = body.len();
            if is_optional(&token) {
                let inside = optional_tokens(token, &mut rest)?;
                let governed = self.compile_body(inside, definition)?;
                let name = Name::from_index(governed.len());
                body.push(Token { kind: Kind::Optional, name, ..token });
                body.extend(governed);
            } else if let Some(&index) = parameter(&token) {
                body.push(Token { kind: Kind::Parameter, name: Name::from_index(index), ..token });
            } else {
                body.push(token);
            }
        }
        Ok(body)
    }
}

/// Takes the parentheses after `__VA_OPT__` from a line, and returns what is between them.
fn optional_tokens<'t>(word: Token, rest: &mut &'t [Token]) -> Result<&'t [Token], Diagnostic> {
    let mut depth = 0;
    for (index, token) in rest.iter().enumerate() {
        match token.kind {
            Kind::LeftParen => depth += 1,
            _ if depth == 0 => break,
            Kind::RightParen if depth == 1 => {
                let inside = &rest[1..index];
                *rest = &rest[index + 1..];
                return Ok(inside);
            }
            Kind::RightParen => depth -= 1,
            _ if token.is_word(word.name) => {
                return Err(Diagnostic::error(token.span, "'__VA_OPT__' cannot be nested"));
            }
            _ => {}
        }
    }
    Err(Diagnostic::error(word.span, "'__VA_OPT__' needs tokens in parentheses after it"))
}
