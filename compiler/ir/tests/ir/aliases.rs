use cpu0_ir::analysis::{Aliases, Cfg, Overlap};

const PROGRAM: &str = "
global @open size 8 align 4 = {}
global @closed size 8 align 4 internal confined = {}
global @merged size 8 align 4 internal confined = {}
declare void @use(ptr)
define void @f(ptr %p, ptr %q, i32 %i) {
  $kept = slot 8 align 4
  $lent = slot 8 align 4
  $told = slot 8 align 4
entry:
  call void @use(ptr $lent)
  %test = cmp eq i32 %i, 0
  %either = select ptr %test, @merged, %q
  %p2 = ptradd %p, 2
  %p4 = ptradd %p, 4
  %pi = ptradd %p, %i
  %first = load i32 %p class 1
  %again = load i32 %p class 2
  %half = load i16 %p2
  %second = load i32 %p4
  %indexed = load i32 %pi
  %typed = load i32 %q class 2
  %kept = load i32 $kept
  %lent = load i32 $lent
  store ptr $told, @open
  %told = load i32 $told
  %open = load i32 @open
  %closed = load i32 @closed
  %merged = load i32 @merged
  %selected = load i32 %either
  ret void
}";

#[test]
fn each_kind_of_evidence_counts() {
    let module = crate::module(PROGRAM);
    let function = &module.functions[0];
    let aliases = Aliases::new(function, &module.symbols, &Cfg::new(function));
    let place = |name| aliases.place_read(function, crate::named(function, name)).unwrap();
    for (first, second, expected) in [
        ("first", "again", Overlap::Exact),
        ("first", "half", Overlap::Possible),
        ("half", "second", Overlap::None),
        ("first", "indexed", Overlap::Possible),
        ("first", "typed", Overlap::Possible),
        ("first", "kept", Overlap::None),
        ("first", "lent", Overlap::Possible),
        ("first", "told", Overlap::Possible),
        ("first", "open", Overlap::Possible),
        ("first", "closed", Overlap::None),
        ("lent", "open", Overlap::None),
        ("selected", "merged", Overlap::Possible),
    ] {
        assert_eq!(aliases.overlap(&place(first), &place(second)), expected, "{first}, {second}");
        assert_eq!(aliases.overlap(&place(second), &place(first)), expected, "{second}, {first}");
    }
    let call = function[function.entry()][0];
    let written =
        ["kept", "lent", "closed"].map(|name| aliases.may_write(function, call, &place(name)));
    assert_eq!(written, [false, true, true]);
}

#[test]
fn classes_only_keep_a_load_from_seeing_a_store() {
    let module = crate::module(
        "define void @f(ptr %p, ptr %q) {
        entry:
          store i32 1, %p class 1
          %other = load i32 %q class 2
          %same = load i32 %q class 1
          %bytes = load i32 %q
          %punned = load i32 %p class 2
          ret void
        }",
    );
    let (function, symbols) = (&module.functions[0], &module.symbols);
    let aliases = Aliases::new(function, symbols, &Cfg::new(function));
    let store = function[function.entry()][0];
    let stored = aliases.place_written(function, store).unwrap();
    for (name, sees) in [("other", false), ("same", true), ("bytes", true), ("punned", true)] {
        let load = crate::named(function, name);
        let loaded = aliases.place_read(function, load).unwrap();
        assert_eq!(aliases.may_feed(function, store, &loaded), sees, "{name}");
        assert_eq!(aliases.may_observe(function, load, &stored), sees, "{name}");
        assert!(aliases.may_write(function, store, &loaded), "{name}");
    }
}
