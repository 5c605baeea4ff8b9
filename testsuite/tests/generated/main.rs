//! Generated IR must keep its meaning through the optimiser, and its text must round-trip.

use cpu0_ir::interpret::{Limits, Machine};
use cpu0_ir::{Module, text};
use cpu0_opt::{Level, Options, passes};
use cpu0_testsuite::campaign::generated::random_passes;
use cpu0_testsuite::ir;
use cpu0_testsuite::outline::{Outline, seeded};
use proptest::prelude::*;

const LEVELS: [Level; 5] = [Level::O0, Level::O1, Level::O2, Level::O3, Level::Os];

fn module(outline: &Outline) -> Module {
    let source = ir::program(outline, outline.seed & 1 == 1);
    let module = text::parse(&source).unwrap_or_else(|error| panic!("{error}\n{source}"));
    cpu0_ir::verify(&module).unwrap_or_else(|error| panic!("{error}\n{source}"));
    module
}

fn meaning(module: &Module) -> Result<String, String> {
    let mut printed = Vec::new();
    let limits = Limits { memory: 1 << 17, steps: 10_000_000 };
    Machine::new(module, &mut printed, limits)
        .and_then(|mut machine| machine.run(&[]))
        .map_err(|stop| stop.to_string())?;
    Ok(String::from_utf8_lossy(&printed).into_owned())
}

fn keeps_its_meaning(
    before: &Module,
    settings: impl IntoIterator<Item = Options>,
) -> Result<(), TestCaseError> {
    let expected = meaning(before).map_err(TestCaseError::fail)?;
    for options in settings {
        let mut after = before.clone();
        let optimised =
            cpu0_opt::optimise(&mut after, &Options { verify_each: true, ..options.clone() });
        let found = optimised.map_err(|error| error.to_string()).and_then(|_| meaning(&after));
        prop_assert_eq!(
            found.as_ref(),
            Ok(&expected),
            "{:?} {:?} on\n{}",
            options.level,
            options.passes,
            text::print(before)
        );
    }
    Ok(())
}

fn only(names: Vec<String>) -> Options {
    let passes = names.iter().map(|name| Options::default().find_pass(name).unwrap()).collect();
    Options {
        level: Level::O2,
        passes: Some(passes),
        stop_before_legalise: true,
        ..Options::default()
    }
}

proptest! {
    #![proptest_config(seeded(1, 100))]

    #[test]
    fn each_pass_alone_keeps_the_meaning(outline in Outline::strategy()) {
        keeps_its_meaning(&module(&outline), passes::all().into_iter().map(|pass| only(vec![pass.name])))?;
    }

    #[test]
    fn any_order_of_passes_keeps_the_meaning(outline in Outline::strategy(), orders in any::<[u64; 4]>().no_shrink()) {
        keeps_its_meaning(&module(&outline), orders.map(|seed| only(random_passes(seed))))?;
    }

    #[test]
    fn each_level_keeps_the_meaning(outline in Outline::strategy()) {
        keeps_its_meaning(&module(&outline), LEVELS.map(|level| Options { level, ..Options::default() }))?;
    }

    #[test]
    fn text_round_trips(outline in Outline::strategy(), level in prop::sample::select(&LEVELS[..])) {
        let original = module(&outline);
        let mut optimised = original.clone();
        cpu0_opt::optimise(&mut optimised, &Options { level, ..Options::default() }).unwrap();
        for module in [original, optimised] {
            let printed = text::print(&module);
            let parsed = text::parse(&printed).unwrap();
            prop_assert_eq!(text::print(&parsed), printed);
            prop_assert_eq!(meaning(&parsed), meaning(&module));
        }
    }
}
