//! Global variables with their initialisers, and the headings of functions.

use cpu0_ir::{
    Attributes, BinaryOp, CastOp, Function, Inlining, Linkage, Op, Piece, Signature, Symbol,
    SymbolData, SymbolKind, Type, Value, Variable, fold,
};

use super::Reader;
use super::body::Body;
use super::tokens::{Kind, Parsed, Token, Trailer};
use super::types::{Ty, starts_type};

type Pieces = Vec<(u32, Piece)>;

/// The words in front of a symbol's type.
struct Prefix<'a>(Vec<&'a str>);

impl Prefix<'_> {
    fn has(&self, words: &[&str]) -> bool {
        self.0.iter().any(|word| words.contains(word))
    }

    fn linkage(&self) -> Linkage {
        if self.has(&["private", "internal"]) {
            Linkage::Internal
        } else if self.has(&["weak", "weak_odr", "linkonce", "linkonce_odr", "extern_weak"]) {
            Linkage::Weak
        } else if self.has(&["common"]) {
            Linkage::Common
        } else {
            Linkage::External
        }
    }
}

impl<'a> Reader<'a> {
    fn prefix(&mut self) -> Prefix<'a> {
        let mut words = Vec::new();
        while !starts_type(self.tokens.peek()) && !self.tokens.peek().opens_line {
            words.push(self.tokens.advance().word());
        }
        Prefix(words)
    }

    pub(super) fn variable(&mut self, name: Token<'a>) -> Parsed<()> {
        self.tokens.expect("=")?;
        let prefix = self.prefix();
        let ty = self.ty()?;
        let mut pieces = Vec::new();
        let is_declaration = prefix.has(&["external", "extern_weak"]);
        if !is_declaration {
            self.body = Body::scratch();
            self.initialiser(&ty, 0, &mut pieces)?;
        }
        let Trailer { section, align, .. } = self.tokens.trailer()?;
        if name.text.starts_with(b"llvm.") {
            return self.special_variable(name, &ty, pieces);
        } else if prefix.has(&["appending"]) {
            return name.error("only LLVM's own lists may be 'appending'");
        }
        let contents =
            (!is_declaration && !prefix.has(&["available_externally"])).then_some(pieces);
        let variable = Variable {
            size: ty.size(),
            align: align.unwrap_or(self.align_of(&ty)),
            constant: prefix.has(&["constant"]),
            contents,
        };
        let is_named = variable.contents.is_some() && !prefix.has(&["private"]);
        let symbol =
            self.define(name, prefix.linkage(), section, SymbolKind::Variable(variable))?;
        let data = &mut self.module.symbols[symbol];
        data.source = super::describe::describe(data, &ty).filter(|_| is_named);
        data.keep |= prefix.has(&["externally_initialized"]);
        Ok(())
    }

    fn define(
        &mut self,
        name: Token,
        linkage: Linkage,
        section: Option<String>,
        kind: SymbolKind,
    ) -> Parsed<Symbol> {
        let symbol = self.symbol(name)?;
        let data = &mut self.module.symbols[symbol];
        (data.linkage, data.section, data.kind) = (linkage, section, kind);
        Ok(symbol)
    }

    /// The lists of what must be kept, of constructors and of destructors.
    fn special_variable(&mut self, name: Token<'a>, ty: &Ty, pieces: Pieces) -> Parsed<()> {
        let table = match name.text {
            b"llvm.global_ctors" => Some("init"),
            b"llvm.global_dtors" => Some("fini"),
            _ => None,
        };
        if table.is_some() && ty.member(0).is_some_and(|entry| entry.1.size() != 12) {
            return name.error("each entry must be a priority and two pointers");
        }
        let list = Variable { size: ty.size(), align: 4, constant: true, contents: Some(pieces) };
        for (offset, piece) in list.contents.iter().flatten() {
            let Piece::Address(symbol, _) = *piece else { continue };
            self.module.symbols[symbol].keep = true;
            // An entry is a priority, a function and a pointer that only linkers care about.
            let Some(table) = table.filter(|_| offset % 12 == 4) else { continue };
            let priority = match fold::load(&list, offset - 4, Type::I32, self.module.little_endian)
            {
                Some(fold::Loaded::Bits(priority @ ..65535)) => format!(".{priority:05}"),
                _ => String::new(),
            };
            let entry = Variable {
                size: 4,
                align: 4,
                constant: false,
                contents: Some(vec![(0, piece.clone())]),
            };
            let data =
                SymbolData::variable(format!(".{table}.entry.{offset}"), Linkage::Internal, entry);
            self.add_symbol(
                name,
                SymbolData {
                    section: Some(format!(".{table}_array{priority}")),
                    keep: true,
                    ..data
                },
            );
        }
        Ok(())
    }

    fn initialiser(&mut self, ty: &Ty, offset: u32, pieces: &mut Pieces) -> Parsed<()> {
        let token = self.tokens.peek();
        if ["zeroinitializer", "undef", "poison"].iter().any(|word| self.tokens.eat(word)) {
            return Ok(());
        } else if self.tokens.eat("c") {
            let bytes = self.tokens.take(Kind::String, "a string")?.bytes();
            if bytes.len() != ty.size() as usize {
                return token.error("the length of this string differs from that of its type");
            }
            add_bytes(pieces, offset, &bytes);
            return Ok(());
        } else if let Ty::Aggregate(_) = ty {
            return self.members(ty, |reader, member_offset, member| {
                reader.initialiser(member, offset + member_offset, pieces)
            });
        }
        let value = self.scalar(ty)?;
        let size = ty.bits().div_ceil(8) as usize;
        match evaluate(&self.body.function, value) {
            Some((Some(symbol), addend)) if size == 4 => {
                pieces.push((offset, Piece::Address(symbol, addend as i32)))
            }
            Some((None, bits)) if self.module.little_endian => {
                add_bytes(pieces, offset, &bits.to_le_bytes()[..size])
            }
            Some((None, bits)) => add_bytes(pieces, offset, &bits.to_be_bytes()[8 - size..]),
            _ => {
                return token.error("an initialiser must be a number, or an address plus a number");
            }
        }
        Ok(())
    }

    pub(super) fn function(&mut self, keyword: Token<'a>) -> Parsed<()> {
        let mut line =
            self.tokens.all[self.tokens.position..].iter().take_while(|token| !token.opens_line);
        if line
            .find(|token| token.kind == Kind::Global)
            .is_some_and(|name| name.text.starts_with(b"llvm."))
        {
            return self.tokens.skip_line();
        }
        let prefix = self.prefix();
        let result = self.result_passing(prefix.has(&["signext"]))?;
        let name = self.tokens.take(Kind::Global, "the name of a function")?;
        let (parameters, variadic) = self.parameters()?;
        let Trailer { section, align, words } = self.tokens.trailer()?;
        if align > Some(4) {
            return name.error("a function cannot be aligned to more than 4 bytes");
        }
        let passed = parameters.iter().flat_map(|parameter| parameter.0.parameters()).collect();
        let carrier = result.result_carrier(parameters.first().map(|first| &first.0));
        let signature = Signature { parameters: passed, result: carrier, variadic };
        let symbol = self.define(
            name,
            prefix.linkage(),
            section,
            SymbolKind::Function(signature.clone(), self.attributes(&words)),
        )?;
        if keyword.word() == "define" {
            let function =
                self.function_body(Function::new(symbol, &signature), name, parameters, result)?;
            self.module
                .functions
                .extend((!prefix.has(&["available_externally"])).then_some(function));
        }
        Ok(())
    }

    /// At `-O0` clang marks every function `noinline optnone`, which is no wish of the program's.
    pub(super) fn attributes(&self, words: &[&str]) -> Attributes {
        let grouped = words.iter().filter_map(|word| self.attribute_groups.get(word)).flatten();
        let has = |wanted| words.iter().chain(grouped.clone()).any(|&word| word == wanted);
        let inlining = [
            (has("noinline") && !has("optnone"), Inlining::Never),
            (has("alwaysinline"), Inlining::Always),
            (has("inlinehint"), Inlining::Hint),
        ];
        Attributes {
            inlining: inlining
                .iter()
                .find(|choice| choice.0)
                .map_or(Inlining::Default, |choice| choice.1),
            no_return: has("noreturn"),
            returns_twice: has("returns_twice"),
            ..Attributes::default()
        }
    }
}

