//! `#pragma` and `_Pragma` (C11 6.10.6, 6.10.9). Those that concern later stages are kept beside the
//! tokens, so the grammar need not allow for them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Preprocessor;
use super::define::Macro;
use crate::ast::{ExprKind, Identifier};
use crate::diagnostic::is_known;
use crate::lexer::Lexer;
use crate::source::{WarningPragma, WarningPragmaKind};
use crate::text::Text;
use crate::token::{Kind, Token, spell};
use crate::{Diagnostic, Name, Severity, Span, features, literal, warnings};

pub struct Pragma {
    /// The index of the token that follows it.
    pub before_token: usize,
    pub span: Span,
    /// What follows `#pragma`, for `-E`.
    pub text: Vec<u8>,
    /// The limit on the alignment of members from here on.
    pub pack: Option<u8>,
    /// The symbol that it makes weak, and the one that this is to be an alias of.
    pub weak: Option<(Identifier, Option<Identifier>)>,
}

#[derive(Default)]
pub struct Pragmas {
    pub seen: Vec<Pragma>,
    pack: Option<u8>,
    /// Each with the label of its `push`.
    pushed_packs: Vec<(Option<Name>, Option<u8>)>,
    pushed_macros: FxHashMap<Name, Vec<Option<Arc<Macro>>>>,
}

impl Preprocessor<'_> {
    pub(super) fn pragma_operator(&mut self, word: Token) {
        let operand = self.parenthesized_operand(word).map(|tokens| self.expand_list(&tokens));
        let Some(&[string @ Token { kind: Kind::String, .. }]) = operand.as_deref() else {
            return self.error(word.span, "'_Pragma' needs a string literal in parentheses");
        };
        let text = Text::new(destringize(string.spelling(&self.names)), false);
        self.charge(text.bytes().len(), word.span);
        let mut lexer = Lexer::new(Arc::new(text), 0, self.options);
        let line: Vec<Token> = std::iter::repeat_with(|| lexer.next(&mut self.names))
            .take_while(|token| !matches!(token.kind, Kind::Newline | Kind::End))
            .map(|token| Token { span: word.span, ..token })
            .collect();
        self.pragma(word.span, &line).unwrap_or_else(|diagnostic| self.report(diagnostic));
    }

    pub(super) fn pragma(&mut self, span: Span, line: &[Token]) -> Result<(), Diagnostic> {
        let word =
            |index: usize| line.get(index).map_or(&[][..], |token| token.spelling(&self.names));
        let mut weak = None;
        match (word(0), word(1)) {
            (b"once", _) => {
                self.includes.once.insert(self.files.identity(&self.file().found.source.path));
                return Ok(());
            }
            (b"push_macro" | b"pop_macro", _) => return self.save_macro(line),
            (b"GCC" | b"clang", b"system_header") => {
                let (inclusion, offset) = (self.file().inclusion, self.file().lexer.offset);
                self.sources.inclusions[inclusion].system_from.get_or_insert(offset);
                return Ok(());
            }
            (b"GCC", b"error") => return Err(Diagnostic::error(span, self.strings(line))),
            (b"GCC", b"warning") => {
                return Err(Diagnostic::warning(warnings::USER_WARNING, span, self.strings(line)));
            }
            (b"message", _) => {
                let expanded = self.expand_list(&line[1..]);
                let message = self.strings(&expanded);
                return Err(Diagnostic::warning(warnings::PRAGMA_MESSAGE, span, message));
            }
            (b"pack", _) => self.pack(line)?,
            (b"weak", _) => weak = Some(weak_names(line, &self.names)?),
            (b"GCC" | b"clang", b"diagnostic") => self.diagnostic_pragma(span, &line[2..]),
            (b"scalar_storage_order" | b"redefine_extname", _) => {
                return Err(Diagnostic::error(line[0].span, "this pragma is not supported"));
            }
            (b"GCC", b"optimize") => {
                if features::changes_meaning(&self.strings(line)) {
                    return Err(Diagnostic::error(span, "this option cannot be set by a pragma"));
                }
            }
            (b"GCC", b"poison") => {
                let names = line[2..].iter().filter(|token| token.kind == Kind::Identifier);
                self.poisoned.extend(names.map(|token| token.name));
                return Ok(());
            }
            (b"" | b"GCC" | b"clang" | b"STDC", _) => {}
            _ => {
                let message =
                    format!("ignoring the unknown pragma {}", line[0].quoted(&self.names));
                self.report(Diagnostic::warning(warnings::UNKNOWN_PRAGMA, line[0].span, message));
            }
        }
        let text = spell(line, &self.names);
        let (before_token, pack) = (self.tokens.len(), self.pragmas.pack);
        self.pragmas.seen.push(Pragma { before_token, span, text, pack, weak });
        Ok(())
    }

    /// All the string literals of a line, joined.
    fn strings(&mut self, line: &[Token]) -> String {
        let strings = line.iter().filter(|token| token.kind == Kind::String);
        strings.map(|&string| self.string_value(string)).collect()
    }

    fn save_macro(&mut self, line: &[Token]) -> Result<(), Diagnostic> {
        let Some(&[string @ Token { kind: Kind::String, .. }]) = inside_parentheses(&line[1..])
        else {
            let message = "expected the macro's name, as (\"NAME\")";
            return Err(Diagnostic::error(line[0].span, message));
        };
        let name = self.string_value(string);
        let name = self.names.intern(name.as_bytes());
        let saved = self.pragmas.pushed_macros.entry(name).or_default();
        if line[0].spelling(&self.names) == b"push_macro" {
            saved.push(self.macros.get(name).cloned());
        } else if let Some(definition) = saved.pop() {
            self.macros.set(name, definition);
        }
        Ok(())
    }

    /// `pack()`, `pack(n)`, `pack(push [, label] [, n])` or `pack(pop [, label])`. A malformed one is
    /// an error, since to ignore it would change a layout.
    fn pack(&mut self, line: &[Token]) -> Result<(), Diagnostic> {
        let malformed = || {
            let message = "expected 'pack(N)', 'pack()', 'pack(push, N)' or 'pack(pop)'";
            Diagnostic::error(line[0].span, message)
        };
        let expanded = self.expand_list(&line[1..]);
        let inside = inside_parentheses(&expanded).ok_or_else(malformed)?;
        let mut operands: Vec<Token> =
            inside.iter().copied().filter(|token| token.kind != Kind::Comma).collect();
        let size = operands.pop_if(|last| last.kind == Kind::Number);
        let size = size.map(|number| self.pack_size(number)).transpose()?;
        let label = operands.get(1).map(|label| label.name);
        let state = &mut self.pragmas;
        match operands.first().map(|action| action.spelling(&self.names)) {
            _ if operands.len() > 2 => return Err(malformed()),
            None => state.pack = None,
            Some(b"push") => state.pushed_packs.push((label, state.pack)),
            Some(b"pop") => {
                let matches = |entry: &(Option<Name>, _)| label.is_none() || entry.0 == label;
                let Some(index) = state.pushed_packs.iter().rposition(matches) else {
                    let message = "'pack(pop)' without a matching 'pack(push)'";
                    return Err(Diagnostic::warning(warnings::PRAGMAS, line[0].span, message));
                };
                state.pack = state.pushed_packs[index].1;
                state.pushed_packs.truncate(index);
            }
            Some(_) => return Err(malformed()),
        }
        state.pack = size.unwrap_or(state.pack);
        Ok(())
    }

    fn pack_size(&mut self, number: Token) -> Result<Option<u8>, Diagnostic> {
        match literal::constant(number, &self.names, &mut self.diagnostics) {
            ExprKind::Integer { value: 0, .. } => Ok(None),
            ExprKind::Integer { value: value @ (1 | 2 | 4 | 8 | 16), .. } => Ok(Some(value as u8)),
            _ => Err(Diagnostic::error(number.span, "the alignment must be 1, 2, 4, 8 or 16")),
        }
    }

    fn diagnostic_pragma(&mut self, span: Span, operands: &[Token]) {
        let option = self.strings(operands);
        let name = option.trim_start_matches("-W").trim_end_matches('=').to_owned();
        let kind = match operands.first().map(|action| action.spelling(&self.names)) {
            Some(b"push") => WarningPragmaKind::Push,
            Some(b"pop") => WarningPragmaKind::Pop,
            Some(b"ignored") => WarningPragmaKind::Set { name, severity: None },
            Some(b"warning") => WarningPragmaKind::Set { name, severity: Some(Severity::Warning) },
            Some(b"error") => WarningPragmaKind::Set { name, severity: Some(Severity::Error) },
            _ => return,
        };
        if let WarningPragmaKind::Set { name, severity: Some(severity) } = &kind
            && !is_known(name)
        {
            let message = format!("'-W{name}' is not checked, since cpu0cc has no such warning");
            self.report(match severity {
                Severity::Error => Diagnostic::error(span, message),
                _ => Diagnostic::warning(warnings::PRAGMAS, span, message),
            });
        }
        let position = self.sources.outside_macros(span.start);
        self.sources.warning_pragmas.push(WarningPragma { position, kind });
    }
}

