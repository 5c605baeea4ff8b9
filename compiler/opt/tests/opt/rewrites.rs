//! The local rewrites. Each line of `rewrites.txt` must give the result that it states, and must
//! keep its value at every width and with other constants: for all values at 8 bits, and for
//! boundary and random values above that. Random expressions then try the rules in combination.

use cpu0_ir::{BinaryOp, Module, Predicate, Type};
use cpu0_opt::optimise;

use crate::expressions::{Expression, module_for, tokens};
use crate::support::options_for;

const TYPES: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];

/// Xorshift.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[(self.next() >> 8) as usize % items.len()]
    }

    /// A small number, one near a power of two, or any; as often negative as not.
    fn number(&mut self) -> u64 {
        let size = match self.pick(&[0, 0, 1, 1, 1, 2, 3]) {
            0 => self.next() % 10,
            1 => (1u64 << self.pick(&[1, 2, 3, 4, 5, 7, 8, 15, 16, 24, 30, 31, 31, 32, 63]))
                .wrapping_add(self.pick(&[0, 0, 1, u64::MAX])),
            2 => self.next() >> (self.next() % 64),
            _ => self.next(),
        };
        self.pick(&[size, size, size.wrapping_neg()])
    }
}

fn rules() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("rewrites.txt").lines().filter_map(|line| line.split_once(" => "))
}

fn rewritten(module: &Module) -> Module {
    let mut module = module.clone();
    let options = options_for("simplify dce divisions simplify dce");
    optimise(&mut module, &options).unwrap_or_else(|error| panic!("{error}"));
    module
}

/// Says whether the expression has a meaning at this type.
fn check(tokens: &[String], ty: Type, inputs: impl Iterator<Item = [u64; 6]>) -> bool {
    let Some(before) = module_for(tokens, ty) else { return false };
    let after = rewritten(&before);
    let (mut before, mut after) = (Expression::new(&before), Expression::new(&after));
    for variables in inputs {
        if let Some(expected) = before.evaluate(variables) {
            let (source, found) = (|| tokens.join(" "), after.evaluate(variables));
            assert_eq!(
                found,
                Some(expected),
                "{ty} {} became {}, given {variables:x?}",
                source(),
                after.text()
            );
        }
    }
    true
}

fn samples(random: &mut Random, count: usize) -> impl Iterator<Item = [u64; 6]> {
    (0..count).map(|_| [(); 6].map(|()| random.number()))
}

