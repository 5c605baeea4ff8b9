//! Random C programs that end, and never fault.
//!
//! `a` and `b` are never assigned, so loops have invariants. Operands are few, so expressions repeat.

use fastrand::Rng;

const ASSIGNED: [&str; 4] = ["c", "d", "e", "cells[c & 3]"];
const READ: [&str; 10] = ["a", "b", "a", "b", "c", "d", "e", "cells[1]", "cells[d & 3]", "3u"];
/// `#` and `@` each stand for an expression, and `N` for a small number.
const EXPRESSIONS: [&str; 14] = [
    "# + @",
    "# - @",
    "# * @",
    "# ^ @",
    "# & @",
    "# < @",
    "# * N",
    "# / N",
    "# % N",
    "# + N - N",
    "# - N + N",
    "(int)# / N",
    "0 + # << 0",
    "b ? # / b : @",
];

/// Its length and its depth of nesting grow with `size`.
pub fn program(size: usize, random: &mut Rng) -> String {
    let mut writer = Writer { random, loops: 0 };
    let body = String::from_iter((0..size.div_ceil(2)).map(|_| writer.statement(1 + size / 5)));
    let counters = String::from_iter((1..=writer.loops).map(|number| format!(", i{number} = 0")));
    format!(
        "unsigned cells[4];
         unsigned g(unsigned x) {{ return cells[1] += x; }}
         unsigned f(unsigned a, unsigned b) {{
             unsigned c = a, d = b, e = 1{counters};
             {body}
             return c + 3 * d + 5 * e;
         }}"
    )
}

struct Writer<'a> {
    random: &'a mut Rng,
    loops: usize,
}

impl Writer<'_> {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.u32(..choices.len() as u32) as usize]
    }

    fn expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.pick(&READ).into();
        }
        let shape = self.pick(&EXPRESSIONS).replace('N', self.pick(&["1", "2", "3", "4", "8"]));
        let (first, second) = (self.expression(depth - 1), self.expression(0));
        format!("({})", shape.replace('#', &first).replace('@', &second))
    }

    fn assignment(&mut self) -> String {
        let (place, shape) = (self.pick(&ASSIGNED), self.pick(&["#", "#", "#", "g(#)"]));
        format!("{place} += {};", shape.replace('#', &self.expression(2)))
    }

    fn statement(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.assignment();
        }
        let (test, first) = (self.expression(1), self.statement(depth - 1));
        let second = if self.random.bool() { self.statement(depth - 1) } else { "c ^= d;".into() };
        self.loops += 1;
        let i = format!("i{}", self.loops);
        match self.random.u32(..7) {
            0 => format!("if ({test} & 1) {{ {first} }} {second}"),
            1 => format!("if ({test} & 1) {{ {first} }} else {{ {second} }}"),
            2 => format!("switch ({test} & 3) {{ case 0: {first} case 2: {second} }}"),
            3 => format!("{i} = 0; do {{ {first} {second} }} while (++{i} < 2);"),
            4 => format!("for ({i} = 0; {i} < (a & 3); {i}++) {{ {first} {second} }}"),
            5 => format!("for ({i} = 0; {i}++ < 3;) {{ {first} if ({test} & 1) break; {second} }}"),
            _ => format!(
                "if ({test} & 1) goto in{i}; for ({i} = 0; {i}++ < 2;) {{ {first} in{i}: {second} }}"
            ),
        }
    }
}
