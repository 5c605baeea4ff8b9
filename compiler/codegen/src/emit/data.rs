//! Global variables, and the directives that introduce a symbol.

use cpu0_elf::{Binding, Expr, Item, SectionKind, SymbolType};
use cpu0_ir::{Linkage, Piece, Symbol, Variable};

use crate::context::Context;

/// Opens the definition of a symbol in a section of its own, which the linker can drop.
pub fn opening(context: &Context, symbol: Symbol, kind: SectionKind, align: u32) -> Vec<Item> {
    let (data, name) = (&context.module.symbols[symbol], context.names[symbol]);
    let (prefix, symbol_type) = match kind {
        SectionKind::Code => (".text", SymbolType::Function),
        SectionKind::ReadOnly => (".rodata", SymbolType::Object),
        SectionKind::Zeros => (".bss", SymbolType::Object),
        _ => (".data", SymbolType::Object),
    };
    let section = data.section.clone().unwrap_or_else(|| format!("{prefix}.{}", data.name));
    let mut items = vec![Item::section(section, kind), Item::Align(align)];
    items.extend(binding(data.linkage).map(|binding| Item::Bind(name, binding)));
    items.extend([Item::Type(name, symbol_type), Item::Label(name)]);
    items
}

fn binding(linkage: Linkage) -> Option<Binding> {
    match linkage {
        Linkage::Internal => None,
        Linkage::Weak => Some(Binding::Weak),
        Linkage::External | Linkage::Common => Some(Binding::Global),
    }
}

/// Emits every variable and alias that the module defines, and declares its weak references.
pub fn emit_variables(context: &Context, items: &mut Vec<Item>) {
    let bodies = context.module.bodies();
    for (symbol, data) in context.module.symbols.iter() {
        if let Some(variable) = data.as_variable().filter(|it| it.contents.is_some()) {
            emit_variable(context, symbol, variable, items);
        } else if let Some((target, offset)) = data.alias {
            let name = context.names[symbol];
            items.extend(binding(data.linkage).map(|binding| Item::Bind(name, binding)));
            items.push(Item::Set(name, Expr::Symbol(context.names[target], offset)));
        } else if data.linkage == Linkage::Weak && bodies[symbol].is_none() {
            items.push(Item::Bind(context.names[symbol], Binding::Weak));
        }
    }
}

fn emit_variable(context: &Context, symbol: Symbol, variable: &Variable, items: &mut Vec<Item>) {
    let (data, name) = (&context.module.symbols[symbol], context.names[symbol]);
    let &Variable { size, align, .. } = variable;
    if data.linkage == Linkage::Common && data.section.is_none() {
        return items.push(Item::Common { symbol: name, size, align });
    }
    let pieces = variable.contents.as_deref().unwrap_or_default();
    let is_zero = pieces.iter().all(
        |piece| matches!(&piece.1, Piece::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0)),
    );
    // A section that the program names may get other variables too, so only its name decides.
    let kind = match data.section.as_deref() {
        Some(section) if section.starts_with(".bss") && is_zero => SectionKind::Zeros,
        Some(section) if section.starts_with(".rodata") => SectionKind::ReadOnly,
        Some(_) => SectionKind::Data,
        None if variable.constant => SectionKind::ReadOnly,
        None if is_zero => SectionKind::Zeros,
        None => SectionKind::Data,
    };
    items.extend(opening(context, symbol, kind, align));
    let mut end = 0;
    for (offset, piece) in pieces.iter().filter(|_| !is_zero) {
        items.extend((*offset > end).then(|| Item::Zeros(offset - end)));
        items.push(match piece {
            Piece::Bytes(bytes) => Item::Bytes(bytes.clone()),
            Piece::Address(target, addend) => {
                Item::Integer(4, Expr::Symbol(context.names[*target], *addend))
            }
        });
        end = offset + piece.size();
    }
    items.extend((size > end).then(|| Item::Zeros(size - end)));
    items.push(Item::End(name));
}
