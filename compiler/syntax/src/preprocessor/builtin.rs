//! The macros whose values are computed: `__LINE__`, `__has_include` and their kin.

use std::sync::Arc;

use super::Preprocessor;
use super::define::Macro;
use super::print::string_literal;
use crate::token::{Kind, Token, flag};
use crate::{Diagnostic, Standard, features};

const BUILTINS: &str = "__FILE__ __FILE_NAME__ __BASE_FILE__ __LINE__ __COUNTER__ \
    __INCLUDE_LEVEL__ __has_include __has_include_next __has_attribute __has_builtin \
    __has_feature __has_extension __has_c_attribute __has_embed";

impl Preprocessor<'_> {
    pub(super) fn define_builtins(&mut self) {
        for name in BUILTINS.split(' ') {
            let definition = Macro { is_builtin: true, ..Macro::default() };
            self.macros.set(self.names.intern(name.as_bytes()), Some(Arc::new(definition)));
        }
    }

    #[inline(never)]
    pub(super) fn expand_builtin(&mut self, word: Token) -> Token {
        let file = match self.names.bytes(word.name) {
            b"__FILE__" => &self.remapped(self.file_name(word.span)),
            b"__FILE_NAME__" => {
                self.file_name(word.span).rsplit(std::path::is_separator).next().unwrap_or_default()
            }
            b"__BASE_FILE__" => {
                &self.remapped(&self.open_files[0].found.source.path.to_string_lossy())
            }
            _ => {
                let value = self.builtin_value(word).map_err(|error| self.report(error));
                return self.number(word, value.unwrap_or(0));
            }
        };
        let string = string_literal(file);
        self.charge(string.len(), word.span);
        self.in_place_of(word, Kind::String, &string)
    }

    fn remapped(&self, file: &str) -> String {
        let replace = |(old, new): &(String, String)| Some(new.clone() + file.strip_prefix(old)?);
        self.options.prefix_map.iter().rev().find_map(replace).unwrap_or_else(|| file.to_owned())
    }

    pub(super) fn number(&mut self, word: Token, value: u32) -> Token {
        self.in_place_of(word, Kind::Number, &value.to_string())
    }

    fn in_place_of(&mut self, word: Token, kind: Kind, spelling: &str) -> Token {
        let name = self.names.intern(spelling.as_bytes());
        Token { kind, name, flags: word.flags & flag::SPACING, span: word.span }
    }

    fn builtin_value(&mut self, word: Token) -> Result<u32, Diagnostic> {
        Ok(match self.names.bytes(word.name) {
            b"__LINE__" => self.sources.location(word.span.start).map_or(0, |at| at.line),
            b"__INCLUDE_LEVEL__" => self.sources.include_trail(word.span.start).count() as u32,
            b"__COUNTER__" => {
                self.counter += 1;
                self.counter - 1
            }
            _ => self.answer(word)?,
        })
    }

    /// The value of `__has_include(...)` or one of its kin.
    fn answer(&mut self, word: Token) -> Result<u32, Diagnostic> {
        let Some(mut operand) =
            self.parenthesized_operand(word).filter(|tokens| !tokens.is_empty())
        else {
            let message = format!("{} needs an operand in parentheses", word.quoted(&self.names));
            return Err(Diagnostic::error(word.span, message));
        };
        if self.names.text(word.name) == "__has_embed" {
            // The name in `<...>` is not open to macros.
            let closer = operand.iter().position(|token| token.kind == Kind::Greater);
            let name = closer.filter(|_| operand[0].kind == Kind::Less).unwrap_or(0);
            let rest = self.expand_list(&operand[name..]);
            return self.has_embed(word, &[&operand[..name], &rest].concat());
        }
        if self.names.text(word.name).starts_with("__has_include") {
            if operand[0].kind == Kind::Identifier {
                operand = self.expand_list(&operand);
            }
            let (header, _) = self.header(word.span, &operand)?;
            return Ok(self.search(word, &header)?.is_some().into());
        }
        let name = operand[operand.len() - 1];
        if name.kind != Kind::Identifier {
            let message = format!("{} needs a name", word.quoted(&self.names));
            return Err(Diagnostic::error(name.span, message));
        }
        let name = self.names.text(name.name);
        Ok(u32::from(match self.names.text(word.name) {
            "__has_attribute" => features::has_attribute(name),
            "__has_builtin" => features::has_builtin(name),
            "__has_feature" | "__has_extension" => features::has_feature(name),
            _ if !self.options.standard.has(Standard::C23) => false,
            _ if operand.len() > 1 => {
                let prefix = features::without_underscores(self.names.text(operand[0].name));
                prefix == "gnu" && features::has_attribute(name)
            }
            // A standard attribute answers with the date of its edition.
            _ => return Ok(if features::is_standard_attribute(name) { 202_311 } else { 0 }),
        }))
    }
}
