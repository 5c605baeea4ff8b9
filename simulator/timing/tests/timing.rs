//! Caches, predictors and the pipeline against examples worked out on paper; and machine files.

use cpu0_isa::{Instruction, Op, Opcodes, Reg};
use cpu0_timing::reference::{Pipeline, Work};
use cpu0_timing::{Caches, Cause, Counters, Model, Predictor, Timing, Transfer, diagram};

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
    diagram::page(&rows, &|row| row.work.instruction.mnemonic().into())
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
    assert!(Model::PRESETS.iter().all(|name| Model::preset(name).is_some()));
}
