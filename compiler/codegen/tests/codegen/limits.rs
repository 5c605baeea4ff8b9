//! Branches and frames at the edges of what 16 bits can reach.

use cpu0_codegen::{Goal, Options};
use cpu0_isa::Cpu;
use cpu0_regalloc::Reason;

use crate::support::{assert_returns, compile, fast, module, options, simulate};

/// A loop of three rounds that skips `inner` stores in one of them, after `outer` more stores.
fn long_loop(outer: usize, inner: usize) -> String {
    let stores = |count| "store i32 %i, $s volatile\n".repeat(count);
    format!(
        "define i32 @main() {{\n$s = slot 4 align 4\nentry:\njump loop\nloop:\n%i = phi i32 [3, entry], [%next, latch]
        %sum = phi i32 [0, entry], [%new, latch]\n{}%odd = and i32 %i, 1\n%skips = cmp eq i32 %odd, 0\nbr %skips, latch, long
        long:\n{}%more = add i32 %sum, %i\njump latch\nlatch:\n%new = phi i32 [%sum, loop], [%more, long]
        %next = sub i32 %i, 1\n%again = cmp ne i32 %next, 0\nbr %again, loop, done\ndone:\nret i32 %new\n}}",
        stores(outer),
        stores(inner)
    )
}

#[test]
fn a_loop_of_over_32_kib_runs() {
    assert_returns(&long_loop(0, 9000), 4);
}

#[test]
fn branches_grow_long_just_when_they_must() {
    for options in [fast(), options(Goal::Plain, Cpu::Cpu032II)] {
        let mut counts = Vec::new();
        for length in 8176..8196 {
            let text = long_loop(0, length);
            // The assembler refuses a branch that is out of range.
            assert_eq!(simulate(&module(&text), &options), 4);
            counts.push(compile(&text, &options).statistics.long_branches);
        }
        assert!(counts.is_sorted() && counts[0] == 0, "{counts:?}");
        assert!(options.goal == Goal::Plain || counts[counts.len() - 1] > 0, "{counts:?}");
    }
}

#[test]
fn flag_branches_reach_far_enough_as_they_are() {
    let output = compile(&long_loop(9000, 9000), &options(Goal::Pipeline, Cpu::Cpu032I));
    assert_eq!(output.statistics.long_branches, 0);
}

#[test]
fn a_jump_beyond_8_mib_goes_through_a_register() {
    let text = "define i32 @main() {\nentry:\njump loop\nloop:\n%i = phi i32 [0, entry], [%next, latch]
        %first = cmp eq i32 %i, 0\nbr %first, long, latch\nlong:\nasm \".space 8400000\" () []\njump latch
        latch:\n%next = add i32 %i, 1\n%again = cmp ne i32 %next, 3\nbr %again, loop, done\ndone:\nret i32 %next\n}";
    let pic = Options { position_independent: true, ..fast() };
    for options in [fast(), options(Goal::Plain, Cpu::Cpu032I), pic] {
        assert_eq!(simulate(&module(text), &options), 3);
    }
}

#[test]
fn frames_of_any_size_work() {
    for size in (32720..32784).step_by(16).chain([28672, 65536, 1 << 20]) {
        assert_returns(
            &format!(
                "define i32 @id(i32 %x) {{\nentry:\nret i32 %x\n}}
                define i32 @f(i32 %a, i32 %index, i32 %c) {{\n$big = slot {size} align 4\n$bigger = slot {} align 4\nentry:
                %end = ptradd $big, {}\nstore i32 %a, %end\n%at = ptradd $bigger, %index\nstore i32 %c, %at
                %r = call i32 @id(i32 300)\n%x = load i32 %end\n%again = ptradd $bigger, 8\n%y = load i32 %again
                %s = add i32 %x, %y\n%t = add i32 %s, %r\n%u = add i32 %t, %c\nret i32 %u\n}}
                define i32 @main() {{\nentry:\n%x = call i32 @f(i32 1, i32 8, i32 10)\nret i32 %x\n}}",
                if size > 40000 { size + 8 } else { 12 },
                size - 4
            ),
            321,
        );
    }
}

#[test]
fn spills_alone_can_make_a_frame_large() {
    let count = 8300;
    let loads: String = (0..count).map(|n| format!("%x{n} = load i32 @one volatile\n")).collect();
    let sums: String =
        (0..count).map(|n| format!("%s{} = add i32 %s{n}, %x{n}\n", n + 1)).collect();
    let text = format!(
        "global @one size 4 align 4 = {{3: \"\\01\"}}\ndefine i32 @main() {{\nentry:\n{loads}%s0 = load i32 @one volatile\n{sums}ret i32 %s{count}\n}}"
    );
    assert_eq!(simulate(&module(&text), &Options { verify: false, ..fast() }), count + 1);
}

#[test]
fn a_frame_beyond_the_limit_is_refused() {
    let module = module(
        "define void @f() {\n$a = slot 1500000000 align 4\nentry:\nstore i32 0, $a\nret void\n}",
    );
    assert!(cpu0_codegen::compile(&module, &fast()).unwrap_err().message.contains("1 GiB"));
}

/// Every value crosses every later block, which is more than the allocator will follow.
#[test]
fn hundreds_of_values_may_cross_hundreds_of_blocks() {
    let count = 500;
    let step = |n: i32| {
        format!(
            "b{n}:\n%x{n} = load i32 @one volatile\n%c{n} = cmp eq i32 %x{n}, {}\nbr %c{n}, t{n}, j{n}
            t{n}:\n%y{n} = load i32 @one volatile\n%z{n} = add i32 %y{n}, 2\njump j{n}
            j{n}:\n%v{n} = phi i32 [%x{n}, b{n}], [%z{n}, t{n}]\njump b{}\n",
            n % 2,
            n + 1
        )
    };
    let steps: String = (0..count).map(step).collect();
    let sums: String =
        (0..count).map(|n| format!("%s{} = add i32 %s{n}, %v{n}\n", n + 1)).collect();
    let module = module(&format!(
        "global @one size 4 align 4 = {{3: \"\\01\"}}\ndefine i32 @main() {{\n{steps}b{count}:\n%s0 = load i32 @one volatile\n{sums}ret i32 %s{count}\n}}"
    ));
    let options = Options { listings: true, verify: false, ..fast() };
    assert_eq!(simulate(&module, &options), 2 * count + 1);
    let output = cpu0_codegen::compile(&module, &options).unwrap();
    let decisions = &output.listings[0].allocation.decisions;
    assert!(decisions.iter().any(|decision| decision.reason == Reason::TooLong));
}
