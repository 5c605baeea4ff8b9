//! Reads LLVM IR, translating each instruction as it is parsed.
//!
//! A value of LLVM's becomes a list of ours: one for a scalar, one for each scalar in an
//! aggregate. Flags such as `nsw` only permit poison, which our IR never makes, so they are
//! dropped. Whatever we cannot translate exactly is an error, and the verifier checks the result.

mod arithmetic;
mod body;
mod calls;
mod describe;
mod globals;
mod intrinsics;
mod memory;
mod operands;
mod tokens;
mod types;

use cpu0_ir::text::ParseError;
use cpu0_ir::{Linkage, Module, Signature, Symbol, SymbolData, Table, Type, verify};
use rustc_hash::FxHashMap;

use body::Body;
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
    let (symbols, origins, type_definitions, types, attribute_groups) = Default::default();
    let (tokens, body) = (Tokens::new(text)?, Body::scratch());
    let mut reader = Reader {
        tokens,
        module,
        body,
        symbols,
        origins,
        type_definitions,
        types,
        attribute_groups,
        is_order_given,
        wide_integer_align: 8,
        double_align: 8,
        depth: 0,
    };
    reader.survey()?;
    while reader.tokens.peek().kind != Kind::End {
        reader.item()?;
    }
    let Reader { module, origins, .. } = reader;
    let Err(error) = verify(&module) else { return Ok(module) };
    let body = module.functions.iter().find(|function| function.symbol == error.symbol);
    match body.zip(error.instruction).map(|(function, value)| function.location_of(value)) {
        Some(place) if place.line != 0 => Err(ParseError {
            line: place.line,
            column: place.column.into(),
            message: error.message,
        }),
        _ => origins[error.symbol].error(error.message),
    }
}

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
    /// Whether the data layout must agree with the module's byte order, rather than set it.
    is_order_given: bool,
    wide_integer_align: u32,
    double_align: u32,
    depth: u32,
}

impl<'a> Reader<'a> {
    /// Notes all that may be named ahead of its definition.
    fn survey(&mut self) -> Parsed<()> {
        let all = std::mem::take(&mut self.tokens.all);
        let mut position = 0;
        for line in all.chunk_by(|_, next| !next.opens_line) {
            match (line[0].kind, line[0].word(), line.get(2).map(Token::word)) {
                (Kind::Local, _, Some("type")) => {
                    _ = self.type_definitions.insert(line[0].text, position + 3)
                }
                (_, "attributes", Some("=")) => {
                    _ = self
                        .attribute_groups
                        .insert(line[1].word(), line.iter().map(Token::word).collect())
                }
                (Kind::Global, ..) | (_, "define" | "declare", _) => {
                    line.iter()
                        .find(|token| token.kind == Kind::Global)
                        .map_or(Ok(()), |&name| self.announce(name))?;
                }
                _ => {}
            }
            position += line.len();
        }
        self.tokens.all = all;
        Ok(())
    }

    fn announce(&mut self, token: Token<'a>) -> Parsed<()> {
        if token.text.starts_with(b"llvm.") {
            return Ok(());
        }
        // A leading \01 asks for the name just as it is, which is all that we ever use.
        let mut name = token.name().trim_start_matches('\u{1}').to_owned();
        if name.starts_with(|first: char| first.is_ascii_digit()) {
            name.insert_str(0, ".unnamed.");
        }
        let unknown = Signature { parameters: Vec::new(), result: Type::Void, variadic: false };
        let symbol = self.add_symbol(token, SymbolData::function(name, Linkage::External, unknown));
        match self.symbols.insert(token.text, symbol) {
            Some(_) => token.error(format!("@{} is defined twice", token.name())),
            None => Ok(()),
        }
    }

    fn add_symbol(&mut self, origin: Token<'a>, data: SymbolData) -> Symbol {
        self.origins.push(origin);
        self.module.symbols.push(data)
    }

    fn symbol(&self, token: Token) -> Parsed<Symbol> {
        self.symbols.get(token.text).map_or_else(
            || token.error(format!("@{} is not declared", token.name())),
            |&symbol| Ok(symbol),
        )
    }

    fn item(&mut self) -> Parsed<()> {
        let token = self.tokens.advance();
        match (token.kind, token.word()) {
            (Kind::Global, _) => self.variable(token)?,
            (_, "define" | "declare") => self.function(token)?,
            (_, "target") if self.tokens.eat("datalayout") => self.data_layout()?,
            (_, "module") => {
                self.tokens.expect("asm")?;
                self.module.assembly.push(self.tokens.take(Kind::String, "a string")?.name());
            }
            (Kind::Local, _) if self.type_definitions.contains_key(token.text) => {}
            (
                _,
                "target" | "source_filename" | "attributes" | "uselistorder" | "uselistorder_bb",
            ) => {}
            (_, word) if word.starts_with('$') => {}
            _ if token.text.starts_with(b"BC") => {
                return token.error("this is LLVM bitcode; turn it into text with llvm-dis");
            }
            _ => return token.error("expected a definition or a declaration"),
        }
        self.tokens.rest_of_line("\n").map(drop)
    }

    fn data_layout(&mut self) -> Parsed<()> {
        self.tokens.expect("=")?;
        let token = self.tokens.take(Kind::String, "a string")?;
        let layout = token.name();
        let field = |prefix: &str| {
            layout
                .split('-')
                .find_map(|part| part.strip_prefix(prefix)?.split(':').next()?.parse::<u32>().ok())
        };
        if field("p:").or(field("p0:")) != Some(32) {
            return token.error("this file is for a target with 64-bit pointers; give clang --target=mips-linux-gnu -msoft-float");
        }
        let is_big_endian = layout.split('-').any(|part| part == "E");
        match (is_big_endian, self.module.little_endian) {
            _ if !self.is_order_given => self.module.little_endian = !is_big_endian,
            (true, true) => {
                return token.error("this file is for a big-endian target; compile it with -EB");
            }
            (false, false) => {
                return token.error("this file is for a little-endian target; compile it with -EL");
            }
            _ => {}
        }
        self.wide_integer_align = if field("i64:") == Some(64) { 8 } else { 4 };
        self.double_align = if field("f64:") == Some(32) { 4 } else { 8 };
        Ok(())
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == DEEPEST_NESTING {
            return self
                .tokens
                .peek()
                .error(format!("types and constants may nest only {DEEPEST_NESTING} deep"));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
