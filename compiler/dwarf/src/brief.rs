//! The types of variables and functions in a word each, for `--set`, `--dump`, `--call` and a
//! debugger that has no DWARF. `docs/abi.md` gives the notation.

use std::collections::BTreeSet;

use cpu0_elf::{Item, SectionKind, TYPES_SECTION, Unit, type_record};
use cpu0_ir::debug::{self, Encoding, SourceType, TypeIndex};
use cpu0_ir::{Linkage, Module, Parameter, SymbolData, Type};

use crate::variables::{StaticVariable, has_memory, static_variables};

/// A structure with more parts than this is not searched for a common type.
const MOST_PARTS: usize = 1000;

/// Whose types are recorded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Also those of the variables that only their own file can name.
    All,
    /// Only those of the symbols that remain in a stripped executable.
    Exported,
}

/// Appends the section `.cpu0.types` to a module's assembly.
pub fn record_types(module: &Module, unit: &mut Unit, audience: Audience) {
    let mut records = Vec::new();
    let is_exported = |data: &SymbolData| data.linkage != Linkage::Internal;
    let mut add = |data: Option<&SymbolData>, kind, ty: &str, name: &str| {
        if audience == Audience::All || data.is_some_and(is_exported) {
            let symbol = data.map(|data| unit.names.intern(&data.name));
            records.extend(type_record(symbol, kind, ty, name));
        }
    };
    for StaticVariable { unit, entity, symbol } in static_variables(module) {
        let ty = variable_type(unit, entity.ty);
        add(symbol, symbol.map_or("variable", access), &ty, &entity.name);
    }
    for data in module.symbols.values().filter(|data| data.source.is_none()) {
        // The names that a compiler makes up have a dot.
        if has_memory(data) && !data.name.contains('.') {
            add(Some(data), access(data), "unknown", &data.name);
        }
    }
    for body in &module.functions {
        let data = &module.symbols[body.symbol];
        let held = body.slots.values().filter_map(|slot| slot.name.strip_prefix(debug::STAND_IN));
        BTreeSet::from_iter(held).into_iter().for_each(|name| add(Some(data), "holds", "-", name));
        for debug::Inlining { site, callee, start, last_line } in &body.inlined {
            let lines = format!("{}-{last_line}:{}", start.line, site.line);
            let [home, caller] = [start, site].map(|it| base_name(module, it.file));
            if audience == Audience::All {
                add(Some(data), "inlines", &lines, &format!("{callee} {home}/{caller}"));
            }
        }
        if let Some(ty) = function_type(data).filter(|_| is_exported(data) && data.name != "main") {
            add(Some(data), "function", &ty, &data.name);
        }
    }
    if !records.is_empty() {
        unit.items.push(Item::section(TYPES_SECTION, SectionKind::Note));
        unit.items.append(&mut records);
    }
}

/// A file's name without its folder, which `-fdebug-prefix-map` may be meant to hide.
fn base_name(module: &Module, file: u16) -> &str {
    let path = module.files.get(usize::from(file));
    path.and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default()
}

fn access(data: &SymbolData) -> &'static str {
    if data.as_variable().is_some_and(|it| it.constant) { "constant" } else { "variable" }
}

/// The type of a function, or of the one that a variable points to, as in `double(int32_t,...)`.
/// Where there is no prototype, the IR tells how the arguments travel.
pub fn function_type(data: &SymbolData) -> Option<String> {
    let (mut result, mut parameters, mut is_variadic) = (None, None, false);
    if let Some(signature) = data.signature_with_floats.as_ref().or(data.signature()) {
        result = Some(machine_type(signature.result));
        parameters = Some(Vec::from_iter(signature.parameters.iter().map(|&it| match it {
            Parameter::Scalar(ty) => machine_type(ty),
            Parameter::ByValue { .. } => "struct",
        })));
        is_variadic = signature.variadic;
    }
    if let Some(source) = &data.source {
        let (unit, ty) = (&*source.unit, source.entity().ty);
        let function = if let SourceType::Pointer(target) = unit.types[ty] { target } else { ty };
        if let SourceType::Function { result: returned, parameters: taken, variadic } =
            &unit.types[function]
        {
            let name = |&ty: &TypeIndex| scalar(unit, ty).map_or("struct", |scalar| scalar.0);
            result = Some(name(returned));
            parameters =
                taken.as_ref().map(|taken| taken.iter().map(name).collect()).or(parameters);
            is_variadic = *variadic;
        }
    }
    let mut parameters = parameters.unwrap_or_default();
    parameters.extend(is_variadic.then_some("..."));
    Some(format!("{}({})", result?, parameters.join(",")))
}

