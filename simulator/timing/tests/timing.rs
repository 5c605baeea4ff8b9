//! Caches, predictors and the pipeline against examples worked out on paper; and machine files.

use cpu0_isa::{Instruction, Op, Opcodes, Reg};
use cpu0_timing::reference::{Pipeline, Work};
use cpu0_timing::*;

/// A machine file, with `;` for its line ends.
fn machine(tables: &str) -> Model {
    Model::parse("test", &format!("version = 1;{tables}").replace(';', "\n")).unwrap()
}

fn data_cache(keys: &str) -> Caches {
    Caches::new(&machine(&format!("[data_cache];miss_penalty = 10;{keys}"))).unwrap()
}

/// The cycles that each access loses. An address after `w` is stored to.
fn losses(caches: &mut Caches, accesses: &str) -> Vec<u32> {
    let access = |text: &str| {
        let penalty =
            caches.access(text.trim_start_matches('w').parse().unwrap(), 4, text.starts_with('w'));
        penalty.first_level + penalty.second_level
    };
    accesses.split(' ').map(access).collect()
}

#[test]
fn associativity_removes_conflict_misses() {
    // Lines 0, 8, 0, 6, 8 in four places. Direct-mapped, 0 and 8 evict each other. With two ways
    // all three share set 0, and 6 evicts 8. With four ways only first uses miss.
    for (ways, expected) in
        [(1, [10, 10, 10, 10, 10]), (2, [10, 10, 0, 10, 10]), (4, [10, 10, 0, 10, 0])]
    {
        let mut caches = data_cache(&format!("size = 16;line = 4;ways = {ways}"));
        assert_eq!(losses(&mut caches, "0 32 0 24 32"), expected, "{ways} ways");
    }
}

#[test]
fn a_hit_renews_a_line_only_under_lru() {
    for (replacement, last) in [("lru", 0), ("fifo", 10)] {
        let mut caches =
            data_cache(&format!("size = 8;line = 4;ways = 2;replacement = '{replacement}'"));
        assert_eq!(losses(&mut caches, "0 4 0 8 0"), [10, 10, 0, 10, last], "{replacement}");
    }
}

#[test]
fn write_policies() {
    // Write-back allocates on the store, and pays when 16 evicts the dirty line.
    let mut back = data_cache("size = 16;line = 16;write_penalty = 3");
    assert_eq!(losses(&mut back, "w0 w4 8 16 0"), [10, 0, 0, 13, 10]);
    assert_eq!(back.counters().next().unwrap().1.write_backs, 1);
    // Write-through pays for every store, and a store that misses brings nothing in.
    let mut through =
        data_cache("size = 16;line = 16;write_penalty = 3;write_policy = 'write-through'");
    assert_eq!(losses(&mut through, "w0 8 w4 16"), [3, 10, 3, 10]);
}

#[test]
fn the_second_level_catches_what_the_first_drops() {
    let mut caches =
        data_cache("size = 8;line = 8;[second_level_cache];size = 64;line = 16;miss_penalty = 100");
    assert_eq!(losses(&mut caches, "0 8 16 0 4"), [110, 10, 110, 10, 0]);
    // This word straddles two lines, of which the first is held.
    assert_eq!(losses(&mut caches, "6"), [10]);
    assert_eq!(
        [Cause::DataCache, Cause::SecondLevelCache].map(|cause| caches.stalls()[cause]),
        [50, 200]
    );
}

fn transfer(op: Op, address: u32, target: u32, taken: bool) -> Transfer {
    let instruction = Instruction {
        ra: Reg::LR,
        immediate: target as i32 - address as i32 - 4,
        ..Instruction::new(op)
    };
    Transfer { instruction, address, target, taken, has_delay_slot: false }
}

#[test]
fn predictors_on_an_inner_loop_and_on_alternation() {
    let (inner_loop, alternating) = ("TTTN".repeat(3), "TN".repeat(6));
    for (keys, outcomes, mispredicted) in [
        ("kind = 'not-taken'", &inner_loop, 9),
        ("kind = 'backward-taken'", &inner_loop, 3),
        // One bit is wrong on each entry and each exit; two bits on the first entry and each exit.
        ("kind = '1-bit'", &inner_loop, 6),
        ("kind = '2-bit'", &inner_loop, 4),
        // Two bits swing between the weak states. With history, only the first branch is wrong.
        ("kind = '2-bit'", &alternating, 12),
        ("kind = 'gshare';history_bits = 1", &alternating, 1),
    ] {
        let mut predictor = Predictor::new(&machine(&format!("[predictor];{keys}")));
        let mut counters = Counters::default();
        for outcome in outcomes.chars() {
            predictor.resolve(&transfer(Op::Bne, 64, 32, outcome == 'T'), &mut counters);
        }
        assert_eq!(counters.mispredicted, mispredicted, "{keys} on {outcomes}");
    }
}