#[test]
fn each_rule_gives_its_result() {
    let wrong = |(source, expected)| {
        let module = module_for(&tokens(source), Type::I32)
            .unwrap_or_else(|| panic!("{source} is malformed"));
        let found = Expression::new(&rewritten(&module)).text();
        (found != expected).then(|| format!("{source} => {found}"))
    };
    let wrong: Vec<String> = rules().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_rule_holds_for_all_bytes() {
    let mut random = Random(1);
    for (source, _) in rules() {
        let tokens = tokens(source);
        let has = |name: &str| tokens.iter().any(|token| token == name);
        let count = if has("y") || has("n") { 1 << 16 } else { 1 << 8 };
        let inputs =
            (0..count).map(|bits| [bits, bits >> 8, random.next(), bits, bits >> 8, random.next()]);
        check(&tokens, Type::I8, inputs);
    }
}

#[test]
fn each_operator_holds_for_all_pairs_of_bytes() {
    let operators = BinaryOp::ALL.iter().filter(|op| !op.is_float()).map(|op| op.name());
    let predicates = Predicate::ALL
        .iter()
        .filter(|predicate| !predicate.is_float())
        .map(|predicate| predicate.name());
    for name in operators.chain(predicates) {
        for constant in 0..256 {
            assert!(check(
                &tokens(&format!("({name} x {constant})")),
                Type::I8,
                (0..256).map(|bits| [bits; 6])
            ));
        }
    }
}

#[test]
fn each_rule_holds_with_other_constants() {
    let mut random = Random(2);
    for (source, _) in rules() {
        for (round, ty) in TYPES.into_iter().cycle().take(60).enumerate() {
            let mut tokens = tokens(source);
            for token in tokens
                .iter_mut()
                .filter(|token| round >= TYPES.len() && token.parse::<i64>().is_ok())
            {
                if random.pick(&[true, true, false]) {
                    *token = (random.number() as i64).to_string();
                }
            }
            check(&tokens, ty, samples(&mut random, 100));
        }
    }
}

/// A quotient goes wrong first just below a multiple of the divisor, at the end of the range.
#[test]
fn division_by_a_constant_is_exact() {
    let mut random = Random(3);
    let divisors: Vec<i32> = (-130..=130)
        .chain((0..300).map(|_| random.number() as i32))
        .filter(|&divisor| divisor != 0)
        .collect();
    for divisor in divisors {
        for (dividend, scale) in
            [("x", 0), ("(lshr x 17)", 17), ("(ashr x 20)", 20), ("(lshr x 1)", 1)]
        {
            let ends =
                [0, i32::MIN.into(), i32::MAX.into(), u32::MAX.into()].map(|end: i64| end >> scale);
            let near = |end: i64| {
                [i64::from(divisor), i64::from(divisor as u32)]
                    .map(|divisor| end / divisor * divisor)
                    .into_iter()
                    .chain([end])
            };
            let inputs: Vec<_> = ends
                .into_iter()
                .flat_map(near)
                .flat_map(|center| center - 2..=center + 2)
                .map(|number| [(number << scale) as u64; 6])
                .collect();
            for name in ["sdiv", "udiv", "srem", "urem"] {
                let inputs = inputs.iter().copied().chain(samples(&mut random, 20));
                assert!(check(
                    &tokens(&format!("({name} {dividend} {divisor})")),
                    Type::I32,
                    inputs
                ));
            }
        }
    }
}

fn random_test(random: &mut Random, depth: u32) -> String {
    if depth > 0 && random.pick(&[true, false, false]) {
        let op = random.pick(&["and", "or", "xor"]);
        return format!(
            "({op} {} {})",
            random_test(random, depth - 1),
            random_test(random, depth - 1)
        );
    }
    let predicate = random.pick(&Predicate::ALL[..10]);
    format!("({predicate} {} {})", random_number(random, depth), random_operand(random, depth))
}

fn random_operand(random: &mut Random, depth: u32) -> String {
    if random.pick(&[true, false]) {
        (random.number() as i64).to_string()
    } else {
        random_number(random, depth)
    }
}

fn random_number(random: &mut Random, depth: u32) -> String {
    let Some(depth) = depth.checked_sub(random.pick(&[1, 1, 2])) else {
        return random.pick(&["x", "x", "y"]).into();
    };
    let extension = random.pick(&["zext", "sext"]);
    match random.next() % 12 {
        0 => format!(
            "(select {} {} {})",
            random_test(random, depth),
            random_operand(random, depth),
            random_operand(random, depth)
        ),
        1 => format!("({extension} {})", random_test(random, depth)),
        2 => format!(
            "({extension} (trunc.{} {}))",
            random.pick(&["i1", "i8", "i8", "i16"]),
            random_number(random, depth)
        ),
        3..=5 => {
            let count =
                random.pick(&["1", "2", "3", "4", "7", "8", "16", "24", "31", "n", "(and n 7)"]);
            format!(
                "({} {} {count})",
                random.pick(&["shl", "lshr", "ashr"]),
                random_number(random, depth)
            )
        }
        6 => format!("(sub {} {})", random_operand(random, depth), random_number(random, depth)),
        7 => format!(
            "({} {} {})",
            random.pick(&BinaryOp::ALL[2..9]),
            random_number(random, depth),
            random_operand(random, depth)
        ),
        _ => format!(
            "({} {} {})",
            random.pick(&["add", "and", "or", "xor"]),
            random_number(random, depth),
            random_operand(random, depth)
        ),
    }
}

#[test]
fn random_expressions_keep_their_values() {
    let mut random = Random(4);
    let count = 40_000;
    let mut try_one = || {
        let (source, ty) = (random_number(&mut random, 5), random.pick(&TYPES));
        check(&tokens(&source), ty, samples(&mut random, 40))
    };
    assert!((0..count).filter(|_| try_one()).count() > count / 2);
}