fn inside_parentheses(tokens: &[Token]) -> Option<&[Token]> {
    let [first, inside @ .., last] = tokens else { return None };
    (first.kind == Kind::LeftParen && last.kind == Kind::RightParen).then_some(inside)
}

fn weak_names(
    line: &[Token],
    names: &crate::Names,
) -> Result<(Identifier, Option<Identifier>), Diagnostic> {
    let name = |token: Token| {
        (token.kind == Kind::Identifier)
            .then_some(Identifier { name: token.name, span: token.span })
    };
    let found = match *line {
        [_, weak] => name(weak).map(|weak| (weak, None)),
        [_, weak, sign, target] if sign.spelling(names) == b"=" => {
            name(weak).zip(name(target).map(Some))
        }
        _ => None,
    };
    found.ok_or_else(|| {
        Diagnostic::error(line[0].span, "expected 'weak NAME' or 'weak NAME = TARGET'")
    })
}

/// Drops the prefix and the quotes of a string literal, and the backslash of `\"` and `\\`.
fn destringize(spelling: &[u8]) -> Vec<u8> {
    let inside = spelling[..spelling.len() - 1].iter().skip_while(|&&byte| byte != b'"').skip(1);
    let mut bytes = inside.copied().peekable();
    let mut text = Vec::new();
    while let Some(byte) = bytes.next() {
        let escaped = bytes.next_if(|&next| byte == b'\\' && (next == b'"' || next == b'\\'));
        text.push(escaped.unwrap_or(byte));
    }
    text
}