/// The cycles lost over `transfers`, with branches resolved at the end of MEM.
fn jump_losses(keys: &str, transfers: &[Transfer]) -> u64 {
    let mut timing = Timing::new(&machine(&format!(
        "[pipeline];branch_stage = 'memory';[predictor];kind = 'taken';{keys}"
    )));
    for transfer in transfers {
        timing.scoreboard.issue(&timing.scoreboard.demand(transfer.instruction));
        timing.transfer(transfer);
    }
    timing.scoreboard.issue(&timing.scoreboard.demand(Instruction::NOP));
    timing.stalls().total()
}

#[test]
fn the_target_buffer_and_the_return_stack_save_cycles() {
    // A branch rightly predicted taken loses 1 until the buffer knows it; a wrong one loses 3.
    let round = [true, true, true, false].map(|taken| transfer(Op::Bne, 64, 32, taken));
    assert_eq!([jump_losses("", &round), jump_losses("target_buffer = 4", &round)], [6, 4]);
    // Each call loses 1. A return loses 1 if the stack has it, and else 3.
    let nested = [(Op::Jsub, 0, 100), (Op::Jsub, 100, 200), (Op::Jr, 200, 104), (Op::Jr, 104, 4)];
    let nested = nested.map(|(op, address, target)| transfer(op, address, target, true));
    let by_depth = [0, 1, 2].map(|depth| jump_losses(&format!("return_stack = {depth}"), &nested));
    assert_eq!(by_depth, [8, 6, 4]);
}

/// `ld $2, 0($3)`, `addu $4, $2, $2`, `addu $5, $4, $0`.
fn draw(tables: &str) -> String {
    let mut pipeline = Pipeline::new(machine(tables).pipeline);
    for word in [0x0123_0000, 0x1142_2000, 0x1154_0000] {
        pipeline.feed(Work::plain(Instruction::decode(word, Opcodes::Current).unwrap()));
    }
    pipeline.drain();
    let rows: Vec<_> = std::iter::from_fn(|| pipeline.take_finished()).collect();
    diagram::page(&rows, &|row| row.work.instruction.mnemonic().into(), &|address| {
        address.to_string()
    })
}

#[test]
fn the_diagram_of_a_load_and_its_use() {
    let forwarding = "\
cycle 1  1   2   3   4   5   6   7   8
ld       IF  ID  EX  MEM WB
addu         IF  ID  --  EX  MEM WB       load-use stall 1 for $2; $2 from MEM/WB
addu             IF  --  ID  EX  MEM WB   $4 from EX/MEM
";
    assert_eq!(draw(""), forwarding);
    let without = "\
cycle 1  1   2   3   4   5   6   7   8   9   10  11
ld       IF  ID  EX  MEM WB
addu         IF  ID  --  --  EX  MEM WB               load-use stall 2 for $2
addu             IF  --  --  ID  --  --  EX  MEM WB   data stall 2 for $4
";
    assert_eq!(draw("[pipeline];forwarding = false"), without);
}

#[test]
fn a_wrong_machine_file_is_told_its_line() {
    let cache = "version = 1;[data_cache];miss_penalty = 1";
    for (text, line, cause) in [
        ("[pipeline]".into(), 1, "version = 1"),
        ("version = 2;novelty = 1".into(), 1, "only format version 1"),
        ("version = 1;[pipeline];forwading = true".into(), 3, "unknown key `forwading`"),
        ("version = 1;[pipeline];load_latency = 0".into(), 3, "from 1 to 200"),
        ("version = 1;[predictor];kind = 'oracle'".into(), 3, "gshare"),
        ("version = 1;model = 'multicycle';[pipeline]".into(), 3, "no pipeline"),
        (format!("{cache};size = 64;line = 12"), 5, "power of two"),
        (format!("{cache};size = '1K';line = 16;ways = 3"), 4, "48 times a power of two"),
        (format!("{cache};size = 16;line = 32"), 4, "no cache of 16 bytes"),
    ] {
        let text: String = text;
        let error = Model::parse("test", &text.replace(';', "\n")).unwrap_err();
        assert!(error.line == line && error.message.contains(cause), "{text}: {error}");
    }
}

