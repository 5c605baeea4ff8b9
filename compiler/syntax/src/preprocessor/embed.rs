//! `#embed` and `__has_embed` (C23 6.10.4): a file's bytes, as a list of numbers.
//!
//! A token for each byte and comma would take 32 times the file's size. So all of a long file but its
//! first and last byte is one token, `Embedded`. With a comma on each side, no operator or designator
//! can bind to it, and the type checker can copy it into an array whole.

use std::path::PathBuf;
use std::rc::Rc;

use super::Preprocessor;
use super::include::{Header, not_found};
use crate::features::without_underscores;
use crate::token::{Kind, Token, flag};
use crate::{Dependency, Diagnostic, Name, Span, limits};

/// Up to this many bytes are written out, and so can be the separate arguments of a macro.
const MOST_SPELLED_BYTES: usize = 256;

#[derive(Default)]
struct Parameters<'t> {
    limit: Option<usize>,
    offset: Option<usize>,
    prefix: &'t [Token],
    suffix: &'t [Token],
    if_empty: &'t [Token],
    /// The first that we do not know.
    unknown: Option<(String, Span)>,
}

impl Parameters<'_> {
    fn select<'b>(&self, file: &'b [u8]) -> &'b [u8] {
        let rest = file.get(self.offset.unwrap_or(0)..).unwrap_or_default();
        &rest[..rest.len().min(self.limit.unwrap_or(usize::MAX))]
    }
}

