//! The files of `passes/`: IR, with what some passes must make of it in its comments.
//!
//! `; passes:` names them. `; has:`, `; lacks:` and `; once:` give pieces of text, separated by
//! `|`, that the function around the comment must hold in that order, not at all, or just once.
//! Before the first function they speak of the whole module. Besides, each visible function of
//! integers must give the same results and the same `@out` as before, whatever the fuel or level.

use std::path::Path;

use cpu0_ir::interpret::{Limits, Machine, Stop};
use cpu0_ir::{Linkage, Module, Parameter, Type, text};
use cpu0_opt::{Level, Options, optimise, passes};

use crate::support::options_for;

struct Case {
    name: String,
    source: String,
    module: Module,
    options: Options,
}

fn cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/opt/passes");
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        let path = entry.expect("the folder can be read").path();
        let (name, source) = (
            path.display().to_string(),
            std::fs::read_to_string(&path).expect("the file can be read"),
        );
        let module = text::parse(&source).unwrap_or_else(|error| panic!("{name}: {error}"));
        let options = options_for(
            source
                .lines()
                .find_map(|line| line.strip_prefix("; passes:"))
                .expect("a list of passes"),
        );
        Case { name, source, module, options }
    };
    std::fs::read_dir(folder).expect("the folder exists").map(read).collect()
}

impl Case {
    fn after(&self, options: &Options) -> (Module, u64) {
        let mut module = self.module.clone();
        let report =
            optimise(&mut module, options).unwrap_or_else(|error| panic!("{}: {error}", self.name));
        (module, report.rewrites)
    }
}

fn holds(check: &str, pieces: &str, mut text: &str) -> bool {
    pieces.split('|').map(str::trim).all(|piece| match check {
        "has" => text.split_once(piece).inspect(|split| text = split.1).is_some(),
        "lacks" => !text.contains(piece),
        "once" => text.matches(piece).count() == 1,
        _ => panic!("there is no check named '{check}'"),
    })
}

#[test]
fn passes_leave_what_the_comments_say() {
    let mut failures = Vec::new();
    for case in cases() {
        let whole = text::print(&case.after(&case.options).0);
        let mut scope = whole.as_str();
        for line in case.source.lines().map(str::trim) {
            if line.starts_with("define") {
                let name =
                    &line[line.find('@').expect("a name")..=line.find('(').expect("parameters")];
                scope = whole
                    .split("define")
                    .skip(1)
                    .find(|body| body.lines().take(1).any(|head| head.contains(name)))
                    .unwrap_or("");
            } else if let Some((check, pieces)) =
                line.strip_prefix("; ").and_then(|rest| rest.split_once(": "))
                && check != "passes"
                && !check.contains(' ')
                && (scope.is_empty() || !holds(check, pieces, scope))
            {
                failures.push(format!("{}: {line}\n{scope}", case.name));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A call, its result, and what it left in `@out`.
type Outcome = (String, Result<u64, Stop>, Option<Vec<u8>>);

/// What each visible function of integers does on a grid of arguments.
fn behaviour(module: &Module) -> Vec<Outcome> {
    const NUMBERS: [u64; 7] = [0, 1, 2, 3, 5, 50, 0xffff_fffe];
    let mut outcomes = Vec::new();
    for function in &module.functions {
        let (data, signature) =
            (&module.symbols[function.symbol], function.signature(&module.symbols));
        if data.linkage == Linkage::Internal
            || signature
                .parameters
                .iter()
                .any(|&parameter| parameter != Parameter::Scalar(Type::I32))
        {
            continue;
        }
        let count = signature.parameters.len() as u32;
        for point in 0..NUMBERS.len().pow(count) {
            let arguments: Vec<u64> = (0..count)
                .map(|axis| NUMBERS[point / NUMBERS.len().pow(axis) % NUMBERS.len()])
                .collect();
            let mut console = Vec::new();
            let mut machine =
                Machine::new(module, &mut console, Limits { memory: 1 << 14, steps: 10_000 })
                    .expect("the module loads");
            let result = machine.call(&data.name, &arguments);
            outcomes.push((
                format!("{}{arguments:?}", data.name),
                result,
                machine.variable("out").map(Vec::from),
            ));
        }
    }
    outcomes
}

#[test]
fn passes_keep_the_meaning_at_any_fuel_and_level() {
    for case in cases() {
        let expected = behaviour(&case.module);
        assert!(expected.iter().any(|outcome| outcome.1.is_ok()), "{}: nothing runs", case.name);
        let fuels = (0..=case.after(&case.options).1)
            .map(|fuel| Options { fuel: Some(fuel), ..case.options.clone() });
        let levels = [Level::O1, Level::O2, Level::Os].map(|level| Options {
            level,
            verify_each: true,
            ..Options::default()
        });
        for options in fuels.chain(levels) {
            let found = behaviour(&case.after(&options).0);
            assert_eq!(found.len(), expected.len());
            for (found, expected) in found.iter().zip(&expected).filter(|pair| pair.1.1.is_ok()) {
                assert_eq!(found, expected, "{} with {options:?}", case.name);
            }
        }
    }
}

#[test]
fn every_pass_is_at_some_level_and_in_the_manual() {
    let missing = cpu0_isa::MissingUnits::BOTH;
    let scheduled = Options { level: Level::O2, missing, ..Options::default() }
        .schedule()
        .expect("the level's passes exist");
    let manual =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/passes.md"))
            .expect("the manual exists");
    for pass in passes::all() {
        assert!(scheduled.iter().any(|other| other.name == pass.name), "-O2 lacks {}", pass.name);
        assert!(
            manual.contains(&format!("| `{}` |", pass.name)),
            "docs/passes.md lacks {}",
            pass.name
        );
    }
}
