//! How many of a back end's typical bugs the validator catches.
//!
//! Each mutant is one of LLVM's assembly files with one line dropped or changed. Its *result* is
//! the output and status of a run without checks. `CPU0_MUTATION_SEED` draws another sample.
//!
//! A mutant may be wrong and yet break no rule of the machine or the convention: see [`Stale`]. The
//! test prints the share of all wrong mutants that is caught, and requires every one that does
//! break a rule to be among them.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::support::{Folder, files_in, llvm, repository};

const MUTANTS: usize = 200;
/// More than twice what the longest of the programs takes.
const LIMIT: &str = "--max-instructions=30000000 --max-output=1M";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Bug {
    DropSave,
    DropRestore,
    UnbalanceStack,
    DropReload,
}

/// What a register holds in place of a dropped reload, if that is a value which code may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stale {
    /// It is `$2` or `$3`, and for all that the file says, the callee's result.
    Result,
    /// It is callee-saved, or has been written since the call.
    OwnValue,
}

struct Site {
    file: PathBuf,
    line: usize,
    replacement: String,
    stale: Option<Stale>,
}

/// The register that a line of LLVM's writes, if any.
fn destination(line: &str) -> Option<&str> {
    let (name, operands) = line.trim().split_once('\t')?;
    let only_reads = ["st", "sh", "sb", "mult", "multu", "div", "divu", "mthi", "mtlo", "jalr"];
    operands.split(',').next().filter(|_| !only_reads.contains(&name))
}

fn stale(register: &str, written_since_call: &[&str]) -> Option<Stale> {
    match register {
        _ if written_since_call.contains(&register) => Some(Stale::OwnValue),
        "$9" | "$10" | "$fp" => Some(Stale::OwnValue),
        "$2" | "$3" => Some(Stale::Result),
        _ => None,
    }
}

/// The bug that a line allows, and the line with that bug.
fn mutate(line: &str, saves: &mut Vec<String>, has_called: bool) -> Option<(Bug, String)> {
    let (code, comment) = line.split_once('#').unwrap_or((line, ""));
    let (name, operands) = code.trim().split_once('\t')?;
    let register = operands.split(',').next()?;
    let is_first_spill = !saves.iter().any(|save| save.split(',').next() == Some(register));
    let bug = match name {
        "st" if comment.contains("Spill")
            && is_first_spill
            && ["$9", "$10", "$fp", "$lr"].contains(&register) =>
        {
            saves.push(operands.to_owned());
            Bug::DropSave
        }
        "ld" if saves.iter().any(|save| save == operands) => Bug::DropRestore,
        "ld" if has_called && (comment.contains("Reload") || operands == "$gp, 0($sp)") => {
            Bug::DropReload
        }
        "addiu" => {
            let amount: i32 = operands.strip_prefix("$sp, $sp, ")?.parse().ok()?;
            return Some((Bug::UnbalanceStack, format!("\taddiu\t$sp, $sp, {}", amount - 8)));
        }
        _ => return None,
    };
    Some((bug, "\tnop".to_owned()))
}

/// Every place for each bug. A reload is "after a call" if one precedes it in its basic block.
fn sites() -> BTreeMap<Bug, Vec<Site>> {
    let mut sites: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in ["bench", "pic"].into_iter().flat_map(|name| files_in(&llvm(name), ".s")) {
        let source = fs::read_to_string(&file).unwrap();
        let (mut saves, mut has_called, mut written) = (Vec::new(), false, Vec::new());
        for (line, text) in source.lines().enumerate() {
            match text.split_whitespace().next().unwrap_or_default() {
                ".ent" => (saves, has_called) = (Vec::new(), false),
                "jsub" | "jalr" => (has_called, written) = (true, Vec::new()),
                _ if text.starts_with("$BB") || text.starts_with("# %bb") => has_called = false,
                _ => {}
            }
            if let Some((bug, replacement)) = mutate(text, &mut saves, has_called) {
                let reloaded = destination(text).filter(|_| bug == Bug::DropReload);
                let stale = reloaded.and_then(|register| stale(register, &written));
                sites.entry(bug).or_default().push(Site {
                    file: file.clone(),
                    line,
                    replacement,
                    stale,
                });
            }
            written.extend(destination(text));
        }
    }
    sites
}

/// Whether the mutant draws a fault, if its result is wrong.
fn judge(site: &Site) -> Option<bool> {
    let source = fs::read_to_string(&site.file).unwrap();
    let mut lines: Vec<_> = source.lines().collect();
    lines[site.line] = &site.replacement;
    let folder = Folder::with(&[("mutant.s", &lines.join("\n"))]);
    folder.cc("mutant.s -o mutant.elf").succeeds();

    let program = site.file.file_name().unwrap().to_str().unwrap().split('.').next().unwrap();
    let expected =
        fs::read_to_string(repository(&format!("benches/corpus/{program}.out"))).unwrap();
    let unchecked = folder.sim(&format!("mutant.elf --check=none {LIMIT}"));
    let is_changed = unchecked.status != Some(0) || unchecked.output != expected;
    is_changed.then(|| {
        let checked = folder.sim(&format!("mutant.elf --check=all {LIMIT}"));
        checked.status == Some(125) && checked.errors.contains("fault [")
    })
}

#[test]
#[ignore = "needs LLVM's files in CPU0_LLVM_DIR"]
fn every_wrong_mutant_that_breaks_a_rule_draws_a_fault() {
    let seed = std::env::var("CPU0_MUTATION_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut state: u64 = seed;
    let mut below = |bound: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let sites = sites();
    assert_eq!(sites.len(), 4, "every bug has a place");
    let (mut tally, mut missed) = (BTreeMap::<_, [usize; 3]>::new(), Vec::new());
    for (bug, mut sites) in sites {
        for _ in 0..MUTANTS / 4 {
            let site = sites.swap_remove(below(sites.len()));
            let verdict = judge(&site);
            let [tried, wrong, caught] = tally.entry((bug, site.stale)).or_default();
            *tried += 1;
            *wrong += usize::from(verdict.is_some());
            *caught += usize::from(verdict == Some(true));
            if verdict == Some(false) && site.stale.is_none() {
                missed.push(format!("{bug:?} at {}:{}", site.file.display(), site.line + 1));
            }
        }
    }
    for ((bug, stale), [tried, wrong, caught]) in &tally {
        let stale = stale.map(|stale| format!(", leaving {stale:?}")).unwrap_or_default();
        println!("{bug:?}{stale}: {tried} tried, {wrong} wrong, {caught} caught");
    }
    let [wrong, caught] = [1, 2].map(|column| tally.values().map(|row| row[column]).sum::<usize>());
    println!("caught {caught} of {wrong}: {:.1}%", 100.0 * caught as f64 / wrong as f64);
    assert!(wrong >= MUTANTS / 2, "only {wrong} mutants changed the result");
    assert!(missed.is_empty(), "no fault for {missed:#?}");
}
