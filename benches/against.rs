//! How well `--against` finds a wrong line, and what it costs:
//!
//! ```sh
//! CPU0_LLVM_DIR=… cargo bench --bench against -- [MUTANTS [SEED]]
//! ```
//!
//! A mutant is one of LLVM's assembly files with one line changed. It counts if it misbehaves: a plain
//! run gives other output or another status. Each that is missed is listed on standard error.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde_json::Value;
use wait4::Wait4;

/// More than twice what the longest of the programs takes.
const LIMITS: &str = "-Wsim,--max-instructions=30000000,--max-output=1M";

/// Changes an instruction, given as its name and its operands, if it is of a sort that allows this.
type Mutation = fn(&str, Vec<String>, &mut Rng) -> Option<(String, Vec<String>)>;

const KINDS: [(&str, Mutation); 9] = [
    ("swapped operands", swap_operands),
    ("wrong branch sense", |name, operands, _| {
        Some((
            other_of(name, &["beq bne", "jeq jne", "jlt jge", "jgt jle", "movz movn"])?,
            operands,
        ))
    }),
    ("wrong offset", change_offset),
    ("missing extension", drop_extension),
    ("wrong opcode", |name, operands, _| {
        let pairs =
            ["addu subu", "and or", "xor nor", "andi ori", "shr sra", "shl rol", "shrv srav"];
        let more =
            ["slt sltu", "slti sltiu", "cmp cmpu", "mult multu", "div divu", "mfhi mflo", "sb sh"];
        Some((other_of(name, &[pairs, more].concat())?, operands))
    }),
    ("wrong register", change_register),
    ("wrong immediate", |name, mut operands, rng| {
        let number: i32 = operands.last()?.parse().ok()?;
        *operands.last_mut()? = (number ^ 1 << rng.u32(..4)).to_string();
        Some((name.into(), operands))
    }),
    ("line made a nop", |name, _, _| (name != "nop").then(|| ("nop".into(), Vec::new()))),
    (DROPPED, |name, _, _| (name != "nop").then(Default::default)),
];

/// A line that is gone cannot be named, so here the instruction before or after it counts.
const DROPPED: &str = "dropped line";

fn other_of(name: &str, pairs: &[&str]) -> Option<String> {
    let pairs = pairs.iter().filter_map(|pair| pair.split_once(' '));
    let both_ways = pairs.flat_map(|(first, second)| [(first, second), (second, first)]);
    { both_ways }.find(|pair| pair.0 == name).map(|pair| pair.1.to_owned())
}

fn swap_operands(
    name: &str,
    mut operands: Vec<String>,
    _: &mut Rng,
) -> Option<(String, Vec<String>)> {
    let last = operands.len().checked_sub(1)?;
    let names = ["subu", "slt", "sltu", "cmp", "cmpu", "div", "divu", "shlv", "shrv", "srav"];
    names.contains(&name).then(|| operands.swap(last - 1, last))?;
    Some((name.into(), operands))
}

fn change_offset(
    name: &str,
    mut operands: Vec<String>,
    rng: &mut Rng,
) -> Option<(String, Vec<String>)> {
    let (offset, base) = operands.last()?.split_once('(')?;
    let size = match name {
        "ld" | "st" => 4,
        _ => 1 + i32::from(name.contains('h')),
    };
    operands[1] =
        format!("{}({base}", offset.parse::<i32>().ok()? + size * rng.choice([-1, 1, 2])?);
    Some((name.into(), operands))
}

fn drop_extension(
    name: &str,
    mut operands: Vec<String>,
    _: &mut Rng,
) -> Option<(String, Vec<String>)> {
    match (name, operands.last()?.as_str()) {
        ("andi", "1" | "255" | "65535") => {
            operands[2] = "$zero".into();
            Some(("addu".into(), operands))
        }
        ("sra", "16" | "24" | "31") => Some(("shr".into(), operands)),
        _ => Some((other_of(name, &["lb lbu", "lh lhu"])?, operands)),
    }
}

