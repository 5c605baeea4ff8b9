//! Global variables with their initialisers, and the headings of functions.

use std::iter::zip;

use cpu0_ir::{
    Attributes, BinaryOp, CastOp, Function, Inlining, Linkage, Op, Piece, Signature, Symbol,
    SymbolData, SymbolKind, Type, Value, Variable, fold,
};

use super::Reader;
use super::bits::{field, pack};
use super::body::Body;
use super::calls::Passing;
use super::memory::pieces_of;
use super::tokens::{Kind, Parsed, Token, Trailer};
use super::types::{Ty, check_value_type};

type Pieces = Vec<(u32, Piece)>;

/// The words in front of a symbol's type.
struct Prefix<'a>(Vec<&'a str>);

impl Prefix<'_> {
    fn has(&self, words: &[&str]) -> bool {
        self.0.iter().any(|word| words.contains(word))
    }

    fn linkage(&self) -> Linkage {
        let named = self.0.iter().find_map(|&word| match word {
            "private" | "internal" => Some(Linkage::Internal),
            "weak" | "weak_odr" | "linkonce" | "linkonce_odr" | "extern_weak" => {
                Some(Linkage::Weak)
            }
            _ => (word == "common").then_some(Linkage::Common),
        });
        named.unwrap_or(Linkage::External)
    }
}