fn machine_type(ty: Type) -> &'static str {
    match ty {
        Type::Void => "void",
        Type::I64 => "quad",
        Type::F32 => "float",
        Type::F64 => "double",
        Type::Ptr => "pointer",
        _ => "word",
    }
}

/// As in `int16_t[2][3]`; `int32_t[]` for structures of nothing else; or `struct`.
fn variable_type(unit: &debug::Unit, whole: TypeIndex) -> String {
    let (mut ty, mut lengths) = (whole, String::new());
    while let &SourceType::Array { element, count: Some(count) } = plain(unit, ty) {
        lengths += &format!("[{count}]");
        ty = element;
    }
    match scalar(unit, ty) {
        Some((name, _)) => format!("{name}{lengths}"),
        None => common_scalar(unit, ty).map_or("struct".into(), |name| format!("{name}[]")),
    }
}

/// The type of all the scalars in a structure, if they are alike and lie side by side.
fn common_scalar(unit: &debug::Unit, record: TypeIndex) -> Option<&'static str> {
    let (mut parts, mut common) = (vec![record], None);
    for _ in 0..MOST_PARTS {
        let Some(part) = parts.pop() else { return common.map(|(name, _)| name) };
        match plain(unit, part) {
            SourceType::Array { element, .. } => parts.push(*element),
            SourceType::Record { members, size, .. } => {
                let mut end = 0;
                for member in members {
                    (member.bit_offset == 8 * end && member.bit_width.is_none()).then_some(())?;
                    end += size_of(unit, member.ty)?;
                    parts.push(member.ty);
                }
                (end == (*size)?.into()).then_some(())?;
            }
            _ => {
                let next = scalar(unit, part)?;
                common = Some(common.map_or(Some(next), |known| either(known, next))?);
            }
        }
    }
    None
}

/// A name and a size in bytes.
type Scalar = (&'static str, u32);

/// Integers and pointers of one size differ only in their sign.
fn either(one: Scalar, other: Scalar) -> Option<Scalar> {
    let is_integer = |(name, _): Scalar| !["float", "double", "bool"].contains(&name);
    if one == other {
        return Some(one);
    }
    let are_alike = one.1 == other.1 && is_integer(one) && is_integer(other);
    number(Encoding::Signless, one.1).filter(|_| are_alike)
}

fn size_of(unit: &debug::Unit, mut ty: TypeIndex) -> Option<u64> {
    let mut copies = 1u32;
    while let &SourceType::Array { element, count } = plain(unit, ty) {
        (ty, copies) = (element, copies.checked_mul(count.unwrap_or(0))?);
    }
    let size = match *plain(unit, ty) {
        SourceType::Record { size, .. } => size?,
        _ => scalar(unit, ty)?.1,
    };
    Some(u64::from(copies) * u64::from(size))
}

fn scalar(unit: &debug::Unit, ty: TypeIndex) -> Option<Scalar> {
    match *plain(unit, ty) {
        SourceType::Void => Some(("void", 0)),
        SourceType::Pointer(_) => Some(("pointer", 4)),
        SourceType::Base { size, encoding, .. } => number(encoding, size),
        _ => None,
    }
}

fn number(encoding: Encoding, size: u32) -> Option<Scalar> {
    let by_size = match encoding {
        Encoding::Boolean => return Some(("bool", size)),
        Encoding::Float => return Some((if size == 4 { "float" } else { "double" }, size)),
        Encoding::Signless => ["byte", "half", "word", "quad"],
        Encoding::Signed | Encoding::SignedCharacter => ["int8_t", "int16_t", "int32_t", "int64_t"],
        Encoding::Unsigned | Encoding::UnsignedCharacter => {
            ["uint8_t", "uint16_t", "uint32_t", "uint64_t"]
        }
    };
    Some((by_size.get(size.checked_ilog2()? as usize)?, size))
}

/// A type without its qualifiers and other names.
fn plain(unit: &debug::Unit, mut ty: TypeIndex) -> &SourceType {
    while let SourceType::Const(inner)
    | SourceType::Volatile(inner)
    | SourceType::Alias { target: inner, .. }
    | SourceType::Enumeration { underlying: inner, .. } = unit.types[ty]
    {
        ty = inner;
    }
    &unit.types[ty]
}
