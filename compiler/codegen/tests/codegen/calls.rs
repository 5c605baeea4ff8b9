//! The calling convention, frames and `asm`.

use cpu0_codegen::Options;
use cpu0_isa::Reg;

use crate::support::{
    assert_as_interpreted, assert_returns, code_of, compile, fast, mnemonics, module,
};

#[test]
fn a_wide_value_takes_two_registers_in_memory_order() {
    let text = |order| {
        format!(
            "endian {order}\ndefine i32 @f(i64 %x) {{\nentry:\n%high = high i64 %x to i32\nret i32 %high\n}}"
        )
    };
    assert_eq!(code_of("f", &text("big"), &fast())[1], "addu $2, $4, $zero");
    assert_eq!(code_of("f", &text("little"), &fast())[1], "addu $2, $5, $zero");
}

#[test]
fn wide_arguments_and_results_arrive_whole() {
    for linkage in ["", "internal"] {
        assert_as_interpreted(&format!(
            "define i64 @f(i32 %a, i64 %b, i64 %c, i32 %d, i64 %e) {linkage} {{\nentry:
            %x = high i64 %b to i32\n%y = trunc i64 %c to i32\n%z = high i64 %e to i32\n%w = trunc i64 %e to i32
            %s = sub i32 %x, %y\n%t = mul i32 %s, %d\n%u = sub i32 %z, %w\n%r = join %t, %u\nret i64 %r\n}}
            define i32 @main() {{\nentry:\n%r = call i64 @f(i32 1, i64 0x200000003, i64 0x400000007, i32 11, i64 0x1d00000005)
            %l = trunc i64 %r to i32\n%h = high i64 %r to i32\n%k = shl i32 %h, 16\n%s = add i32 %k, %l\nret i32 %s\n}}"
        ));
    }
}

#[test]
fn structs_of_every_size_and_alignment_travel_as_their_image() {
    let bytes: String = (0..100).map(|n| format!("\\{:02x}", n * 2 + 1)).collect();
    for (size, align) in
        [(1, 1), (3, 1), (6, 2), (7, 1), (8, 8), (12, 4), (33, 1), (100, 4), (40000, 4)]
    {
        for (lead, argument) in [("", ""), ("i32 %lead, ", "i32 5, ")] {
            assert_as_interpreted(&format!(
                "global @s size 40000 align 8 = {{0: \"{bytes}\", 39999: \"z\"}}
                define i32 @f({lead}byval({size}, {align}) %s, i32 %last) {{\nentry:\njump loop\nloop:
                %i = phi i32 [0, entry], [%next, loop]\n%sum = phi i32 [%last, entry], [%new, loop]
                %at = ptradd %s, %i\n%byte = load i8 %at\n%word = zext i8 %byte to i32
                %scaled = mul i32 %sum, 3\n%new = add i32 %scaled, %word
                %next = add i32 %i, 1\n%more = cmp ne i32 %next, {size}\nbr %more, loop, done\ndone:\nret i32 %new\n}}
                define i32 @main() {{\nentry:\n%x = call i32 @f({argument}byval({size}, {align}) @s, i32 9)\nret i32 %x\n}}"
            ));
        }
    }
}

#[test]
fn variadic_arguments_lie_in_one_block() {
    assert_returns(
        "define i32 @f(i32 %n, ...) {\nentry:\n%list = va_start\n%x = load i32 %list\n%at = ptradd %list, 12\n%y = load i32 %at
        %d = sub i32 %y, %x\nret i32 %d\n}
        define i32 @main() {\nentry:\n%x = call i32 @f(i32 0, ..., i32 3, i64 5, i32 10)\nret i32 %x\n}",
        7,
    );
}

#[test]
fn allocated_and_overaligned_memory_is_aligned_and_survives_calls() {
    assert_returns(
        "define i32 @third(i32 %a, i32 %b, i32 %c, i32 %d) {\nentry:\nret i32 %c\n}
        define i32 @main() {\n$wide = slot 4 align 64\nentry:\nstore i32 1, $wide\n%mark = stack_save
        %p = allocate 5 align 32\nstore i32 20, %p\n%q = allocate 4 align 4\nstore i32 300, %q
        %c = call i32 @third(i32 0, i32 0, i32 4000, i32 -1)
        %x = load i32 %p\n%y = load i32 %q\n%z = load i32 $wide\nstack_restore %mark
        %i = bitcast ptr %p to i32\n%j = bitcast ptr $wide to i32\n%k = and i32 %i, 31\n%l = and i32 %j, 63
        %s = add i32 %x, %y\n%t = add i32 %z, %c\n%u = add i32 %k, %l\n%v = add i32 %s, %t\n%w = add i32 %v, %u\nret i32 %w\n}",
        4321,
    );
}

