use cpu0_ir::debug::{Scope, SourceType, Storage, Visibility};
use cpu0_sema::Options;

use crate::{function, lower, lower_with};

const SOURCE: &str = "struct node { struct node *next; unsigned flag : 3; } head;
int f(int n, struct node copy) {
    static int calls;
    if (n) {
        int array[n];
        return array[0] = calls;
    }
    return copy.flag;
}";

fn names(scope: &Scope) -> Vec<&str> {
    scope.variables.iter().map(|variable| variable.name.as_str()).collect()
}

#[test]
fn only_names_and_types_are_described_unless_more_is_asked_for() {
    let module = lower(SOURCE);
    let [unit] = module.source_units()[..] else { panic!("there is one unit") };
    assert_eq!(unit.entities.len(), 3);
    assert!(unit.texts.is_empty() && unit.entities.iter().all(|entity| entity.body.is_none()));
}

#[test]
fn variables_are_listed_by_scope() {
    let module = lower_with(SOURCE, &Options { debug: true, ..Options::default() });
    let f = function(&module, "f");
    let source = module.symbols[f.symbol].source.as_ref().unwrap();
    let body = source.entity().body.as_ref().unwrap();
    assert_eq!(names(body), ["n", "copy", "calls"]);
    let storage: Vec<_> = body.variables.iter().map(|variable| variable.storage).collect();
    let [Storage::Slot(slot), Storage::Parameter(1), Storage::Static(calls)] = storage[..] else {
        panic!("{storage:?}")
    };
    assert_eq!(f.slots[slot].name, "n");
    assert_eq!(source.unit.entities[calls].visibility, Visibility::Scope);
    let [inner] = &body.scopes[..] else { panic!("{body:?}") };
    assert_eq!((names(inner), inner.start.line, inner.end.line), (vec!["array"], 4, 7));
    assert!(matches!(inner.variables[0].storage, Storage::BehindSlot(_)));
}

#[test]
fn a_type_may_refer_to_itself() {
    let module = lower_with(SOURCE, &Options { debug: true, ..Options::default() });
    let source = module.symbols[module.find("head").unwrap()].source.as_ref().unwrap();
    let (types, node) = (&source.unit.types, source.entity().ty);
    let SourceType::Record { size: Some(8), members, .. } = &types[node] else {
        panic!("{types:?}")
    };
    assert_eq!(types[members[0].ty], SourceType::Pointer(node));
    assert_eq!((members[1].bit_offset, members[1].bit_width), (32, Some(3)));
}
