//! Loops whose rounds overlap, and the dispatch of interpreters.

use crate::support::{assert_as_interpreted, compile, fast, mnemonics};

const DATA: &str = "global @a size 24 align 4 = {0: \"abcdefghijklmnopqrstuvwx\"}\nglobal @b size 24 align 4 = {0: \"ZYXWVUTSRQPONMLKJIHGFEDC\"}";

/// A loop over `@a` whose body makes `%new` of `%sum` and `%x`, and may use `%to` in `@b`.
fn walk(rounds: usize, body: &str) -> String {
    format!(
        "{DATA}\ndefine i32 @main() {{\nentry:\n%end = ptradd @a, {}\njump loop\nloop:
        %at = phi ptr [@a, entry], [%next, loop]\n%to = phi ptr [@b, entry], [%further, loop]\n%sum = phi i32 [5, entry], [%new, loop]
        %x = load i32 %at\n%next = ptradd %at, 4\n{body}\n%further = ptradd %to, 4\n%more = cmp ne ptr %next, %end\nbr %more, loop, done
        done:\n%y = load i32 %to\n%z = load i32 %at\n%s = sub i32 %y, %sum\n%t = xor i32 %z, %new\n%u = add i32 %s, %t\n%v = sub i32 %u, %x\nret i32 %v\n}}",
        4 * rounds
    )
}

#[test]
fn rounds_overlap_only_if_the_next_product_does_not_wait_for_this_one() {
    for (body, overlaps) in [
        ("%p = mul i32 %x, %x\n%new = add i32 %sum, %p", true),
        ("%p = umulh i32 %x, %x\n%new = xor i32 %sum, %p", true),
        ("%p = urem i32 %x, 77\n%new = add i32 %sum, %p\nstore i32 %new, %to", true),
        ("%p = mul i32 %x, %sum\n%new = add i32 %p, 1", false),
        ("%p = mul i32 %x, %x\n%new = add i32 %sum, %p\nstore i32 %new, %next", false),
    ] {
        assert_eq!(
            compile(&walk(5, body), &fast()).statistics.pipelined_loops,
            u64::from(overlaps),
            "{body}"
        );
        for rounds in [1, 2, 5] {
            assert_as_interpreted(&walk(rounds, body));
        }
    }
}

#[test]
fn a_switch_on_a_constant_table_takes_one_look_up() {
    let text = |constant| {
        format!(
            "global @labels size 12 align 4 {constant} = {{0: \"\\02\\02\\02\\02\\09\\09\\09\\09\\01\\01\\01\\01\"}}
            define i32 @f(i32 %offset) {{\nentry:\n%at = ptradd @labels, %offset\n%label = load i32 %at
            switch i32 %label, other [0x01010101: one, 0x02020202: two]\none:\nret i32 1\ntwo:\nret i32 20\nother:\nret i32 300\n}}
            define i32 @main() {{\nentry:\n%x = call i32 @f(i32 0)\n%y = call i32 @f(i32 4)\n%z = call i32 @f(i32 8)
            %s = sub i32 %x, %y\n%t = shl i32 %s, %z\nret i32 %t\n}}"
        )
    };
    assert!(mnemonics(&text("constant"), &fast()).starts_with("lui addu ld jr"));
    assert!(!mnemonics(&text(""), &fast()).contains("jr"));
    assert_as_interpreted(&text("constant"));
}