#[test]
fn a_tail_call_is_a_jump_unless_the_frame_is_needed() {
    let text = |argument| {
        format!(
            "declare i32 @g(ptr)\ndefine i32 @f(ptr %p) {{\n$s = slot 4 align 4\nentry:\n%x = call i32 @g(ptr {argument})\nret i32 %x\n}}"
        )
    };
    assert_eq!(code_of("f", &text("%p"), &fast()), ["jmp g"]);
    assert!(mnemonics(&text("$s"), &fast()).contains("jsub"));
    let code = code_of("f", &text("%p"), &Options { no_sibling_calls: true, ..fast() });
    assert!(code.contains(&"bal g".to_string()) || code.contains(&"jsub g".to_string()));
}

#[test]
fn even_a_leaf_keeps_a_frame_pointer_on_request() {
    let text = "define i32 @main() {\nentry:\nret i32 7\n}";
    let options = Options { frame_pointer: true, ..fast() };
    assert!(code_of("main", text, &options).iter().any(|line| line.contains(" $fp, $sp")));
    assert_eq!(crate::support::simulate(&crate::support::module(text), &options), 7);
}

#[test]
fn an_early_exit_builds_no_frame() {
    let text = "declare i32 @g(i32)\ndefine i32 @f(i32 %n) {\nentry:\n%done = cmp eq i32 %n, 0\nbr %done, out, work
        work:\n%x = call i32 @g(i32 %n)\n%y = add i32 %x, %n\nret i32 %y\nout:\nret i32 1\n}";
    assert!(code_of("f", text, &fast())[0].starts_with('b'));
    assert_eq!(compile(text, &fast()).statistics.shrink_wrapped_functions, 1);
}

#[test]
fn only_a_function_out_of_others_reach_gets_a_private_convention() {
    let assembly = |linkage: &str, extra: &str| {
        let text = format!(
            "define i32 @g(i32 %a, i32 %b, i32 %c) {linkage} {{\nentry:\nret i32 %c\n}}\n{extra}
            define i32 @f() {{\nentry:\n%x = call i32 @g(i32 1, i32 2, i32 3)\nret i32 %x\n}}"
        );
        compile(&text, &fast()).unit.to_string()
    };
    assert!(
        assembly("internal", "")
            .contains(".convention\tg, arguments($4, $5, $7), clobbers($2, $lr)")
    );
    let exposures = [
        "global @p size 4 align 4 = {0: @g}",
        "asm \".word g\"",
        "define ptr @h() {\nentry:\nret ptr @g\n}",
    ];
    for (linkage, extra) in exposures
        .map(|extra| ("internal", extra))
        .into_iter()
        .chain([("", ""), ("internal keep", "")])
    {
        assert!(!assembly(linkage, extra).contains(".convention"), "{linkage} {extra}");
    }
}

#[test]
fn asm_operands_avoid_each_other_and_the_clobbers() {
    assert_returns(
        "define i32 @main() {\n$out = slot 4 align 4\n$in = slot 4 align 4\nentry:\nstore i32 30, $in\n%kept = load i32 $in
        asm \"li $9, 0; li $gp, 0; ld %0, %2; addu %0, %0, %1; addiu %0, %0, %3\" (register out $out, register in i32 400, memory $in, immediate i32 2) [\"$9\", \"gp\", \"memory\"]
        %x = load i32 $out\n%y = add i32 %x, %kept\nret i32 %y\n}",
        462,
    );
}

#[test]
fn a_faulty_asm_is_refused() {
    for (statement, message) in [
        ("\"\" () [\"$99\"]", "unknown register"),
        ("\"ld %1\" () []", "no operand 1"),
        ("\"\" () [\"sp\"]", "stack pointer"),
    ] {
        let module = module(&format!("define void @f() {{\nentry:\nasm {statement}\nret void\n}}"));
        assert!(cpu0_codegen::compile(&module, &fast()).unwrap_err().message.contains(message));
    }
}

#[test]
fn the_frame_is_described_step_by_step() {
    let text = "declare void @g(ptr)\ndefine void @f() {\n$s = slot 8 align 8\nentry:\ncall void @g(ptr $s)\nret void\n}";
    let frame = &compile(text, &Options { debug: true, ..Options::default() }).frames[0];
    let rows: Vec<_> =
        frame.rows.iter().map(|row| (row.base, row.offset, row.saved.clone())).collect();
    assert_eq!(
        rows,
        [(Reg::SP, 24, vec![]), (Reg::SP, 24, vec![(Reg::LR, -16)]), (Reg::SP, 0, vec![])]
    );
    assert_eq!(frame.slots.values().collect::<Vec<_>>(), [&Some(-8)]);
}
