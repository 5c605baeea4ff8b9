//! Whole allocations under test. They are unit tests so that they can damage an allocation.

mod examples;
mod random;
mod textbook;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

/// The registers that these tests call 0, 1 and so on.
fn register(number: u8) -> Reg {
    Reg::new(number + 1)
}

fn only(number: u8) -> RegSet {
    RegSet::of(register(number))
}

/// Seeded, so that a failure can be repeated. `PROPTEST_CASES` asks for a longer run.
pub(crate) fn config(cases: u32) -> ProptestConfig {
    let cases =
        std::env::var("PROPTEST_CASES").ok().and_then(|text| text.parse().ok()).unwrap_or(cases);
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Registers 0 to `count - 1`, of which calls preserve the last `preserved`.
fn machine(count: u8, preserved: u8) -> (Machine, RegSet) {
    let costly: RegSet = (count - preserved..count).map(register).collect();
    (
        Machine { order: (0..count).map(register).collect(), costly, first_use_cost: 2.0 },
        Reg::all().collect::<RegSet>() - costly,
    )
}

/// Gives away every register that it can, and leaves the operands of spilled values to others.
struct Careless;

impl Allocator for Careless {
    fn name(&self) -> &str {
        "careless"
    }

    fn allocate(&self, problem: &mut Problem) -> Result<(), Error> {
        for (id, neighbours) in problem.interference_graph() {
            let mut allowed = problem.allowed(id);
            allowed
                .retain(|&it| neighbours.iter().all(|&other| problem[other].register != Some(it)));
            let free = problem.registers().iter().copied().filter(|&it| problem.is_free(id, it));
            assert_eq!(allowed, free.collect::<Vec<_>>());
            match allowed.last() {
                Some(&register) => problem.assign(id, register, Reason::Chosen)?,
                None => _ = problem.spill(id, Reason::Chosen)?,
            }
        }
        Ok(())
    }
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn every_allocator_satisfies_the_checker(plan in random::plan(), count in 4..10_u8, preserved in 0..3_u8, allowance in prop::option::weighted(0.3, 0..50_usize)) {
        let (machine, clobbers) = machine(count, preserved);
        let mut function = plan.build(clobbers);
        function.liveness_allowance = allowance.unwrap_or(function.liveness_allowance);
        for algorithm in Algorithm::built_in().into_iter().chain([Algorithm::new(Careless)]) {
            let mut report = Report::default();
            let allocation = algorithm.allocate(&function, &machine, Some(&mut report)).unwrap();
            prop_assert_eq!(check(&function, &machine, &allocation), Ok(()), "{:?}", algorithm);
            for (index, interval) in report.intervals.iter().enumerate() {
                let is_explained = report.decisions.iter().any(|decision| decision.interval.0 as usize == index);
                prop_assert!(is_explained, "{:?} says nothing of {:?}", algorithm, interval);
            }
        }
    }
}