fn add_bytes(pieces: &mut Pieces, offset: u32, bytes: &[u8]) {
    match pieces.last_mut() {
        Some((start, Piece::Bytes(run))) if *start + run.len() as u32 == offset => {
            run.extend(bytes)
        }
        _ if bytes.iter().all(|&byte| byte == 0) => {}
        _ => pieces.push((offset, Piece::Bytes(bytes.to_vec()))),
    }
}

/// A constant expression as a number, which may be added to a symbol's address.
fn evaluate(function: &Function, wanted: Value) -> Option<(Option<Symbol>, u64)> {
    let ty = function.ty(wanted);
    let mut pending = vec![wanted];
    let mut known = rustc_hash::FxHashMap::<Value, (Option<Symbol>, u64)>::default();
    while let Some(&value) = pending.last() {
        let op = &function[value];
        if let Some(operand) =
            op.operands().into_iter().find(|operand| !known.contains_key(operand))
        {
            pending.push(operand);
            continue;
        }
        let plain =
            |operand| Some(known[&operand]).filter(|found| found.0.is_none()).map(|found| found.1);
        let result = match *op {
            Op::Const(bits) => (None, bits),
            Op::Undef => (None, 0),
            Op::Global(symbol) => (Some(symbol), 0),
            Op::Cast(CastOp::Bitcast, operand) => known[&operand],
            Op::PtrAdd(base, offset) | Op::Binary(BinaryOp::Add, base, offset) => {
                (known[&base].0, known[&base].1.wrapping_add(plain(offset)?))
            }
            _ => (None, fold::expression(function, op, function.ty(value), plain)?),
        };
        known.insert(value, (result.0, result.1 & function.ty(value).mask()));
        pending.pop();
    }
    known.get(&wanted).copied().filter(|_| ty != Type::Void)
}
