//! Writes a module as LLVM IR.
//!
//! Our `ptr` becomes `i8*`, and is cast wherever LLVM wants to know what it points to. A variable
//! becomes a packed struct of its pieces.

mod function;
mod instruction;

use std::collections::BTreeSet;
use std::fmt::Write;

use cpu0_ir::{
    Effects, Inlining, Linkage, Module, Parameter, Piece, Signature, Symbol, SymbolData,
    SymbolKind, Table, Type, Variable,
};
use itertools::Itertools;

/// The text of a well-formed module, for the MIPS triple that the Cpu0 book's tools expect.
pub fn write(module: &Module) -> String {
    let (order, architecture) = if module.little_endian { ('e', "mipsel") } else { ('E', "mips") };
    let mut lines = vec![
        format!("target datalayout = \"{order}-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64\""),
        format!("target triple = \"{architecture}-unknown-linux-gnu\"\n"),
    ];
    let assembly = module.assembly.iter().flat_map(|text| text.lines());
    lines.extend(assembly.map(|line| format!("module asm {}", quote(line))));
    let writer = Writer { module, types: module.symbols.values().map(symbol_type).collect() };
    let bodies = module.bodies();
    for (symbol, data) in module.symbols.iter().filter(|&(symbol, _)| bodies[symbol].is_none()) {
        lines.push(match &data.kind {
            _ if let Some((target, offset)) = data.alias => writer.alias(symbol, target, offset),
            SymbolKind::Variable(variable) => writer.variable(symbol, variable),
            SymbolKind::Function(ty, _) => format!("declare {}", heading(data, ty, None)),
        });
    }
    let kept = module.symbols.iter().filter(|(_, data)| data.keep);
    let kept = kept.map(|(symbol, _)| format!("i8* {}", writer.address(symbol, 0))).collect_vec();
    if !kept.is_empty() {
        let array = format!("[{} x i8*] [{}]", kept.len(), kept.join(", "));
        lines.push(format!("@llvm.used = appending global {array}, section \"llvm.metadata\""));
    }
    let mut intrinsics = BTreeSet::new();
    lines.extend(module.functions.iter().map(|it| function::write(&writer, it, &mut intrinsics)));
    lines.extend(intrinsics);
    lines.join("\n") + "\n"
}

struct Writer<'a> {
    module: &'a Module,
    /// The type that each symbol points to.
    types: Table<Symbol, String>,
}

impl Writer<'_> {
    fn name(&self, symbol: Symbol) -> String {
        format!("@{}", identifier(&self.module.symbols[symbol].name))
    }

    /// A symbol's address plus an offset, as a constant `i8*`.
    fn address(&self, symbol: Symbol, offset: i32) -> String {
        let start = format!("bitcast ({}* {} to i8*)", self.types[symbol], self.name(symbol));
        if offset == 0 { start } else { format!("getelementptr (i8, i8* {start}, i32 {offset})") }
    }

    fn alias(&self, symbol: Symbol, target: Symbol, offset: i32) -> String {
        let (linkage, ty) = (linkage(&self.module.symbols[symbol], true), &self.types[symbol]);
        let (name, address) = (self.name(symbol), self.address(target, offset));
        format!("{name} = {linkage}alias {ty}, {ty}* bitcast (i8* {address} to {ty}*)")
    }

    fn variable(&self, symbol: Symbol, variable: &Variable) -> String {
        let data = &self.module.symbols[symbol];
        let field = |(size, piece): (u32, Option<&Piece>)| match piece {
            Some(Piece::Bytes(bytes)) => format!("[{size} x i8] c{}", quote(bytes)),
            Some(&Piece::Address(target, offset)) => {
                format!("i8* {}", self.address(target, offset))
            }
            None => format!("[{size} x i8] zeroinitializer"),
        };
        let is_defined = variable.contents.is_some() || data.linkage == Linkage::Common;
        let contents = match &variable.contents {
            _ if !is_defined => String::new(),
            Some(pieces) if !pieces.is_empty() => {
                format!(" <{{ {} }}>", list(fields(variable).into_iter().map(field)))
            }
            _ => " zeroinitializer".to_owned(),
        };
        let is_external = !is_defined && data.linkage != Linkage::Weak;
        let linkage = if is_external { "external " } else { linkage(data, is_defined) };
        let is_constant = variable.constant && data.linkage != Linkage::Common;
        let kind = if is_constant { "constant" } else { "global" };
        let (name, ty, section) = (self.name(symbol), &self.types[symbol], section(data, ","));
        format!("{name} = {linkage}{kind} {ty}{contents}{section}, align {}", variable.align)
    }
}

