//! Parses the top level of IR text, and has the verifier check the result.

use std::fmt;

use rustc_hash::FxHashMap;

use super::VERSION;
use super::body::parse_body;
use super::tokens::{Kind, Parsed, Tokens};
use crate::{
    Attributes, Effects, Function, Id, Inlining, Linkage, Module, Parameter, Piece, Signature,
    Symbol, SymbolData, SymbolKind, Table, Value, Variable, verify,
};

/// The most bytes in a variable, a slot or an argument.
const LARGEST_OBJECT: u32 = i32::MAX as u32;

/// Why a text is no module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// Counts from 1.
    pub line: u32,
    /// Counts bytes from 1.
    pub column: u32,
    /// The cause.
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for ParseError {}

/// Reads a module. What it returns has passed the verifier.
pub fn parse(text: impl AsRef<[u8]>) -> Result<Module, ParseError> {
    let tokens = Tokens::new(&cpu0_text::decode(text.as_ref()))?;
    let (symbols, symbol_tokens) = find_symbols(&tokens)?;
    let mut parser = Parser {
        tokens,
        symbols,
        module: Module::default(),
        instruction_tokens: FxHashMap::default(),
    };
    while parser.tokens.peek().kind != Kind::End {
        parser.item()?;
    }
    if let Some(&unread) = symbol_tokens.get(Symbol::new(parser.module.symbols.len())) {
        return Err(parser.tokens.all[unread].error("this definition stands inside another"));
    }
    verify(&parser.module).map_err(|error| {
        let instruction = error
            .instruction
            .and_then(|value| parser.instruction_tokens.get(&(error.symbol, value)));
        parser.tokens.all[*instruction.unwrap_or(&symbol_tokens[error.symbol])].error(error.message)
    })?;
    Ok(parser.module)
}

/// Numbers the symbols beforehand, since they may be used ahead of their definitions.
fn find_symbols(tokens: &Tokens) -> Parsed<(FxHashMap<String, Symbol>, Table<Symbol, usize>)> {
    let (mut symbols, mut positions) = (FxHashMap::default(), Table::default());
    let mut is_defining = false;
    for (position, token) in tokens.all.iter().enumerate() {
        is_defining &= !token.opens_line;
        match &token.kind {
            Kind::Word(word) if token.opens_line => {
                is_defining = matches!(word.as_str(), "global" | "declare" | "define")
            }
            Kind::Name('@', name) if is_defining => {
                if symbols.insert(name.clone(), positions.push(position)).is_some() {
                    return Err(token.error(format!("@{} is defined twice", name.escape_debug())));
                }
                is_defining = false;
            }
            _ => {}
        }
    }
    Ok((symbols, positions))
}

pub(super) struct Parser {
    pub(super) tokens: Tokens,
    symbols: FxHashMap<String, Symbol>,
    pub(super) module: Module,
    /// Where each instruction starts, to place the verifier's complaint.
    pub(super) instruction_tokens: FxHashMap<(Symbol, Value), usize>,
}

impl Parser {
    fn item(&mut self) -> Parsed<()> {
        let tokens = &mut self.tokens;
        if !tokens.peek().opens_line {
            return tokens.expected("the end of the line");
        } else if tokens.eat("version") {
            tokens.word(&format!("format version {VERSION}"), |word| {
                (word.parse() == Ok(VERSION)).then_some(())
            })?;
        } else if tokens.eat("endian") {
            self.module.little_endian = tokens.word("'big' or 'little'", |word| {
                ["big", "little"].contains(&word).then_some(word == "little")
            })?;
        } else if tokens.eat("file") {
            self.module.files.push(tokens.string()?);
        } else if tokens.eat("asm") {
            self.module.assembly.push(tokens.string()?);
        } else if tokens.eat("global") {
            self.global()?;
        } else if tokens.eat("declare") {
            self.heading()?;
        } else if tokens.eat("define") {
            let (symbol, signature, parameter_names) = self.heading()?;
            let function = parse_body(self, Function::new(symbol, &signature), parameter_names)?;
            self.module.functions.push(function);
        } else {
            return tokens.expected("'define', 'declare' or 'global'");
        }
        Ok(())
    }

    /// A use of a symbol, if one comes next.
    pub(super) fn symbol(&mut self) -> Parsed<Option<Symbol>> {
        let position = self.tokens.position;
        let Some(name) = self.tokens.name('@') else { return Ok(None) };
        let undeclared =
            || self.tokens.all[position].error(format!("@{} is not declared", name.escape_debug()));
        self.symbols.get(&name).copied().ok_or_else(undeclared).map(Some)
    }

    /// The name of the symbol that is being defined.
    fn new_name(&mut self) -> Parsed<String> {
        let next = Symbol::new(self.module.symbols.len());
        self.tokens.take("a symbol such as '@name', on the same line", |kind| match kind {
            Kind::Name('@', name) if self.symbols.get(name) == Some(&next) => Some(name.clone()),
            _ => None,
        })
    }