impl<'a> Reader<'a> {
    fn prefix(&mut self) -> Prefix<'a> {
        let mut words = Vec::new();
        while !self.tokens.peek().starts_type() && !self.tokens.peek().opens_line {
            words.push(self.tokens.advance().word());
            self.tokens.skip_parentheses();
        }
        Prefix(words)
    }

    pub fn variable(&mut self, name: Token<'a>) -> Parsed<()> {
        self.tokens.expect("=")?;
        let prefix = self.prefix();
        let ty = self.ty()?;
        if prefix.has(&["alias"]) {
            return self.alias(name, prefix.linkage(), &ty);
        }
        let mut pieces = Vec::new();
        let is_declaration = prefix.has(&["external", "extern_weak"]);
        if !is_declaration {
            self.body = Body::default();
            self.initialiser(&ty, 0, &mut pieces)?;
        }
        let Trailer { section, align, .. } = self.tokens.trailer()?;
        if name.is_reserved() {
            return self.special_variable(name, &ty, pieces);
        }
        name.ensure(!prefix.has(&["appending"]), "only LLVM's own lists may be 'appending'")?;
        let is_defined = !is_declaration && !prefix.has(&["available_externally"]);
        let (size, align) = (ty.size(), align.unwrap_or(self.align_of(&ty)));
        let (constant, contents) = (prefix.has(&["constant"]), is_defined.then_some(pieces));
        let kind = SymbolKind::Variable(Variable { size, align, constant, contents });
        // Annotations are for other tools, and LLVM leaves their strings out of the object.
        let section = section.filter(|name| name != "llvm.metadata");
        let is_named = is_defined && !prefix.has(&["private"]);
        let symbol = self.symbol(name)?;
        let data = &mut self.module.symbols[symbol];
        (data.linkage, data.section, data.kind) = (prefix.linkage(), section, kind);
        data.source = super::describe::describe(data, &ty).filter(|_| is_named);
        data.keep |= prefix.has(&["externally_initialized"]);
        Ok(())
    }

    /// The lists of what must be kept, of constructors and of destructors.
    fn special_variable(&mut self, name: Token<'a>, ty: &Ty, pieces: Pieces) -> Parsed<()> {
        let table = match name.text {
            b"llvm.global_ctors" => Some("init"),
            b"llvm.global_dtors" => Some("fini"),
            b"llvm.global.annotations" => return Ok(()),
            _ => None,
        };
        let is_sound = table.is_none() || ty.member(0).is_none_or(|entry| entry.1.size() == 12);
        name.ensure(is_sound, "each entry must be a priority and two pointers")?;
        let list = Variable { size: ty.size(), align: 4, constant: true, contents: Some(pieces) };
        for (offset, piece) in list.contents.iter().flatten() {
            let Piece::Address(symbol, _) = *piece else { continue };
            self.module.symbols[symbol].keep = true;
            // An entry is a priority, a function and a pointer that only linkers care about.
            let Some(table) = table.filter(|_| offset % 12 == 4) else { continue };
            let section =
                Some(match fold::load(&list, offset - 4, Type::I32, self.module.little_endian) {
                    Some(fold::Loaded::Bits(priority @ ..65535)) => {
                        format!(".{table}_array.{priority:05}")
                    }
                    _ => format!(".{table}_array"),
                });
            let contents = Some(vec![(0, piece.clone())]);
            let entry = Variable { size: 4, align: 4, constant: false, contents };
            let data =
                SymbolData::variable(format!(".{table}.entry.{offset}"), Linkage::Internal, entry);
            self.add_symbol(name, SymbolData { section, keep: true, ..data });
        }
        Ok(())
    }

    fn initialiser(&mut self, ty: &Ty, offset: u32, pieces: &mut Pieces) -> Parsed<()> {
        let token = self.tokens.peek();
        if ["zeroinitializer", "undef", "poison"].iter().any(|word| self.tokens.eat(word)) {
            return Ok(());
        } else if self.tokens.eat("c") {
            let bytes = self.tokens.string("a string")?.bytes();
            let fits = bytes.len() == ty.size() as usize;
            token.ensure(fits, "the length of this string differs from that of its type")?;
            add_bytes(pieces, offset, &bytes);
            return Ok(());
        } else if let Ty::Aggregate(_) = ty {
            return self.members(ty, |it, at, member| it.initialiser(member, offset + at, pieces));
        }
        check_value_type(token, ty)?;
        let (parts, little_endian) = (self.operand(ty)?, self.module.little_endian);
        let builder = &mut self.body.builder();
        let mut scalars = Vec::from_iter(zip(ty.leaves(), &parts).map(|it| (it.0.0, *it.1)));
        if ty.is_packed() {
            let row = pack(builder, ty, &parts, little_endian);
            let cut = |(at, lowest, bits)| (at, field(builder, &row, lowest, bits));
            scalars = pieces_of(ty, little_endian).into_iter().map(cut).collect();
            scalars.sort_unstable();
        }
        for (at, value) in scalars {
            let (offset, size) = (offset + at, builder.function.ty(value).bytes() as usize);
            let found = evaluate(builder.function, value).filter(|it| it.0.is_none() || size == 4);
            match token
                .require(found, "an initialiser must be a number, or an address plus a number")?
            {
                (Some(symbol), addend) => {
                    pieces.push((offset, Piece::Address(symbol, addend as i32)))
                }
                (None, bits) if little_endian => {
                    add_bytes(pieces, offset, &bits.to_le_bytes()[..size])
                }
                (None, bits) => add_bytes(pieces, offset, &bits.to_be_bytes()[8 - size..]),
            }
        }
        Ok(())
    }

    pub fn function(&mut self, keyword: Token<'a>) -> Parsed<()> {
        let name = self.tokens.rest_of_line().find(|token| token.kind == Kind::Global);
        if name.is_some_and(Token::is_reserved) {
            self.tokens.skip_line();
            return Ok(());
        }
        let prefix = self.prefix();
        let result = Passing::of_result(self.tokens.peek(), self.ty()?, prefix.has(&["signext"]))?;
        let name = self.tokens.take(Kind::Global, "the name of a function")?;
        let (parameters, variadic) = self.parameters()?;
        let Trailer { section, align, words } = self.tokens.trailer()?;
        name.ensure(align <= Some(4), "a function cannot be aligned to more than 4 bytes")?;
        let passed = parameters.iter().flat_map(|parameter| parameter.0.parameters());
        let passed = result.hidden_parameter().into_iter().chain(passed).collect();
        let carrier = result.result_carrier(parameters.first().map(|first| &first.0));
        let signature = Signature { parameters: passed, result: carrier, variadic };
        let kind = SymbolKind::Function(signature.clone(), self.attributes(&words));
        let symbol = self.symbol(name)?;
        let data = &mut self.module.symbols[symbol];
        (data.linkage, data.section, data.kind) = (prefix.linkage(), section, kind);
        if keyword.word() == "define" {
            let blank = Function::new(symbol, &signature);
            let mut function = self.function_body(blank, name, parameters, result)?;
            let is_sound = !self.has_attribute(&words, "naked") || function.make_naked();
            name.ensure(
                is_sound,
                "a naked function may hold only assembly whose operands are constants",
            )?;
            self.module
                .functions
                .extend((!prefix.has(&["available_externally"])).then_some(function));
        }
        Ok(())
    }

    fn has_attribute(&self, words: &[&str], wanted: &str) -> bool {
        let grouped = words.iter().filter_map(|word| self.attribute_groups.get(word)).flatten();
        words.iter().chain(grouped).any(|&word| word == wanted)
    }

    /// At `-O0` clang marks every function `noinline optnone`, which is no wish of the program's.
    pub fn attributes(&self, words: &[&str]) -> Attributes {
        let has = |wanted| self.has_attribute(words, wanted);
        let inlining = match ["noinline", "optnone", "alwaysinline", "inlinehint"].map(has) {
            _ if has("naked") => Inlining::Never,
            [true, false, ..] => Inlining::Never,
            [.., true, _] => Inlining::Always,
            [.., true] => Inlining::Hint,
            _ => Inlining::Default,
        };
        let (no_return, returns_twice) = (has("noreturn"), has("returns_twice"));
        Attributes {
            inlining,
            no_return,
            returns_twice,
            interrupt: has("interrupt"),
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
pub(super) fn evaluate(function: &Function, wanted: Value) -> Option<(Option<Symbol>, u64)> {
    let ty = function.ty(wanted);
    let mut pending = vec![wanted];
    let mut known = rustc_hash::FxHashMap::<Value, (Option<Symbol>, u64)>::default();
    while let Some(&value) = pending.last() {
        let op = &function[value];
        if let Some(operand) = op.operands().into_iter().find(|it| !known.contains_key(it)) {
            pending.push(operand);
            continue;
        }
        let plain = |operand| known[&operand].0.is_none().then(|| known[&operand].1);
        let result = match *op {
            Op::Const(bits) => (None, bits),
            Op::Undef => (None, 0),
            Op::Global(symbol) => (Some(symbol), 0),
            Op::Cast(CastOp::Bitcast, operand) => known[&operand],
            Op::PtrAdd(base, offset) | Op::Binary(BinaryOp::Add, base, offset) => {
                let (first, second) = (known[&base], known[&offset]);
                (first.0.is_none() || second.0.is_none()).then_some(())?;
                (first.0.or(second.0), first.1.wrapping_add(second.1))
            }
            Op::Binary(BinaryOp::Sub, left, right) => {
                let (first, second) = (known[&left], known[&right]);
                (second.0.is_none() || first.0 == second.0).then_some(())?;
                (first.0.filter(|_| second.0.is_none()), first.1.wrapping_sub(second.1))
            }
            _ => (None, fold::expression(function, op, function.ty(value), plain)?),
        };
        known.insert(value, (result.0, result.1 & function.ty(value).mask()));
        pending.pop();
    }
    known.get(&wanted).copied().filter(|_| ty != Type::Void)
}
