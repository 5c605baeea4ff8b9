//! Parses the top level of IR text, and has the verifier check the result.

use super::VERSION;
use super::body::{Starts, parse_body};
use super::tokens::{Kind, ParseError, Parsed, Tokens};
use crate::{
    Attributes, Effects, Function, Id, Inlining, Linkage, Module, Piece, Signature, Symbol,
    SymbolData, SymbolKind, Table, Variable, verify,
};

/// Reads a module. What it returns has passed the verifier.
pub fn parse(text: impl AsRef<[u8]>) -> Result<Module, ParseError> {
    let mut tokens = Tokens::new(&cpu0_text::decode(text.as_ref()))?;
    let symbol_tokens = find_symbols(&mut tokens)?;
    let mut parser = Parser { tokens, module: Module::default(), starts: Starts::default() };
    while parser.tokens.peek().kind != Kind::End {
        parser.item()?;
    }
    if let Some(&unread) = symbol_tokens.get(Symbol::new(parser.module.symbols.len())) {
        return Err(parser.tokens.all[unread].error("this definition stands inside another"));
    }
    verify(&parser.module).map_err(|error| {
        let start = error.instruction.and_then(|value| parser.starts.get(&(error.symbol, value)));
        parser.tokens.all[*start.unwrap_or(&symbol_tokens[error.symbol])].error(error.message)
    })?;
    Ok(parser.module)
}

/// Numbers the symbols beforehand, since they may be used ahead of their definitions.
fn find_symbols(tokens: &mut Tokens) -> Parsed<Table<Symbol, usize>> {
    let mut positions = Table::default();
    let mut is_defining = false;
    for (position, token) in tokens.all.iter().enumerate() {
        is_defining &= !token.opens_line;
        match &token.kind {
            Kind::Word(word) if token.opens_line => {
                is_defining = matches!(word.as_str(), "global" | "declare" | "define")
            }
            Kind::Name(name) if is_defining && let Some(name) = name.strip_prefix('@') => {
                if tokens.symbols.insert(name.to_owned(), positions.push(position)).is_some() {
                    return Err(token.error(format!("@{} is defined twice", name.escape_debug())));
                }
                is_defining = false;
            }
            _ => {}
        }
    }
    Ok(positions)
}

struct Parser {
    tokens: Tokens,
    module: Module,
    starts: Starts,
}

impl Parser {
    fn item(&mut self) -> Parsed<()> {
        let tokens = &mut self.tokens;
        if !tokens.peek().opens_line {
            return tokens.expected("the end of the line");
        } else if tokens.eat("version") {
            let is_ours = |word: &str| (word.parse() == Ok(VERSION)).then_some(());
            tokens.word(&format!("format version {VERSION}"), is_ours)?;
        } else if tokens.eat("endian") {
            let is_little =
                |word: &str| ["big", "little"].contains(&word).then_some(word == "little");
            self.module.little_endian = tokens.word("'big' or 'little'", is_little)?;
        } else if tokens.eat("file") {
            self.module.files.push(tokens.string()?);
        } else if tokens.eat("asm") {
            self.module.assembly.push(tokens.string()?);
        } else if tokens.eat("global") {
            self.global()?;
        } else if tokens.eat("declare") {
            self.heading()?;
        } else if tokens.eat("define") {
            let (function, names) = self.heading()?;
            let Parser { tokens, module, starts } = self;
            module.functions.push(parse_body(tokens, module.files.len(), starts, function, names)?);
        } else {
            return tokens.expected("'define', 'declare' or 'global'");
        }
        Ok(())
    }

    /// The name of the symbol that is being defined.
    fn new_name(&mut self) -> Parsed<String> {
        let next = Symbol::new(self.module.symbols.len());
        if let Kind::Name(name) = &self.tokens.all[self.tokens.position].kind
            && let Some(name) = name.strip_prefix('@')
            && self.tokens.symbols.get(name) == Some(&next)
        {
            self.tokens.position += 1;
            return Ok(name.to_owned());
        }
        self.tokens.expected("a symbol such as '@name', on the same line")
    }

    fn global(&mut self) -> Parsed<()> {
        let name = self.new_name()?;
        let size = self.tokens.after("size")?.size()?;
        let align = self.tokens.after("align")?.alignment()?;
        let variable = Variable { size, align, constant: false, contents: None };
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
            let piece = match self.tokens.after(":")?.symbol()? {
                Some(symbol) if !self.tokens.eat("+") => Piece::Address(symbol, 0),
                Some(symbol) => Piece::Address(symbol, self.tokens.number()?),
                None => Piece::Bytes(self.tokens.bytes("a string or a symbol")?),
            };
            pieces.push((offset, piece));
        }
        Ok(pieces)
    }

    /// Declares a function. Returns an empty body for it, and the names of its parameters.
    fn heading(&mut self) -> Parsed<(Function, Vec<Option<String>>)> {
        let mut signature = Signature::of_scalars([], self.tokens.ty()?);
        let name = self.new_name()?;
        let mut names = Vec::new();
        self.tokens.expect("(")?;
        while self.tokens.more(")", names.is_empty())? {
            if self.tokens.eat("...") {
                signature.variadic = true;
                self.tokens.expect(")")?;
                break;
            }
            signature.parameters.push(self.tokens.parameter()?);
            names.push(self.tokens.name('%'));
        }
        let mut data = SymbolData::function(name, Linkage::External, signature.clone());
        while self.symbol_option(&mut data)? {}
        Ok((Function::new(self.module.symbols.push(data), &signature), names))
    }

    /// Reads one option of a symbol, and says whether there was one.
    fn symbol_option(&mut self, data: &mut SymbolData) -> Parsed<bool> {
        if self.tokens.option("section") {
            data.section = Some(self.tokens.string()?);
            return Ok(true);
        }
        if self.tokens.option("alias") {
            let Some(target) = self.tokens.symbol()? else {
                return self.tokens.expected("a symbol");
            };
            data.alias =
                Some((target, if self.tokens.eat("+") { self.tokens.number()? } else { 0 }));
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
        "interrupt" => attributes.interrupt = true,
        "returns_twice" => attributes.returns_twice = true,
        _ => return None,
    }
    Some(())
}
