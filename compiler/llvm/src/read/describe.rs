//! Keeps the type of a global variable, so that a grader can set it and read it.

use cpu0_ir::debug::{Encoding, Entity, Source, SourceType, TypeIndex, Unit, Visibility};
use cpu0_ir::{Linkage, SymbolData, Type};

use super::types::{Members, Ty};

/// Describes a number, a pointer or an array of them.
pub(super) fn describe(variable: &SymbolData, ty: &Ty) -> Option<Source> {
    let mut types = Vec::new();
    let is_internal = variable.linkage == Linkage::Internal;
    let entity = Entity {
        name: variable.name.clone(),
        ty: add_type(ty, &mut types)?,
        location: Default::default(),
        visibility: if is_internal { Visibility::Unit } else { Visibility::Program },
        body: None,
    };
    let unit = Unit { types, entities: vec![entity], ..Unit::default() };
    Some(Source { unit: unit.into(), entity: 0 })
}

fn add_type(ty: &Ty, types: &mut Vec<SourceType>) -> Option<TypeIndex> {
    let base = |name, encoding| SourceType::Base { name, size: ty.size(), encoding };
    let described = match ty {
        // An `i1` is what LLVM leaves of a larger variable that only ever has two values.
        Ty::Integer(bits @ (8 | 16 | 32 | 64)) => base(format!("i{bits}"), Encoding::Signless),
        Ty::Float(Type::F32) => base("float".into(), Encoding::Float),
        Ty::Float(_) => base("double".into(), Encoding::Float),
        Ty::Pointer => {
            types.push(SourceType::Void);
            SourceType::Pointer(types.len() - 1)
        }
        Ty::Aggregate(aggregate) => {
            let Members::Array(count, element) = &aggregate.members else { return None };
            SourceType::Array { element: add_type(element, types)?, count: Some(*count) }
        }
        _ => return None,
    };
    types.push(described);
    Some(types.len() - 1)
}