fn section(data: &SymbolData, separator: &str) -> String {
    data.section.iter().map(|name| format!("{separator} section {}", quote(name))).join("")
}

/// The size of each piece of a variable, and of each run of zeros.
fn fields(variable: &Variable) -> Vec<(u32, Option<&Piece>)> {
    let (mut fields, mut end) = (Vec::new(), 0);
    for (offset, piece) in variable.contents.iter().flatten() {
        fields.extend([(offset - end, None), (piece.size(), Some(piece))]);
        end = offset + piece.size();
    }
    fields.push((variable.size - end, None));
    fields.retain(|field| field.0 > 0);
    fields
}

fn symbol_type(data: &SymbolData) -> String {
    let field_type = |(size, piece)| match piece {
        Some(&Piece::Address(..)) => "i8*".to_owned(),
        _ => format!("[{size} x i8]"),
    };
    match &data.kind {
        SymbolKind::Function(signature, _) => function_type(signature),
        SymbolKind::Variable(it) => {
            format!("<{{ {} }}>", list(fields(it).into_iter().map(field_type)))
        }
    }
}

fn function_type(signature: &Signature) -> String {
    let parameters = signature.parameters.iter().map(|&parameter| parameter_type(parameter));
    let parameters = list(parameters.chain(signature.variadic.then(|| "...".to_owned())));
    format!("{} ({parameters})", type_name(signature.result))
}

fn parameter_type(parameter: Parameter) -> String {
    match parameter {
        Parameter::Scalar(ty) => type_name(ty).to_owned(),
        Parameter::ByValue { size, .. } => format!("[{size} x i8]*"),
    }
}

fn parameter_with_attributes(parameter: Parameter) -> String {
    let Parameter::ByValue { size, align } = parameter else { return parameter_type(parameter) };
    format!("[{size} x i8]* byval([{size} x i8]) align {}", align.min(8))
}

fn linkage(data: &SymbolData, is_defined: bool) -> &'static str {
    match (data.linkage, is_defined) {
        (Linkage::Internal, true) => "internal ",
        (Linkage::Weak, true) => "weak ",
        (Linkage::Weak, false) => "extern_weak ",
        (Linkage::Common, _) => "common ",
        _ => "",
    }
}

/// A definition has the `names` of its parameters, each after a blank.
fn heading(data: &SymbolData, signature: &Signature, names: Option<Vec<String>>) -> String {
    let (is_defined, mut names) = (names.is_some(), names.into_iter().flatten());
    let types = signature.parameters.iter().map(|&parameter| parameter_with_attributes(parameter));
    let named = types.map(|ty| ty + &names.next().unwrap_or_default());
    let parameters = list(named.chain(signature.variadic.then(|| "...".to_owned())));
    let attributes = data.attributes();
    let copies = signature.parameters.iter().any(|it| matches!(it, Parameter::ByValue { .. }));
    let words = [
        (attributes.inlining == Inlining::Hint, " inlinehint"),
        (attributes.inlining == Inlining::Always, " alwaysinline"),
        (attributes.inlining == Inlining::Never, " noinline"),
        (attributes.effects == Effects::None && !copies, " readnone"),
        (attributes.effects == Effects::Reads && !copies, " readonly"),
        // LLVM would take a program's own `abs` or `strlen` for the C library's.
        (is_defined && data.linkage != Linkage::Internal, " nobuiltin"),
        (attributes.no_return, " noreturn"),
        (attributes.returns_twice, " returns_twice"),
        (attributes.interrupt, " \"interrupt\"=\"eic\""),
    ];
    let words: String = words.iter().filter(|word| word.0).map(|word| word.1).collect();
    let (result, name) = (type_name(signature.result), identifier(&data.name));
    let (linkage, section) = (linkage(data, is_defined), section(data, ""));
    format!("{linkage}{result} @{name}({parameters}) nounwind{words}{section}")
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "float",
        Type::F64 => "double",
        Type::Ptr => "i8*",
        _ => ty.name(),
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().join(", ")
}

fn identifier(name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
    let is_numeric = name.starts_with(|first: char| first.is_ascii_digit());
    if is_plain && !is_numeric { name.to_owned() } else { quote(name) }
}

fn quote(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::from('"');
    for &byte in bytes.as_ref() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => _ = write!(text, "\\{byte:02X}"),
        }
    }
    text + "\""
}
