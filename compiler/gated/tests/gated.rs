use cpu0_gated::{Gated, print};
use cpu0_ir::analysis::{Cfg, DominatorTree};
use cpu0_ir::interpret::{Limits, Machine};
use cpu0_ir::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn gated(body: &str) -> String {
    print(&text::parse(format!("define i32 @f(i32 %flag, i32 %n) {{\nentry:\n{body}\n}}")).unwrap())
}

#[test]
fn a_diamond_gives_a_gamma() {
    let text = gated(
        "%c = cmp ne i32 %flag, 0\nbr %c, a, b\na:\njump end\nb:\njump end\nend:\n%x = phi i32 [1, a], [2, b]\nret i32 %x",
    );
    assert!(text.contains("end:\n  %x = γ(%flag, 1, 2)\n  ret i32 %x"), "{text}");
}

#[test]
fn a_counting_loop_gives_a_mu_and_an_eta() {
    let text = gated(
        "jump test\ntest:\n%i = phi i32 [0, entry], [%next, body]\n%more = cmp slt i32 %i, %n\nbr %more, body, end
        body:\n%next = add i32 %i, 1\njump test\nend:\nret i32 %i",
    );
    assert!(
        text.contains("%i = μ(0, %next)")
            && text.contains("end:\n  %i.last = η(¬%more, %i)\n  ret i32 %i.last"),
        "{text}"
    );
}

#[test]
fn a_switch_gives_a_gamma_with_cases() {
    let text = gated(
        "switch i32 %n, end [3: a, 4: end]\na:\njump end\nend:\n%x = phi i32 [1, a], [2, entry]\nret i32 %x",
    );
    assert!(text.contains("%x = γ(%n, 3: 1, else: 2)"), "{text}");
}

#[test]
fn an_irreducible_graph_is_said_to_be() {
    let text = gated(
        "br undef, a, b\na:\n%x = phi i32 [1, entry], [2, b]\njump b\nb:\nbr undef, a, end\nend:\nret i32 0",
    );
    assert!(text.starts_with("; irreducible") && text.contains("%x = phi"), "{text}");
}

/// Each block mixes two running values and branches on them. Most of its edges lead forwards.
fn random_function(blocks: &[[usize; 4]]) -> Module {
    let mut source = "define i32 @f(i32 %a, i32 %b) {\nentry:\njump b0\n".to_owned();
    let count = blocks.len();
    let target = |from: usize, choice: usize| {
        if choice.is_multiple_of(4) {
            choice / 4 % (from + 1)
        } else {
            from + 1 + choice / 4 % (count - from)
        }
    };
    let targets: Vec<[usize; 3]> = (0..count)
        .map(|from| [from + 1, target(from, blocks[from][0]), target(from, blocks[from][1])])
        .collect();
    for block in 0..=count {
        let sources: Vec<usize> = (0..count)
            .filter(|&from| targets[from][..2 + blocks[from][2] % 2].contains(&block))
            .collect();
        source += &format!("b{block}:\n");
        for (name, parameter) in [("x", "%a"), ("y", "%b")] {
            let entries = sources
                .iter()
                .map(|from| format!("[%{name}.out{from}, b{from}]"))
                .chain((block == 0).then(|| format!("[{parameter}, entry]")));
            source +=
                &format!("%{name}{block} = phi i32 {}\n", entries.collect::<Vec<_>>().join(", "));
        }
        let Some(&[_, _, kind, earlier]) = blocks.get(block) else { break };
        let [next, second, third] = targets[block];
        source += &format!(
            "%m{block} = mul i32 %x{block}, 1664525\n%x.out{block} = add i32 %m{block}, {earlier}\n%y.out{block} = xor i32 %y{block}, %m{block}\n"
        );
        source += &format!("%top{block} = lshr i32 %x.out{block}, 30\n");
        source += &match kind % 2 {
            0 => format!(
                "%c{block} = cmp ult i32 %top{block}, 2\nbr %c{block}, b{next}, b{second}\n"
            ),
            _ => format!("switch i32 %top{block}, b{next} [0: b{second}, 3: b{third}]\n"),
        };
    }
    let mut module = text::parse(format!("{source}ret i32 %y{count}\n}}"))
        .unwrap_or_else(|error| panic!("{error}\n{source}"));
    use_values_from_dominators(&mut module.functions[0], blocks);
    verify(&module).unwrap();
    module
}

/// Makes values cross the ends of loops directly, and not only through phis.
fn use_values_from_dominators(function: &mut Function, blocks: &[[usize; 4]]) {
    let tree = DominatorTree::new(&Cfg::new(function));
    for (number, choices) in blocks.iter().enumerate().skip(1) {
        let block = Block::new(number + 1);
        let above: Vec<Block> =
            std::iter::successors(tree.parent(block), |&block| tree.parent(block)).collect();
        let (borrowed, mixing) =
            (function[above[choices[3] % (above.len() - 1)]][2], function[block][4]);
        function[mixing] = Op::Binary(BinaryOp::Add, function[block][1], borrowed);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_evaluator_agrees_with_the_interpreter(blocks in proptest::collection::vec([0..400usize, 0..400, 0..400, 0..400], 1..9), a: u32, b: u32) {
        let module = random_function(&blocks);
        let (function, arguments) = (&module.functions[0], [a.into(), b.into()]);
        let (cfg, form) = (Cfg::new(function), Gated::new(function));
        prop_assert_eq!(form.is_ok(), DominatorTree::new(&cfg).is_reducible(&cfg));
        prop_assert_eq!(print(&module).contains(" = phi "), form.is_err());
        let expected = Machine::new(&module, &mut Vec::new(), Limits { memory: 4096, steps: 5000 }).unwrap().call("f", &arguments);
        if let (Ok(form), Ok(expected)) = (form, expected) {
            prop_assert_eq!(form.evaluate(function, &arguments, 1_000_000), Some(expected), "{}", print(&module));
        }
    }
}
