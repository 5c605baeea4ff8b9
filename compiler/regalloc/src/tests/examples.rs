//! Runs the example that opens each allocator's module: the left column in, the right one out.

use super::machine;
use crate::*;

const COLUMN: usize = "//! a = op           ".len();

fn assert_example_holds(allocator: &str, source: &str) {
    let rows = source.lines().skip_while(|line| *line != "//! ```text").skip(1);
    let rows = rows.take_while(|line| *line != "//! ```").map(|line| line.split_at(COLUMN));
    let (mut before, after): (Vec<_>, Vec<_>) =
        rows.map(|(left, right)| (left[3..].trim(), right)).unzip();
    before.retain(|line| !line.is_empty());

    let (machine, clobbers) = machine(2, 0);
    let mut function = Function::new(26);
    function.start_block(1.0, None);
    for line in &before {
        let names = line.split(' ').enumerate().filter(|(_, word)| is_variable(word));
        let operands: Vec<_> = names
            .map(|(position, name)| {
                let variable = Variable(u32::from(name.as_bytes()[0] - b'a'));
                Operand::new(variable, if position == 0 { Role::Def } else { Role::Use })
            })
            .collect();
        function.push(&operands, if *line == "call" { clobbers } else { RegSet::EMPTY });
    }
    function.push(&[], RegSet::EMPTY);

    let allocation =
        Algorithm::named(allocator).unwrap().allocate(&function, &machine, None).unwrap();
    let mut code = Vec::new();
    for (at, line) in function.instructions().zip(before) {
        code.extend(allocation.before(at).iter().map(|edit| match edit {
            Edit::Spill { to, from } => format!("slot{} = {from}", to.0),
            Edit::Reload { to, from } => format!("{to} = slot{}", from.0),
            other => format!("{other:?}"),
        }));
        let mut registers = allocation.registers(&function, at).iter();
        let words = line
            .split(' ')
            .map(|word| if is_variable(word) { registers.next().unwrap().name() } else { word });
        code.push(words.collect::<Vec<_>>().join(" "));
    }
    assert_eq!(code, after);
}

fn is_variable(word: &str) -> bool {
    word.len() == 1 && word != "="
}

#[test]
fn fifo() {
    assert_example_holds("fifo", include_str!("../fifo.rs"));
}

#[test]
fn priority() {
    assert_example_holds("priority", include_str!("../priority.rs"));
}

#[test]
fn greedy() {
    assert_example_holds("greedy", include_str!("../greedy/mod.rs"));
}
