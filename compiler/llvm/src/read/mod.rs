//! Reads LLVM IR, translating each instruction as it is parsed.
//!
//! A value of LLVM's becomes a list of ours: one for a scalar, one for each scalar in an aggregate
//! or a vector, and one for each word of a wide integer. Flags such as `nsw` only permit poison,
//! which our IR never makes, so they are dropped. Whatever we cannot translate exactly is an error,
//! and the verifier checks the result.

mod aliases;
mod arithmetic;
mod assembly;
mod atomics;
mod bits;
mod body;
mod calls;
mod describe;
mod exceptions;
mod floats;
mod frames;
mod globals;
mod integer_intrinsics;
mod integers;
mod intrinsics;
mod labels;
mod literals;
mod memory;
mod operands;
pub(crate) mod outline;
mod refusals;
mod results;
pub(crate) mod retarget;
pub(crate) mod source_lines;
mod statements;
mod tokens;
mod types;
mod vectors;

use cpu0_ir::text::ParseError;
use cpu0_ir::{Linkage, Location, Module, Symbol, SymbolData, SymbolKind, Table, verify};
use rustc_hash::FxHashMap;

use body::{Body, NO_SIGNATURE};
use tokens::{Kind, Parsed, Token, Tokens};
use types::Ty;

/// How deeply types and constants may nest.
const DEEPEST_NESTING: u32 = 200;

/// Translates the text of a file of this name, for a target with this byte order, or else with the
/// file's own. Instructions get their lines in that file as their locations.
pub fn read(
    text: &[u8],
    file_name: &str,
    little_endian: Option<bool>,
) -> Result<Module, ParseError> {
    let is_order_given = little_endian.is_some();
    let little_endian = little_endian.unwrap_or(false);
    let module = Module { little_endian, files: vec![file_name.to_owned()], ..Module::default() };
    let text = cpu0_text::decode(text);
    let tokens = exceptions::remove(Tokens::new(&text)?);
    let mut reader =
        Reader { tokens, module, is_order_given, wide_integer_align: 8, ..Reader::default() };
    reader.survey()?;
    while reader.tokens.peek().kind != Kind::End {
        reader.item()?;
    }
    reader.check_labels()?;
    reader.settle_aliases()?;
    let Reader { mut module, origins, returning_twice, .. } = reader;
    for symbol in returning_twice {
        if let SymbolKind::Function(_, attributes) = &mut module.symbols[symbol].kind {
            attributes.returns_twice = true;
        }
    }
    let Err(error) = verify(&module) else { return Ok(module) };
    let body = module.functions.iter().find(|function| function.symbol == error.symbol);
    match body.zip(error.instruction).map(|(function, value)| function.location_of(value)) {
        Some(Location { line: line @ 1.., column, .. }) => {
            Err(ParseError { line, column: column.into(), message: error.message })
        }
        _ => origins[error.symbol].error(error.message),
    }
}

#[derive(Default)]
struct Reader<'a> {
    tokens: Tokens<'a>,
    module: Module,
    /// The function being read; outside one, a scratch function that holds constant expressions.
    body: Body<'a>,
    symbols: FxHashMap<&'a [u8], Symbol>,
    /// Where each symbol is defined.
    origins: Table<Symbol, Token<'a>>,
    /// The position of the token that starts each named type.
    type_definitions: FxHashMap<&'a [u8], usize>,
    types: FxHashMap<usize, Ty>,
    attribute_groups: FxHashMap<&'a str, Vec<&'a str>>,
    /// Whether an option, or an earlier line, has settled the byte order.
    is_order_given: bool,
    wide_integer_align: u32,
    /// The functions of which a call, if not the declaration, says `returns_twice`.
    returning_twice: Vec<Symbol>,
    labels: labels::Labels<'a>,
    /// The functions of the library that the translation calls.
    helpers: FxHashMap<String, Symbol>,
    depth: u32,
}