#[test]
fn the_presets_are_valid() {
    assert!(Model::PRESETS.iter().all(|(name, _)| Model::preset(name).is_some()));
}

/// A cache by the definitions, with no care for speed: each set is a list, its next victim first.
struct PlainCache {
    model: CacheModel,
    sets: Vec<Vec<(u32, bool)>>,
    /// Every line that an access has allocated or used, in order, with repeats.
    history: Vec<u32>,
    kinds: [u64; 3],
}

impl PlainCache {
    fn new(model: CacheModel) -> PlainCache {
        let sets = vec![Vec::new(); (model.size / model.line / model.ways) as usize];
        PlainCache { model, sets, history: Vec::new(), kinds: [0; 3] }
    }

    /// By the number of other lines that have been used since this one was.
    fn kind(&self, line: u32) -> MissKind {
        let Some(latest) = self.history.iter().rposition(|&it| it == line) else {
            return MissKind::Compulsory;
        };
        let others =
            std::collections::BTreeSet::from_iter(&self.history[latest + 1..]).len() as u32;
        if others * self.model.line < self.model.size {
            MissKind::Conflict
        } else {
            MissKind::Capacity
        }
    }

    fn access(&mut self, level: Level, address: u32, is_store: bool) -> Lookup {
        let CacheModel { line: length, ways, replacement, write_policy, write_allocate, .. } =
            self.model;
        let (line, count) = (address / length, self.sets.len() as u32);
        let (kind, allocates) = (self.kind(line), write_allocate || !is_store);
        self.history.extend((allocates || kind == MissKind::Conflict).then_some(line));
        let (set, dirties) = (
            &mut self.sets[(line % count) as usize],
            is_store && write_policy == WritePolicy::WriteBack,
        );
        let (found, mut victim) = (set.iter().position(|held| held.0 == line), None);
        if let Some(way) = found {
            set[way].1 |= dirties;
            if replacement == Replacement::Lru {
                set[way..].rotate_left(1);
            }
        } else if allocates {
            set.push((line, dirties));
            victim = (set.len() > ways as usize).then(|| set.remove(0));
        }
        self.kinds[kind as usize] += u64::from(found.is_none());
        Lookup {
            level,
            address,
            is_store,
            tag: line / count,
            set: line % count,
            offset: address % length,
            miss: found.is_none().then_some(kind),
            victim: victim.map(|(line, is_dirty)| Line {
                tag: line / count,
                address: line * length,
                is_dirty,
            }),
        }
    }
}

#[test]
fn lookups_kinds_and_access_times_agree_with_a_plain_model() {
    let (mut seed, mut all_kinds) = (1u64, MissKinds::default());
    let mut random = |below: u32| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as u32 % below
    };
    for _ in 0..60 {
        let mut table = |name: &str, line: u32, penalty: u32| {
            let ways = 1 + random(4);
            format!(
                "[{name}];size = {};line = {line};ways = {ways};miss_penalty = {penalty};\
                 replacement = '{}';write_policy = '{}';write_allocate = {};",
                (line * ways) << random(3),
                ["lru", "fifo"][random(2) as usize],
                ["write-back", "write-through"][random(2) as usize],
                random(2) == 0
            )
        };
        let tables = table("instruction_cache", 8, 3) + &table("data_cache", 8, 3);
        let model = machine(&(tables + &table("second_level_cache", 16, 20)));
        let mut plain = [model.instruction_cache, model.data_cache, model.second_level_cache]
            .map(|cache| PlainCache::new(cache.unwrap()));
        let mut both = [Detail::Lookups, Detail::Kinds].map(|detail| {
            let mut caches = Caches::new(&model).unwrap();
            caches.explain(detail);
            caches
        });
        let (mut unexplained, mut times) =
            (Caches::new(&model).unwrap(), [const { Vec::new() }; 3]);
        for _ in 0..300 {
            let side = Level::ALL[random(2) as usize];
            let (reach, is_store) = (4 << random(6), side == Level::Data && random(3) == 0);
            let address = 4 * random(reach);
            for caches in both.iter_mut().chain([&mut unexplained]) {
                match side {
                    Level::Data => caches.access(address, 4, is_store),
                    _ => caches.fetch(address),
                };
            }
            let (first, above) =
                (plain[side as usize].access(side, address, is_store), plain[side as usize].model);
            let (mut expected, mut time) = (vec![first], 1);
            let is_bypassed = first.miss.is_some() && is_store && !above.write_allocate;
            if first.miss.is_some() && !is_bypassed {
                expected.push(plain[2].access(Level::Second, address, false));
                times[2].push(3 + expected[1].miss.map_or(0, |_| 20));
                time += times[2].last().unwrap();
            }
            let is_passed_on =
                is_bypassed || is_store && above.write_policy == WritePolicy::WriteThrough;
            let dirty = first.victim.filter(|line| line.is_dirty).map(|line| line.address);
            expected.extend(
                dirty
                    .or(is_passed_on.then_some(address))
                    .map(|it| plain[2].access(Level::Second, it, true)),
            );
            times[side as usize].push(time);
            let lookups =
                if side == Level::Data { both[0].latest_access() } else { both[0].latest_fetch() };
            assert_eq!(lookups, expected, "{model:?}");
        }
        for ((level, plain), times) in Level::ALL.into_iter().zip(&plain).zip(&times) {
            let counters = both[0].counters_of(level).unwrap();
            let MissKinds { compulsory, capacity, conflict } = counters.kinds;
            assert_eq!([compulsory, capacity, conflict], plain.kinds);
            assert_eq!(both[1].counters_of(level), Some(counters));
            let unclassified = CacheCounters { kinds: MissKinds::default(), ..counters };
            assert_eq!(unexplained.counters_of(level), Some(unclassified));
            let mean = f64::from(times.iter().sum::<u32>()) / times.len() as f64;
            assert!((counters.average_access_time(level).unwrap() - mean).abs() < 1e-9);
            let held = |set: Vec<Line>| {
                Vec::from_iter(
                    set.iter().rev().map(|it| (it.address / plain.model.line, it.is_dirty)),
                )
            };
            assert_eq!(Vec::from_iter(unexplained.sets(level).unwrap().map(held)), plain.sets);
            all_kinds += counters.kinds;
        }
    }
    assert!(
        all_kinds.compulsory.min(all_kinds.capacity).min(all_kinds.conflict) > 300,
        "{all_kinds:?}"
    );
}