fn change_register(
    name: &str,
    mut operands: Vec<String>,
    rng: &mut Rng,
) -> Option<(String, Vec<String>)> {
    const REGISTERS: [&str; 11] =
        ["$2", "$3", "$4", "$5", "$t9", "$7", "$8", "$9", "$10", "$gp", "$fp"];
    let registers = operands.iter_mut().filter(|operand| REGISTERS.contains(&operand.as_str()));
    *rng.choice(Vec::from_iter(registers))? = rng.choice(REGISTERS)?.into();
    Some((name.into(), operands))
}

/// One of LLVM's files, and what it was made from.
struct Program {
    assembly: PathBuf,
    source: PathBuf,
    lines: Vec<String>,
    /// The numbers of the lines that hold instructions, from 1.
    instructions: Vec<usize>,
    expected: Vec<u8>,
}

impl Program {
    fn read(llvm: &Path, assembly: PathBuf) -> Program {
        let name = assembly.file_name().unwrap().to_str().unwrap().split('.').next().unwrap();
        let lines =
            Vec::from_iter(fs::read_to_string(&assembly).unwrap().lines().map(String::from));
        let is_instruction = |line: &str| line.starts_with('\t') && !line.starts_with("\t.");
        let instructions =
            (1..=lines.len()).filter(|line| is_instruction(&lines[line - 1])).collect();
        let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/corpus");
        let expected = fs::read(corpus.join(format!("{name}.out"))).unwrap();
        Program {
            source: llvm.join(format!("bench/{name}.ll")),
            assembly,
            lines,
            instructions,
            expected,
        }
    }

    /// A line's number, and what takes its place.
    fn mutate(&self, mutation: Mutation, rng: &mut Rng) -> Option<(usize, String)> {
        let line = *rng.choice(&self.instructions)?;
        let code = self.lines[line - 1].split('#').next()?.trim();
        let (name, operands) = code.split_once('\t').unwrap_or((code, ""));
        let (name, operands) =
            mutation(name, operands.split(", ").map(String::from).collect(), rng)?;
        Some((line, format!("\t{name}\t{}", operands.join(", "))))
    }

    fn function_of(&self, line: usize) -> &str {
        let heading =
            self.lines[..line].iter().rev().find_map(|line| line.strip_prefix("\t.ent\t"));
        heading.and_then(|rest| rest.split_whitespace().next()).unwrap_or_default()
    }
}

struct Ended {
    status: Option<i32>,
    output: Vec<u8>,
    seconds: f64,
    mebibytes: f64,
}

fn cpu0cc(input: &Path, options: &[&str]) -> Ended {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cpu0cc"));
    command.arg(input).args(options).stdin(Stdio::null()).stderr(Stdio::null());
    let (mut child, mut output) = (command.stdout(Stdio::piped()).spawn().unwrap(), Vec::new());
    child.stdout.take().unwrap().read_to_end(&mut output).unwrap();
    let end = child.wait4().unwrap();
    let seconds = (end.rusage.utime + end.rusage.stime).as_secs_f64();
    Ended {
        status: end.status.code(),
        output,
        seconds,
        mebibytes: end.rusage.maxrss as f64 / 1_048_576.0,
    }
}

/// What comparing costs, against interpreting the source alone.
#[derive(Default)]
struct Costs {
    ratios: Vec<f64>,
    mebibytes: f64,
}

struct Bench {
    folder: tempfile::TempDir,
    /// The processor time of `--interpret`, by source.
    baselines: BTreeMap<PathBuf, f64>,
}

impl Bench {
    /// Gives the JSON.
    fn compare(&mut self, input: &Path, source: &Path, costs: &mut Costs) -> Value {
        let json = self.folder.path().join("result.json");
        let options =
            [format!("--against={}", source.display()), format!("-Wsim,--json={}", json.display())];
        let ended = cpu0cc(input, &[&options[0], &options[1], "--run"]);
        let interpret = || cpu0cc(source, &["--interpret"]).seconds;
        let baseline =
            self.baselines.entry(source.into()).or_insert_with(|| interpret().min(interpret()));
        costs.ratios.push(ended.seconds / *baseline);
        costs.mebibytes = costs.mebibytes.max(ended.mebibytes);
        serde_json::from_slice(&fs::read(json).unwrap()).unwrap()
    }

