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

/// Each body starts with `%u`, whose upper half is undefined and whose lower half is 6.
fn with_half_defined(body: &str) -> Result<i32, Stop> {
    let declarations = "declare i32 @putchar(i32)\ndeclare void @exit(i32)
        declare i64 @__udivdi3(i64, i64)
        define i32 @same(i32 %x) {\nentry:\nret i32 %x\n}
        define i32 @stale() {\n$t = slot 4 align 4\nentry:\n%x = load i32 $t\nstore i32 1, $t\nret i32 %x\n}";
    main_with(
        declarations,
        &format!("%low = ptradd $s, 2\nstore i16 6, %low\n%u = load i32 $s\n{body}"),
    )
}

#[test]
fn undefined_bits_decide_nothing() {
    for (body, what) in [
        ("%c = cmp eq i32 %u, 6\nbr %c, a, b\na:\nret i32 0\nb:", "a branch"),
        ("%c = cmp slt i32 %u, 0\nbr %c, a, b\na:\nret i32 0\nb:", "a branch"),
        ("switch i32 %u, b [0x10006: a]\na:\nret i32 0\nb:", "a switch"),
        ("%p = ptradd $s, %u\nstore i8 0, %p", "an address"),
        ("fill $s, 0, %u", "a size"),
        ("%x = udiv i32 1, %u", "a divisor"),
        ("%x = call i64 @__udivdi3(i64 1, i64 undef)", "a divisor"),
        ("call void undef()", "a callee"),
        ("%x = lshr i32 %u, 9\ncall i32 @putchar(i32 %x)", "the output"),
        ("%x = call i32 @same(i32 %u)\ncall void @exit(i32 %x)", "the exit status"),
        ("%x = call i32 @same()\nret i32 %x\nb:", "the exit status"),
        ("call i32 @stale()\n%x = call i32 @stale()\nret i32 %x\nb:", "the exit status"),
        (
            "%p = ptradd $s, 8\nstore i32 0, %p\ncopy %p, $s, 4\n%x = load i32 %p\nret i32 %x\nb:",
            "the exit status",
        ),
        ("%x = select i32 undef, 1, 2\nret i32 %x\nb:", "the exit status"),
    ] {
        let error = with_half_defined(&format!("{body}\nret i32 0")).expect_err(body).to_string();
        assert!(error.starts_with("in @main, at") && error.contains("undef, or"), "{error}");
        assert!(error.ends_with(what), "{body}: {error}");
    }
}

#[test]
fn undefined_bits_may_be_carried_and_discarded() {
    for (body, expected) in [
        ("%x = and i32 %u, 0xff", 6),
        ("%x = or i32 %u, 0xffff0000", -65530),
        ("%x = shl i32 %u, 16", 6 << 16),
        ("%x = mul i32 %u, 0x30000", 18 << 16),
        ("%y = sub i32 %u, 7\n%x = and i32 %y, 0xffff", 0xffff),
        ("%x = ctz i32 %u", 1),
        ("%x = select i32 true, 3, %u", 3),
        ("%c = cmp ne i32 %u, 0\n%x = zext i1 %c to i32", 1),
        ("%c = cmp ugt i32 %u, 5\n%x = zext i1 %c to i32", 1),
        ("%y = udiv i32 %u, 3\n%x = and i32 %y, 0", 0),
        ("%y = freeze i32 %u\n%x = sub i32 %y, %y", 0),
        ("switch i32 %u, b [7: a]\na:\nunreachable\nb:\n%x = add i32 1, 1", 2),
    ] {
        assert_eq!(with_half_defined(&format!("{body}\nret i32 %x")), Ok(expected), "{body}");
    }
}

proptest::proptest! {
    #![proptest_config(crate::seeded(300))]

    /// Whatever passes for defined is the same for any choice of the undefined bits.
    #[test]
    fn a_defined_bit_depends_on_no_undefined_one(
        operation in proptest::sample::select(&[
            "add", "sub", "mul", "and", "or", "xor", "shl", "ashr", "umulh", "cmp eq", "cmp ult", "cmp sge",
        ]),
        operands: [(i8, i8, i8); 2],
    ) {
        let mut text = "define i32 @bit(i32 %bit) {\nentry:\n".to_owned();
        for (name, (bits, first, second)) in ["a", "b"].into_iter().zip(operands) {
            let hidden = first & second & 0x85u8 as i8;
            text += &format!("%{name}.0 = and i32 NOISE, {hidden}\n%{name} = xor i32 %{name}.0, {bits}\n");
        }
        text += &format!("%c = {operation} i32 %a, %b\n");
        text += if operation.starts_with("cmp") { "%d = zext i1 %c to i32" } else { "%d = lshr i32 %c, %bit" };
        text += "\n%e = and i32 %d, 1\nret i32 %e\n}";
        let bits = |noise| {
            let (module, mut host) = (crate::module(&text.replace("NOISE", noise)), Vec::new());
            let mut machine = Machine::new(&module, &mut host, Limits { memory: 1024, steps: 999 }).unwrap();
            Vec::from_iter((0..32).map(|bit| machine.call("bit", &[bit]).ok()))
        };
        for (claimed, real) in bits("undef").repeat(3).into_iter().zip(["-1", "1", "-124"].map(bits).concat()) {
            assert!(claimed.is_none() || claimed == real, "{text}");
        }
    }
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