/// The rows that are flushed behind a branch at 64 to 32, each with its address and its cycles.
fn flushed(predictor: &str, outcomes: &[bool], has_delay_slot: bool) -> Vec<(u32, Vec<u64>, u64)> {
    let model = machine(&format!("[pipeline];branch_stage = 'memory';[predictor];{predictor}"));
    let (mut predictor, mut pipeline) = (Predictor::new(&model), Pipeline::new(model.pipeline));
    let branch = |&taken| Transfer { has_delay_slot, ..transfer(Op::Bne, 64, 32, taken) };
    let redirects = Vec::from_iter(
        outcomes.iter().map(|it| predictor.resolve(&branch(it), &mut Counters::default())),
    );
    pipeline.feed(Work {
        address: 64,
        redirect: *redirects.last().unwrap(),
        ..Work::plain(Instruction::new(Op::Bne))
    });
    pipeline.feed(Work { address: 68, ..Work::plain(Instruction::NOP) });
    pipeline.drain();
    let rows = std::iter::from_fn(|| pipeline.take_finished()).flat_map(|row| row.flushed);
    rows.map(|row| (row.address, row.entered, row.gone)).collect()
}

#[test]
fn the_flushed_instructions_are_those_of_the_predicted_path() {
    let path = |[a, b, c]: [u32; 3]| [(a, vec![2, 3, 4], 5), (b, vec![3, 4], 5), (c, vec![4], 5)];
    assert_eq!(flushed("kind = 'not-taken'", &[true], false), path([68, 72, 76]));
    assert_eq!(flushed("kind = 'not-taken'", &[true], true), path([68, 72, 76])[1..]);
    assert_eq!(flushed("kind = 'not-taken'", &[false], true), []);
    assert_eq!(flushed("kind = 'taken'", &[false], true), path([68, 32, 36])[1..]);
    // ID turns the fetch to the target, and then MEM turns it back.
    let twice_turned = flushed("kind = 'taken'", &[false], false);
    assert_eq!(
        (&twice_turned[0], &twice_turned[1..]),
        (&(68, vec![2], 3), &path([68, 32, 36])[1..])
    );
    assert_eq!(
        flushed("kind = 'taken';target_buffer = 4", &[true, false], false),
        path([32, 36, 40])
    );
}

#[test]
fn forwarding_off_differs_from_the_default_in_nothing_else() {
    let mut model = Model { name: "pipeline".into(), ..Model::preset("forwarding-off").unwrap() };
    assert!(!std::mem::replace(&mut model.pipeline.forwarding, true));
    assert_eq!(model, Model::default());
}
