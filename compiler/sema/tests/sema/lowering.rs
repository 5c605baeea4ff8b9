use cpu0_ir::{Access, Linkage, Module, Op, Parameter, Type};
use cpu0_sema::Options;

use crate::{function, lower, lower_with};

/// The loads of `f` that do not read its own variables.
fn loads(module: &Module) -> Vec<Access> {
    let f = function(module, "f");
    let access = |value| match f[value] {
        Op::Load { address, access } if !matches!(f[address], Op::Slot(_)) => Some(access),
        _ => None,
    };
    f.instructions().filter_map(access).collect()
}

#[test]
fn accesses_have_their_true_alignment() {
    let module = lower(
        "struct __attribute__((packed, aligned(4))) s { int a; short b; int c; char d; int e[2]; };
         int f(struct s *p, int i) { return p->a + p->c + p->e[i]; }",
    );
    assert_eq!(loads(&module).iter().map(|access| access.align).collect::<Vec<_>>(), [4, 2, 1]);
}

#[test]
fn alias_classes_separate_only_what_c_separates() {
    let source =
        "union u { int whole[2]; float real; }; typedef int __attribute__((may_alias)) any;
        int f(int *a, unsigned long *b, float *c, char *d, union u *e, any *g) {
            return *a + *b + *c + *d + e->whole[*a] + *g;
        }";
    let classes = |module| loads(&module).iter().map(|access| access.class).collect::<Vec<_>>();
    let [int, long, float, 0, _index, 0, 0] = classes(lower(source))[..] else {
        panic!("{:?}", classes(lower(source)))
    };
    assert!(int != 0 && int == long && float != 0 && float != int);
    let relaxed = lower_with(source, &Options { no_strict_aliasing: true, ..Options::default() });
    assert_eq!(classes(relaxed), [0; 7]);
}

#[test]
fn a_volatile_object_is_read_once_for_each_use() {
    let module =
        lower("volatile int v; int plain; void f(void) { v; (void)plain; plain = v = 1; v++; }");
    assert_eq!(
        loads(&module).iter().map(|access| access.volatile).collect::<Vec<_>>(),
        [true, true]
    );
}

#[test]
fn only_what_is_used_is_lowered() {
    let module = lower(
        "int declared(void); static int idle(void) { return declared(); } inline int header(void) { return 1; }
         static int indirect(void) { return 2; } static int (*table[])(void) = {indirect};
         __attribute__((used)) static int kept; int f(void) { return table[0](); }",
    );
    let mut names: Vec<_> = module.symbols.values().map(|symbol| symbol.name.as_str()).collect();
    names.sort();
    assert_eq!(names, ["f", "indirect", "kept", "table"]);
}

#[test]
fn an_inline_definition_defines_no_external_symbol() {
    let module =
        lower("inline int g(void) { return 1; } void *address = g; int f(void) { return g(); }");
    assert!(module.bodies()[module.find("g").unwrap()].is_none());
    assert_eq!(module.symbols[function(&module, "g.inline").symbol].linkage, Linkage::Internal);
}

#[test]
fn tentative_definitions_are_common_only_on_request() {
    for (common, linkage) in [(false, Linkage::External), (true, Linkage::Common)] {
        let module = lower_with("int x;", &Options { common, ..Options::default() });
        assert_eq!(module.symbols[module.find("x").unwrap()].linkage, linkage);
    }
}

#[test]
fn structures_and_narrow_integers_follow_the_calling_convention() {
    let module = lower("struct s { short a[3]; }; struct s f(char c, struct s s) { return s; }");
    let signature = function(&module, "f").signature(&module.symbols);
    let expected = [
        Parameter::Scalar(Type::Ptr),
        Parameter::Scalar(Type::I32),
        Parameter::ByValue { size: 6, align: 2 },
    ];
    assert_eq!((&signature.parameters[..], signature.result), (&expected[..], Type::Ptr));
}

#[test]
fn setjmp_returns_twice_however_it_is_declared() {
    let module = lower("int setjmp(); int f(void *p) { return setjmp(p); }");
    assert!(module.symbols[module.find("setjmp").unwrap()].attributes().returns_twice);
}

#[test]
fn conditions_are_branches_between_named_blocks() {
    let module = lower("void g(void);\nvoid f(int a, int b) {\n  while (a && !b)\n    g();\n}");
    let f = function(&module, "f");
    let names: Vec<_> = f.blocks.values().map(|block| &*block.name).collect();
    assert_eq!(names, ["entry", "while.condition", "and.right", "while.body", "while.end"]);
    assert!(f.instructions().all(
        |value| !matches!(f[value], Op::Phi(_) | Op::Cast(..)) && f.location_of(value).line > 0
    ));
    let call = f.instructions().find(|&value| f.direct_callee(value).is_some()).unwrap();
    assert_eq!((f.location_of(call).line, f.location_of(call).column), (4, 5));
}