impl Preprocessor<'_> {
    /// Pushes the tokens that replace the directive, to be read next.
    pub(super) fn embed(&mut self, word: Token, line: &[Token]) -> Result<(), Diagnostic> {
        let line = self.expand_list(line);
        let (header, rest) = self.header(word.span, &line)?;
        let parameters = self.embed_parameters(rest)?;
        if let Some((name, span)) = parameters.unknown {
            return Err(Diagnostic::error(span, format!("'#embed' has no parameter '{name}'"))
                .with_hint("it has 'limit', 'prefix', 'suffix', 'if_empty' and 'gnu::offset'"));
        }
        let file = self.find_resource(word, &header)?.ok_or_else(|| not_found(&header))?;
        let bytes = parameters.select(&file);
        if !self.count_reading(bytes.len(), header.span) {
            return Ok(());
        }
        let mut tokens = match bytes {
            [] => parameters.if_empty.to_vec(),
            _ => {
                [parameters.prefix, &self.byte_list(bytes, header.span), parameters.suffix].concat()
            }
        };
        if let Some(first) = tokens.first_mut() {
            first.flags |= flag::SPACE_BEFORE;
        }
        self.pending.extend(tokens.iter().rev());
        Ok(())
    }

    /// The value of `__STDC_EMBED_NOT_FOUND__`, `__STDC_EMBED_FOUND__` or `__STDC_EMBED_EMPTY__`.
    pub(super) fn has_embed(&mut self, word: Token, operand: &[Token]) -> Result<u32, Diagnostic> {
        let (header, rest) = self.header(word.span, operand)?;
        let parameters = self.embed_parameters(rest)?;
        Ok(match self.find_resource(word, &header)?.filter(|_| parameters.unknown.is_none()) {
            None => 0,
            Some(file) if parameters.select(&file).is_empty() => 2,
            Some(_) => 1,
        })
    }

    fn byte_list(&mut self, bytes: &[u8], span: Span) -> Vec<Token> {
        let piece = |piece: &[u8]| {
            let token = match piece {
                [byte] => {
                    Token::new(Kind::Number, self.names.intern(byte.to_string().as_bytes()), span)
                }
                _ => Token::new(Kind::Embedded, self.names.intern(piece), span),
            };
            [Token::new(Kind::Comma, Name::EMPTY, span), token]
        };
        let last = bytes.len() - 1;
        let pieces = match bytes.len() {
            ..=MOST_SPELLED_BYTES => bytes.chunks(1).collect(),
            _ => vec![&bytes[..1], &bytes[1..last], &bytes[last..]],
        };
        pieces.into_iter().flat_map(piece).skip(1).collect()
    }

    /// Looks where `#include` would, and makes the file a dependency.
    fn find_resource(
        &mut self,
        word: Token,
        header: &Header,
    ) -> Result<Option<Rc<Vec<u8>>>, Diagnostic> {
        let found = self.search_with(word, header, |this, path: PathBuf, is_system| {
            if let Some(known) = this.includes.resources.get(&path) {
                return Ok(Some(known.clone()));
            }
            let Some(bytes) = this.read_file(&path, header.span)?.map(Rc::new) else {
                return Ok(None);
            };
            this.includes.resources.insert(path.clone(), bytes.clone());
            if this.includes.dependencies.iter().all(|known| known.path != path) {
                this.includes.dependencies.push(Dependency { path, is_system });
            }
            Ok(Some(bytes))
        })?;
        Ok(found.map(|(bytes, ..)| bytes))
    }

    fn embed_parameters<'t>(
        &mut self,
        mut rest: &'t [Token],
    ) -> Result<Parameters<'t>, Diagnostic> {
        let mut parameters = Parameters::default();
        let mut seen = Vec::new();
        while let Some(&word) = rest.first() {
            let name = self.parameter_name(&mut rest)?;
            let error = |problem| Err(Diagnostic::error(word.span, format!("'{name}' {problem}")));
            let operand = match (name.as_str(), parenthesized(&mut rest)) {
                _ if seen.contains(&name) => return error("is given twice"),
                (
                    "limit" | "prefix" | "suffix" | "if_empty" | "gnu::offset" | "clang::offset",
                    found,
                ) => {
                    let Some(operand) = found else {
                        return error("needs an operand in parentheses");
                    };
                    operand
                }
                _ => {
                    parameters.unknown.get_or_insert((name, word.span));
                    continue;
                }
            };
            match name.as_str() {
                "prefix" => parameters.prefix = operand,
                "suffix" => parameters.suffix = operand,
                "if_empty" => parameters.if_empty = operand,
                "limit" => parameters.limit = Some(self.byte_count(word, operand)?),
                _ => parameters.offset = Some(self.byte_count(word, operand)?),
            }
            seen.push(name);
        }
        Ok(parameters)
    }

    /// Takes `name` or `vendor::name` from the start of a line.
    fn parameter_name(&self, rest: &mut &[Token]) -> Result<String, Diagnostic> {
        use Kind::{Colon, Identifier};
        let word = |index: usize| without_underscores(self.names.text(rest[index].name));
        let kinds: Vec<Kind> = rest.iter().take(4).map(|token| token.kind).collect();
        let (name, length) = match kinds[..] {
            [Identifier, Colon, Colon, Identifier] => (format!("{}::{}", word(0), word(3)), 4),
            [Identifier, ..] => (word(0).to_owned(), 1),
            _ => {
                return Err(Diagnostic::error(
                    rest[0].span,
                    "expected a parameter, such as 'limit(4)'",
                ));
            }
        };
        *rest = &rest[length..];
        Ok(name)
    }

    fn byte_count(&mut self, word: Token, operand: &[Token]) -> Result<usize, Diagnostic> {
        match self.evaluate(word, operand)? {
            ..0 => Err(Diagnostic::error(word.span, "a number of bytes cannot be negative")),
            count => Ok(count.min(limits::SOURCE_BYTES as i128 + 1) as usize),
        }
    }
}

/// Takes a pair of parentheses from the start of a line, and returns what is between them.
fn parenthesized<'t>(rest: &mut &'t [Token]) -> Option<&'t [Token]> {
    rest.first().filter(|first| first.kind == Kind::LeftParen)?;
    let mut depth = 0;
    let closer = rest.iter().position(|token| {
        depth +=
            i32::from(token.kind == Kind::LeftParen) - i32::from(token.kind == Kind::RightParen);
        depth == 0
    })?;
    Some(&rest.split_off(..=closer)?[1..closer])
}
