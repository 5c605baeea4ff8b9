//! The macros whose values are computed: `__LINE__`, `__has_include` and their kin.

use std::sync::Arc;

use super::Preprocessor;
use super::define::Macro;
use super::print::string_literal;
use crate::token::{Kind, Token, flag};
use crate::{Diagnostic, features};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    HasInclude {
        next: bool,
    },
    HasAttribute,
    HasFunction,
    HasFeature,
    /// A question about something of which we have nothing.
    HasNothing,
}

const BUILTINS: &[(&str, Builtin)] = &[
    ("__FILE__", Builtin::File),
    ("__FILE_NAME__", Builtin::FileName),
    ("__BASE_FILE__", Builtin::BaseFile),
    ("__LINE__", Builtin::Line),
    ("__COUNTER__", Builtin::Counter),
    ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
    ("__has_include", Builtin::HasInclude { next: false }),
    ("__has_include_next", Builtin::HasInclude { next: true }),
    ("__has_attribute", Builtin::HasAttribute),
    ("__has_builtin", Builtin::HasFunction),
    ("__has_feature", Builtin::HasFeature),
    ("__has_extension", Builtin::HasFeature),
    ("__has_c_attribute", Builtin::HasNothing),
];

impl Preprocessor<'_> {
    pub(super) fn define_builtins(&mut self) {
        for &(name, builtin) in BUILTINS {
            let definition = Macro { builtin: Some(builtin), ..Macro::default() };
            self.macros.set(self.names.intern(name.as_bytes()), Some(Arc::new(definition)));
        }
    }

    #[inline(never)]
    pub(super) fn expand_builtin(&mut self, builtin: Builtin, word: Token) -> Token {
        let file = match builtin {
            Builtin::File => &self.remapped(self.file_name(word.span)),
            Builtin::FileName => self.file_name(word.span).rsplit('/').next().unwrap_or_default(),
            Builtin::BaseFile => &self.remapped(&self.open_files[0].source.path.to_string_lossy()),
            _ => {
                let value = self.builtin_value(builtin, word).unwrap_or_else(|diagnostic| {
                    self.report(diagnostic);
                    0
                });
                return self.number(word, value);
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

    fn builtin_value(&mut self, builtin: Builtin, word: Token) -> Result<u32, Diagnostic> {
        match builtin {
            Builtin::Line => Ok(self.sources.location(word.span.start).map_or(0, |at| at.line)),
            Builtin::IncludeLevel => Ok(self.sources.include_trail(word.span.start).count() as u32),
            Builtin::Counter => {
                self.counter += 1;
                Ok(self.counter - 1)
            }
            question => self.answer(question, word).map(u32::from),
        }
    }

    fn answer(&mut self, question: Builtin, word: Token) -> Result<bool, Diagnostic> {
        let arguments =
            self.parenthesis_follows().then(|| self.read_parenthesized(word, 0)).flatten();
        let Some(mut operand) =
            arguments.map(|found| found.tokens).filter(|tokens| !tokens.is_empty())
        else {
            let message = format!("{} needs an operand in parentheses", word.quoted(&self.names));
            return Err(Diagnostic::error(word.span, message));
        };
        if let Builtin::HasInclude { next } = question {
            if operand[0].kind == Kind::Identifier {
                operand = self.expand_list(&operand);
            }
            let (header, _) = self.header(word.span, &operand)?;
            return Ok(self.search(&header, next)?.is_some());
        }
        let name = operand[operand.len() - 1];
        if name.kind != Kind::Identifier {
            return Err(Diagnostic::error(
                name.span,
                format!("{} needs a name", word.quoted(&self.names)),
            ));
        }
        let name = self.names.text(name.name);
        Ok(match question {
            Builtin::HasAttribute => features::has_attribute(name),
            Builtin::HasFunction => features::has_builtin(name),
            Builtin::HasFeature => features::has_feature(name),
            _ => false,
        })
    }
}