    pub(super) fn size(&mut self) -> Parsed<u32> {
        self.tokens.word("a size below 2 GiB", |word| {
            word.parse().ok().filter(|&size| size <= LARGEST_OBJECT)
        })
    }

    pub(super) fn alignment(&mut self) -> Parsed<u32> {
        let is_valid = |&align: &u32| align.is_power_of_two() && align <= 1 << 28;
        self.tokens.word("an alignment, which is a power of two", |word| {
            word.parse().ok().filter(is_valid)
        })
    }

    fn global(&mut self) -> Parsed<()> {
        let name = self.new_name()?;
        self.tokens.expect("size")?;
        let size = self.size()?;
        self.tokens.expect("align")?;
        let variable = Variable { size, align: self.alignment()?, constant: false, contents: None };
        let mut data = SymbolData::variable(name, Linkage::External, variable);
        while self.symbol_option(&mut data)? {}
        if let SymbolKind::Variable(variable) = &mut data.kind
            && self.tokens.eat("=")
        {
            variable.contents = Some(self.contents()?);
        }
        self.module.symbols.push(data);
        Ok(())
    }

    fn contents(&mut self) -> Parsed<Vec<(u32, Piece)>> {
        let mut pieces = Vec::new();
        self.tokens.expect("{")?;
        while self.tokens.more("}", pieces.is_empty())? {
            let offset = self.tokens.number()?;
            self.tokens.expect(":")?;
            let piece = match self.symbol()? {
                Some(symbol) if self.tokens.eat("+") => {
                    Piece::Address(symbol, self.tokens.number()?)
                }
                Some(symbol) => Piece::Address(symbol, 0),
                None => Piece::Bytes(
                    self.tokens
                        .bytes()
                        .map_or_else(|| self.tokens.expected("a string or a symbol"), Ok)?,
                ),
            };
            pieces.push((offset, piece));
        }
        Ok(pieces)
    }

    fn heading(&mut self) -> Parsed<(Symbol, Signature, Vec<Option<String>>)> {
        let mut signature =
            Signature { parameters: Vec::new(), result: self.tokens.ty()?, variadic: false };
        let name = self.new_name()?;
        let mut names = Vec::new();
        self.tokens.expect("(")?;
        while self.tokens.more(")", names.is_empty())? {
            if self.tokens.eat("...") {
                signature.variadic = true;
                self.tokens.expect(")")?;
                break;
            }
            signature.parameters.push(self.parameter()?);
            names.push(self.tokens.name('%'));
        }
        let mut data = SymbolData::function(name, Linkage::External, signature.clone());
        while self.symbol_option(&mut data)? {}
        Ok((self.module.symbols.push(data), signature, names))
    }

    pub(super) fn parameter(&mut self) -> Parsed<Parameter> {
        if !self.tokens.eat("byval") {
            return self.tokens.ty().map(Parameter::Scalar);
        }
        self.tokens.expect("(")?;
        let size = self.size()?;
        self.tokens.expect(",")?;
        let align = self.alignment()?;
        self.tokens.expect(")")?;
        Ok(Parameter::ByValue { size, align })
    }

    /// Reads one option of a symbol, and says whether there was one.
    fn symbol_option(&mut self, data: &mut SymbolData) -> Parsed<bool> {
        if self.tokens.option("section") {
            data.section = Some(self.tokens.string()?);
            return Ok(true);
        }
        let is_same_line = !self.tokens.peek().opens_line;
        let apply = |kind: &Kind| match kind {
            Kind::Word(word) if is_same_line => apply_option(word, data),
            _ => None,
        };
        Ok(self.tokens.accept(apply).is_some())
    }
}

fn apply_option(word: &str, data: &mut SymbolData) -> Option<()> {
    match (word, &mut data.kind) {
        ("internal", _) => data.linkage = Linkage::Internal,
        ("weak", _) => data.linkage = Linkage::Weak,
        ("common", _) => data.linkage = Linkage::Common,
        ("keep", _) => data.keep = true,
        ("confined", SymbolKind::Variable(_)) => data.confined = true,
        ("constant", SymbolKind::Variable(variable)) => variable.constant = true,
        (_, SymbolKind::Function(_, attributes)) => apply_attribute(word, attributes)?,
        _ => return None,
    }
    Some(())
}

fn apply_attribute(word: &str, attributes: &mut Attributes) -> Option<()> {
    match word {
        "inline" => attributes.inlining = Inlining::Hint,
        "always_inline" => attributes.inlining = Inlining::Always,
        "noinline" => attributes.inlining = Inlining::Never,
        "readnone" => attributes.effects = Effects::None,
        "readonly" => attributes.effects = Effects::Reads,
        "noreturn" => attributes.no_return = true,
        "returns_twice" => attributes.returns_twice = true,
        _ => return None,
    }
    Some(())
}