impl<'a> Reader<'a> {
    /// Learns the target, and notes all that may be named ahead of its definition.
    fn survey(&mut self) -> Parsed<()> {
        let all = std::mem::take(&mut self.tokens.all);
        let mut position = 0;
        for line in all.chunk_by(|_, next| !next.opens_line) {
            refusals::check_words(line)?;
            let (first, name) = (line[0], line.iter().find(|token| token.kind == Kind::Global));
            let words = || line.iter().map(Token::attribute).collect();
            match (first.kind, first.word(), line.get(2).map(Token::word)) {
                (_, "target", _) => self.target_line(line)?,
                (Kind::Local, _, Some("type")) => {
                    _ = self.type_definitions.insert(first.text, position + 3)
                }
                (_, "attributes", Some("=")) => {
                    _ = self.attribute_groups.insert(line[1].word(), words())
                }
                (Kind::Global, ..) | (_, "define" | "declare", _) => name
                    .filter(|name| !name.is_reserved())
                    .map_or(Ok(()), |&it| self.announce(it))?,
                _ => {}
            }
            position += line.len();
        }
        self.tokens.all = all;
        Ok(())
    }

    fn announce(&mut self, token: Token<'a>) -> Parsed<()> {
        // A leading \01 asks for the name just as it is, which is all that we ever use.
        let mut name = token.name().trim_start_matches('\u{1}').to_owned();
        if name.starts_with(|first: char| first.is_ascii_digit()) {
            name.insert_str(0, ".unnamed.");
        }
        let symbol =
            self.add_symbol(token, SymbolData::function(name, Linkage::External, NO_SIGNATURE));
        let is_new = self.symbols.insert(token.text, symbol).is_none();
        token.ensure(is_new, format_args!("@{token} is defined twice"))
    }

    fn add_symbol(&mut self, origin: Token<'a>, data: SymbolData) -> Symbol {
        self.origins.push(origin);
        self.module.symbols.push(data)
    }

    fn symbol(&self, token: Token) -> Parsed<Symbol> {
        token.require(
            self.symbols.get(token.text).copied(),
            format_args!("@{token} is not declared"),
        )
    }

    fn item(&mut self) -> Parsed<()> {
        if !self.tokens.peek().opens_line {
            return self.tokens.expected("the end of the line");
        }
        let token = self.tokens.advance();
        match (token.kind, token.word()) {
            (Kind::Global, _) => return self.variable(token),
            (_, "define" | "declare") => return self.function(token),
            (_, "module") => {
                self.tokens.expect("asm")?;
                self.module.assembly.push(self.tokens.string("a string")?.name());
            }
            (Kind::Local, _) if self.type_definitions.contains_key(token.text) => {}
            (_, "!" | "^" | "target" | "source_filename" | "attributes") => {}
            (_, "uselistorder" | "uselistorder_bb") => {}
            (_, word) if word.starts_with('$') => {}
            _ if token.text.starts_with(b"BC") => {
                return token.error("this is LLVM bitcode; turn it into text with llvm-dis");
            }
            _ => return token.error("expected a definition or a declaration"),
        }
        self.tokens.skip_line();
        Ok(())
    }

    fn target_line(&mut self, line: &[Token]) -> Parsed<()> {
        let (what, token) = match *line {
            [_, what, _, token] if token.kind == Kind::String => (what.word(), token),
            _ => ("", line[0]),
        };
        let is_little_endian = match what {
            "triple" => refusals::check_triple(token)?,
            "datalayout" => {
                let is_little_endian;
                (is_little_endian, self.wide_integer_align) = refusals::check_layout(token)?;
                Some(is_little_endian)
            }
            _ => return token.error("expected a triple or a data layout"),
        };
        let Some(is_little_endian) = is_little_endian else { return Ok(()) };
        let agrees = !self.is_order_given || is_little_endian == self.module.little_endian;
        let (order, option) = if is_little_endian { ("little", "-EL") } else { ("big", "-EB") };
        let clash = format!("this file is for a {order}-endian target; compile it with {option}");
        token.ensure(agrees, clash)?;
        (self.module.little_endian, self.is_order_given) = (is_little_endian, true);
        Ok(())
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let message = format_args!("types and constants may nest only {DEEPEST_NESTING} deep");
        self.tokens.peek().ensure(self.depth < DEEPEST_NESTING, message)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
