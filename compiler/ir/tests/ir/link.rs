use cpu0_ir::interpret::{Limits, Machine};
use cpu0_ir::{LinkError, link, verify};

fn returning(heading: &str, number: u32) -> String {
    format!("define i32 {heading} {{\nentry:\nret i32 {number}\n}}\n")
}

#[test]
fn strong_beats_weak_and_statics_stay_apart() {
    let first = returning("@own() internal", 1)
        + &returning("@hook() weak", 20)
        + "global @pointer size 4 align 4
        define i32 @main() {\nentry:
          %a = call i32 @own()\n%b = call i32 @hook()\n%p = load ptr @pointer\n%c = call i32 %p()
          %ab = add i32 %a, %b\n%sum = add i32 %ab, %c\nret i32 %sum\n}";
    let second = returning("@hook()", 30)
        + &returning("@own() internal", 400)
        + "global @pointer size 4 align 4 = {0: @own}";
    for texts in [[&first, &second], [&second, &first]] {
        let module = link(texts.map(|text| crate::module(text)).into()).unwrap();
        verify(&module).unwrap();
        assert_eq!(
            Machine::new(&module, &mut Vec::new(), Limits::default()).unwrap().run(&[]),
            Ok(431)
        );
    }
}

#[test]
fn what_cannot_be_joined_is_refused() {
    let twice = |text: &str| link(vec![crate::module(text), crate::module(text)]).unwrap_err();
    assert_eq!(twice(&returning("@f()", 1)), LinkError::Duplicate("f".into(), 0, 1));
    assert_eq!(
        twice(&(returning("@f() internal", 1) + "asm \"jsub f\"")),
        LinkError::Clash("f".into())
    );
}