    /// Whether the function, any suspect and the first suspect are right, if the mutant misbehaves.
    fn judge(
        &mut self,
        program: &Program,
        kind: &str,
        (line, text): (usize, String),
        costs: &mut Costs,
    ) -> Option<[bool; 3]> {
        let (mut lines, mutant) = (program.lines.clone(), self.folder.path().join("mutant.s"));
        lines[line - 1].clone_from(&text);
        fs::write(&mutant, lines.join("\n")).unwrap();
        let plain = cpu0cc(&mutant, &["--run", LIMITS]);
        let is_refused = plain.status == Some(1) && plain.output.is_empty();
        if is_refused || plain.status == Some(0) && plain.output == program.expected {
            return None;
        }
        let json = self.compare(&mutant, &program.source, costs);
        let findings = json["findings"].as_array().unwrap();
        let fault = findings.iter().find(|it| it["severity"] == "fault").unwrap_or(&Value::Null);
        let suspects =
            fault["suspects"].as_array().map_or(std::slice::from_ref(fault), Vec::as_slice);
        let index = program.instructions.binary_search(&line).unwrap();
        let reach = usize::from(kind == DROPPED);
        let right = &program.instructions[index.saturating_sub(reach)..][..=2 * reach];
        let rank = suspects.iter().position(|it| right.iter().any(|&line| it["line"] == line));
        let hits = [fault["symbol"] == program.function_of(line), rank.is_some(), rank == Some(0)];
        if !hits[0] || !hits[1] {
            eprintln!(
                "{kind}: {}:{line}: {text}: {hits:?} {}",
                program.assembly.display(),
                fault["message"]
            );
        }
        Some(hits)
    }
}

impl Costs {
    fn print(&mut self, what: &str) {
        self.ratios.sort_by(f64::total_cmp);
        let (median, most) =
            (self.ratios[self.ratios.len() / 2], self.ratios[self.ratios.len() - 1]);
        println!(
            "{what}: {median:.1} times --interpret (median), {most:.1} at most; {:.0} MiB at most",
            self.mebibytes
        );
    }
}

fn files_in(folder: &Path, suffixes: &[&str]) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(
        files.filter(|it| suffixes.iter().any(|end| it.to_str().unwrap().ends_with(end))),
    );
    files.sort();
    files
}

fn main() {
    let mut numbers = std::env::args().filter_map(|word| word.parse::<u64>().ok());
    let (count, mut rng) =
        (numbers.next().unwrap_or(900), Rng::with_seed(numbers.next().unwrap_or(1)));
    let llvm =
        PathBuf::from(std::env::var_os("CPU0_LLVM_DIR").expect("CPU0_LLVM_DIR names LLVM's files"));
    let files = ["bench", "pic"].into_iter().flat_map(|name| files_in(&llvm.join(name), &[".s"]));
    let programs = Vec::from_iter(files.map(|file| Program::read(&llvm, file)));
    let mut bench = Bench { folder: tempfile::tempdir().unwrap(), baselines: BTreeMap::new() };

    let mut costs = Costs::default();
    let verdicts = programs.iter().map(|it| bench.compare(&it.assembly, &it.source, &mut costs));
    let faults = verdicts.filter(|json| json["comparison"]["verdict"] != "agrees").count();
    println!("unchanged files that are not found to agree: {faults} of {}", programs.len());
    costs.print("unchanged");

    println!(
        "{:<20}{:>8}{:>10}{:>10}{:>10}",
        "mutation", "mutants", "function", "suspects", "first"
    );
    let row = |name: &str, hits: &[[bool; 3]]| {
        let share = |column: usize| {
            100.0 * hits.iter().filter(|it| it[column]).count() as f64 / hits.len() as f64
        };
        println!(
            "{name:<20}{:>8}{:>9.1}%{:>9.1}%{:>9.1}%",
            hits.len(),
            share(0),
            share(1),
            share(2)
        );
    };
    let (mut all, mut costs) = (Vec::new(), Costs::default());
    for (kind, mutation) in KINDS {
        let attempts = std::iter::repeat_with(|| {
            let program = rng.choice(&programs)?;
            bench.judge(program, kind, program.mutate(mutation, &mut rng)?, &mut costs)
        });
        let hits = Vec::from_iter(attempts.flatten().take((count as usize).div_ceil(KINDS.len())));
        row(kind, &hits);
        all.extend(hits);
    }
    row("all", &all);
    costs.print("mutants");
    assert_eq!(faults, 0, "a false alarm");
}
