use cpu0_ir::interpret::{Limits, Machine, Stop};

fn run(text: &str) -> Result<i32, Stop> {
    Machine::new(&crate::module(text), &mut Vec::new(), Limits { memory: 1 << 16, steps: 100_000 })?
        .run(&[b"test"])
}

fn main_with(declarations: &str, body: &str) -> Result<i32, Stop> {
    run(&format!("{declarations}\ndefine i32 @main() {{\n$s = slot 24 align 8\nentry:\n{body}\n}}"))
}

#[test]
fn phis_act_all_at_once() {
    let body = "jump loop\nloop:
        %a = phi i32 [1, entry], [%b, loop]
        %b = phi i32 [2, entry], [%a, loop]
        %more = cmp eq i32 %a, 1
        br %more, loop, done\ndone:
        ret i32 %b";
    assert_eq!(main_with("", body), Ok(1));
}

#[test]
fn memory_has_the_modules_byte_order() {
    let body =
        "store i32 0x01020304, $s\n%byte = load i8 $s\n%word = zext i8 %byte to i32\nret i32 %word";
    assert_eq!((main_with("endian big", body), main_with("endian little", body)), (Ok(1), Ok(4)));
}

#[test]
fn variadic_arguments_follow_the_named_ones() {
    let callee = "define i32 @last(i32 %n, ...) {\nentry:\n%list = va_start\n%at = ptradd %list, 12\n%x = load i32 %at\nret i32 %x\n}";
    assert_eq!(
        main_with(callee, "%x = call i32 @last(i32 2, ..., i64 5, i32 7)\nret i32 %x"),
        Ok(7)
    );
}

#[test]
fn longjmp_returns_from_setjmp_again() {
    let declarations = "declare i32 @setjmp(ptr) returns_twice\ndeclare void @longjmp(ptr, i32)
        define void @leave(ptr %buffer) {\nentry:\ncall void @longjmp(ptr %buffer, i32 9)\nunreachable\n}";
    let body = "%x = call i32 @setjmp(ptr $s)\nswitch i32 %x, done [0: first]\nfirst:\ncall void @leave(ptr $s)\nunreachable\ndone:\nret i32 %x";
    assert_eq!(main_with(declarations, body), Ok(9));
}

#[test]
fn what_has_no_meaning_is_a_fault() {
    for (body, expected) in [
        ("%x = sdiv i32 1, 0", "in @main, at '%x = sdiv i32 1, 0': a division by zero"),
        ("%x = load i32 null", "null pointer"),
        ("%x = load i32 0x10000", "outside memory"),
        ("%p = ptradd $s, 1\n%x = load i32 %p", "no multiple of 4"),
        ("store i32 1, @fixed", "a write to a constant"),
        ("call void @missing()", "'missing' is not defined"),
        ("call i32 @main()", "the stack has overflowed"),
    ] {
        let declarations = "global @fixed size 4 align 4 constant = {}\ndeclare void @missing()";
        let error = main_with(declarations, &format!("{body}\nret i32 0")).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert_eq!(main_with("", "jump loop\nloop:\njump loop"), Err(Stop::Limit));
}
