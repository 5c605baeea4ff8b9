//! Whether a program can need the rarer conversions of `printf` and `scanf`.
//!
//! Numbered arguments, `%m`, `%b` and `%wN` take code that few programs run. The library has them
//! only if it is compiled with the macro [`ANY_FORMAT`], and it is if an object names the symbol of
//! the same name. A module's assembly does so unless every format that it passes is a constant
//! without them. Machine code from elsewhere cannot be asked, so its strings are searched.

use cpu0_elf::Object;
use cpu0_ir::fold::{self, Loaded};
use cpu0_ir::{Function, Linkage, Module, Op, Piece, Symbol, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) const ANY_FORMAT: &str = "__cpu0_any_format";

/// The functions that take a format, by its position. Each has a form that starts with `v`.
const FORMATTED: [&str; 3] = [
    "printf scanf wprintf warn warnx",
    "fprintf sprintf asprintf dprintf fwprintf fscanf sscanf err errx",
    "snprintf swprintf",
];
/// What starts the symbol of a function that C23 has changed.
const C23: &str = "__c23_";
const RARE: &[u8] = b"$mbBw";
const COMMON: &[u8] = b"%diouxXaAeEfFgGcspn[";

/// A function's parameter that is a format, and the type of its characters.
type Format = (Symbol, usize, Type);

pub(crate) fn module_needs_any(module: &Module) -> bool {
    let bodies = module.bodies();
    let library = module
        .symbols
        .iter()
        .filter(|&(symbol, data)| data.signature().is_some() && bodies[symbol].is_none());
    let mut pending = Vec::from_iter(library.filter_map(|(symbol, data)| {
        let character = if data.name.ends_with("wprintf") { Type::I32 } else { Type::I8 };
        Some((symbol, format_position(&data.name)?, character))
    }));
    if pending.is_empty() {
        return false;
    }
    // In C23, the `%i` of `scanf` takes binary numbers too.
    let is_c23 = pending.iter().any(|format| module.symbols[format.0].name.starts_with(C23));
    let is_rare = |letter| RARE.contains(&letter) || is_c23 && letter == b'i';
    let (calls, escaped) = calls_and_escapes(module);
    let mut seen: FxHashSet<Format> = pending.iter().copied().collect();
    let mut followed = FxHashSet::default();
    while let Some((callee, position, character)) = pending.pop() {
        if escaped.contains(&callee) {
            return true;
        }
        let mut formats = Vec::new();
        for &(function, call) in calls.get(&callee).into_iter().flatten() {
            let (_, call) = function.direct_call(call).expect("only these are listed");
            formats.extend(call.arguments.get(position).map(|&(_, format)| (function, format)));
        }
        while let Some((function, format)) = formats.pop() {
            match function[format] {
                _ if !followed.insert((function.symbol, format, character)) => {}
                Op::Select(_, one, other) => formats.extend([(function, one), (function, other)]),
                Op::Phi(ref inputs) => formats.extend(inputs.iter().map(|it| (function, it.1))),
                // A function that passes its own format on is one more that takes a format.
                Op::Param(position)
                    if module.symbols[function.symbol].linkage == Linkage::Internal =>
                {
                    let own = (function.symbol, position as usize, character);
                    pending.extend(seen.insert(own).then_some(own));
                }
                _ => match constant_text(module, function, format, character) {
                    Some(text) if !conversions(&text).any(is_rare) => {}
                    _ => return true,
                },
            }
        }
    }
    false
}

/// For an object that was not made from a module of this link.
pub(crate) fn may_hold_rare_format(object: &Object) -> bool {
    // The test for other conversions leaves out most formats of `strftime`, and chance bytes.
    let is_rare = |text: &[u8]| {
        conversions(text).any(|it| RARE.contains(&it))
            && conversions(text).all(|it| RARE.contains(&it) || COMMON.contains(&it))
    };
    object.external_names().any(|name| format_position(name).is_some())
        && object.data().flat_map(|bytes| bytes.split(|&byte| byte == 0)).any(is_rare)
}

fn format_position(name: &str) -> Option<usize> {
    let name = name.strip_prefix(C23).unwrap_or(name);
    let name = name.strip_prefix('v').unwrap_or(name);
    FORMATTED.iter().position(|names| names.split(' ').any(|known| known == name))
}

type Calls<'a> = FxHashMap<Symbol, Vec<(&'a Function, Value)>>;

/// The direct calls by callee, and the symbols that may be called in other ways.
fn calls_and_escapes(module: &Module) -> (Calls<'_>, FxHashSet<Symbol>) {
    let (mut calls, mut escaped) = (Calls::default(), FxHashSet::default());
    for function in &module.functions {
        for value in function.instructions() {
            let mut operands = function[value].operands();
            if let Some((callee, call)) = function.direct_call(value) {
                calls.entry(callee).or_default().push((function, value));
                operands = call.arguments.iter().map(|argument| argument.1).collect();
            }
            escaped.extend(operands.into_iter().filter_map(|it| function.as_global(it)));
        }
    }
    let contents = module.symbols.values().filter_map(|it| it.as_variable()?.contents.as_ref());
    for (_, piece) in contents.flatten() {
        if let Piece::Address(symbol, _) = piece {
            escaped.insert(*symbol);
        }
    }
    (calls, escaped)
}

/// The constant string at an address, with 255 for any character that is larger.
fn constant_text(module: &Module, function: &Function, at: Value, ty: Type) -> Option<Vec<u8>> {
    let (symbol, offset) = function.split_global(at)?;
    let variable = module.symbols[symbol].as_fixed_constant()?;
    let offsets = (offset as u32..variable.size).step_by(ty.bytes() as usize);
    let characters = offsets.map(|at| match fold::load(variable, at, ty, module.little_endian)? {
        Loaded::Bits(bits) => Some(bits.min(255) as u8),
        Loaded::Address(..) => None,
    });
    characters.take_while(|&character| character != Some(0)).collect()
}

/// For each `%`, the first character after it that is no flag, amount or length of C11.
fn conversions(text: &[u8]) -> impl Iterator<Item = u8> {
    let mut rest = text.iter().copied();
    std::iter::from_fn(move || {
        rest.find(|&byte| byte == b'%')?;
        rest.find(|byte| !byte.is_ascii_digit() && !b"-+ #'.*hlLjzt".contains(byte))
    })
}
