//! A run's present moment, as the page's panels draw it. Each list has a limit, so that an answer is
//! small whatever the program and the machine.

use cpu0_debugger::{Prompt, ShownVariable};
use cpu0_sim::{Diagram, Image, Level, Line, Machine, Outlook, Run};
use cpu0_views::Frame;
use serde::Deserialize;
use serde_json::{Value, json};
#[cfg(target_family = "wasm")]
use wasm_bindgen::prelude::wasm_bindgen;

use crate::listing::Row;
use crate::settings::Gait;
use crate::{Result, Session, from_json};

const MOST_FINDINGS: usize = 100;
const MOST_FRAMES: usize = 64;
const MOST_VARIABLES: usize = 200;
/// Of a cache's lines, and of a predictor's counters and targets.
const MOST_ENTRIES: usize = 1024;
const MEMORY_WORDS: u32 = 32;
const CODE_BEFORE: u32 = 3;
const CODE_ROWS: usize = 9;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Panel {
    None,
    /// With the expression at whose address memory is shown, and those that are to be printed.
    Debug {
        memory: String,
        expressions: Vec<String>,
    },
    Pipeline,
    Caches,
}

#[cfg_attr(target_family = "wasm", wasm_bindgen)]
impl Session {
    /// What is always shown, and one panel.
    pub fn look(&mut self, panel: &str) -> Result<String> {
        let panel = match from_json(panel)? {
            Panel::None => json!({}),
            Panel::Debug { memory, expressions } => {
                json!({ "debug": self.debug(&memory, &expressions) })
            }
            Panel::Pipeline => json!({ "pipeline": self.pipeline() }),
            Panel::Caches => {
                json!({ "caches": caches(&self.run), "predictor": predictor(&self.run) })
            }
        };
        let (run, mut summary) = (&self.run, self.run.summary());
        let hidden_findings = summary.findings.len().saturating_sub(MOST_FINDINGS);
        summary.findings.drain(..hidden_findings);
        self.check.iter().for_each(|check| check.add_to(&mut summary));
        let finding_count = hidden_findings + summary.findings.len();
        let (console, hidden_bytes) = self.console.tail(self.output_length());
        let frames = (self.notebook.selected..).map_while(|number| run.now().frame(number));
        let mut places = frames.take(MOST_FRAMES).map(|it| Frame::at(it.pc, run.machine().image()));
        let view = json!({
            "summary": summary,
            "findingCount": finding_count,
            "hasEnded": run.ended().is_some(),
            "isFollowed": self.gait == Gait::Followed,
            "hasDevices": !run.machine().config().bare,
            "furthest": run.furthest(),
            "ticks": self.ticks,
            "remark": self.remark,
            "here": Frame::at(run.machine().pc(), run.machine().image()),
            "source": places.find(|place| place.line.is_some()),
            "console": console,
            "hiddenBytes": hidden_bytes,
            "panel": panel,
        });
        Ok(view.to_string())
    }

    /// The display, in red, green, blue and alpha.
    pub fn pixels(&self) -> Vec<u8> {
        self.run.devices().pixels().flat_map(|[red, green, blue]| [red, green, blue, 255]).collect()
    }

    /// One of `report`, `json`, `display` and `output`, as `cpu0sim` would write it.
    pub fn product(&self, kind: &str) -> Result<Vec<u8>> {
        Ok(match kind {
            "report" => self
                .run
                .report()
                .ok_or("This run has no profile yet. Open the Profile tab first.")?
                .page
                .into(),
            "json" => serde_json::to_vec_pretty(&self.run.summary()).map_err(crate::sentence)?,
            "display" => self.run.display_png(),
            "output" => self.console.written[..self.output_length()].into(),
            _ => return Err(format!("there is no product `{kind}`")),
        })
    }
}

impl Session {
    fn output_length(&self) -> usize {
        match self.gait {
            Gait::Fast => self.console.written.len(),
            Gait::Followed => self.run.bytes_written(),
        }
    }

    fn debug(&mut self, memory: &str, expressions: &[String]) -> Value {
        let (mut panel, start) = self.notebook.open(&mut self.run, |prompt| {
            (source_level(prompt, expressions), prompt.address_of(memory))
        });
        let (machine, pc) = (self.run.machine(), self.run.machine().pc());
        let code = (pc.saturating_sub(4 * CODE_BEFORE)..=u32::MAX).step_by(4).take(CODE_ROWS);
        let points = self.notebook.described_points().filter(|it| !self.marks.contains(&it.0));
        panel["code"] = json!(Vec::from_iter(code.filter_map(|at| Row::at(at, machine))));
        panel["points"] = json!(Vec::from_iter(points));
        panel["selected"] = json!(self.notebook.selected);
        panel["depth"] = json!(self.run.now().calls.len() + 1);
        panel["epc"] = json!(machine.registers.epc);
        panel["memory"] = json!(start.and_then(|start| words(machine, start)));
        panel
    }

    fn pipeline(&self) -> Value {
        let outlook = self.run.outlook();
        let clock = write_backs(&self.run, &outlook).0 + self.ticks;
        let has_forwarding = self.run.machine().config().model.pipeline.forwarding;
        let diagram = outlook.diagram.map(|diagram| respelt(&diagram, self.run.machine().image()));
        json!({ "clock": clock, "diagram": diagram, "hasForwarding": has_forwarding })
    }
}

/// A row names its registers as its instruction does: `$t0` in assembly, and `$7` in compiled code.
fn respelt(diagram: &Diagram, image: &Image) -> Value {
    let mut spelt = json!(diagram);
    for (number, row) in diagram.rows.iter().enumerate() {
        let name = |register: &&str| image.respell(register, row.pc);
        let own = &mut spelt["rows"][number];
        own["awaited"] = row.awaited.iter().map(name).collect();
        own["stale"] = row.stale.iter().map(name).collect();
        own["forwards"] = row.forwards.iter().map(|it| json!([name(&it.0), it.1])).collect();
        own["notes"] = name(&row.notes.as_str()).into();
    }
    spelt
}

/// The clocks in which the latest instruction was done, and in which the next will be.
pub fn write_backs(run: &Run, outlook: &Outlook) -> (u64, u64) {
    let Some(diagram) = &outlook.diagram else {
        return (run.machine().cycles(), outlook.next_cycles);
    };
    let rows = diagram.rows.iter().filter(|row| !row.is_flushed);
    let clocks = Vec::from_iter(rows.filter_map(|row| row.entered.last().copied()));
    let (done, coming) = clocks.split_at(clocks.len() - outlook.instructions_ahead);
    let latest = done.last().copied().unwrap_or(0);
    (latest, coming.first().copied().unwrap_or(latest))
}

fn source_level(prompt: &mut Prompt, expressions: &[String]) -> Value {
    let shown = |ShownVariable { name, type_name, contents }| json!({ "name": name, "type": type_name, "contents": contents });
    let printed = expressions.iter().map(|text| {
        let line = prompt.obey(&format!("print {text}"))?;
        Ok(line.split_once(" = ").map_or("", |(_, value)| value.trim_end()).to_owned())
    });
    let printed: Vec<Result<String>> = printed.collect();
    json!({
        "frames": Vec::from_iter(prompt.frames().take(MOST_FRAMES).map(|frame| frame.1)),
        "locals": Vec::from_iter(prompt.local_variables().take(MOST_VARIABLES).map(shown)),
        "globals": Vec::from_iter(prompt.global_variables().take(MOST_VARIABLES).map(shown)),
        "expressions": printed,
    })
}

/// The address, the value and the bytes of each word from the row that holds `start`.
fn words(machine: &Machine, start: u32) -> Result<Vec<(u32, u32, Vec<u8>)>> {
    let word = |address| {
        Some((address, machine.memory().word(address)?, machine.memory().read(address, 4)?))
    };
    let addresses = (start & !15..=u32::MAX).step_by(4).take(MEMORY_WORDS as usize);
    let words = Vec::from_iter(addresses.map_while(word));
    if words.is_empty() { Err(format!("there is no memory at {start:#010x}")) } else { Ok(words) }
}

fn caches(run: &Run) -> Vec<Value> {
    let (model, symbols) = (&run.machine().config().model, &run.machine().image().symbols);
    let models = [model.instruction_cache, model.data_cache, model.second_level_cache];
    let line = |line: Line| {
        let symbol = symbols.locate(line.address).map(|place| place.to_string());
        json!({ "tag": line.tag, "address": line.address, "isDirty": line.is_dirty, "symbol": symbol })
    };
    let cache = |(level, model): (Level, Option<cpu0_timing::CacheModel>)| {
        let (model, sets) = (model?, run.cache_sets(level)?);
        let (set_count, used) = (sets.len(), sets.enumerate().filter(|set| !set.1.is_empty()));
        let used = Vec::from_iter(used);
        let used_count = used.len();
        let shown = used.into_iter().take(MOST_ENTRIES / model.ways as usize);
        let shown = shown.map(|(set, lines)| (set, Vec::from_iter(lines.into_iter().map(line))));
        Some(json!({
            "name": level.cause().name(),
            "line": model.line,
            "ways": model.ways,
            "setCount": set_count,
            "usedCount": used_count,
            "sets": Vec::from_iter(shown),
        }))
    };
    Level::ALL.into_iter().zip(models).filter_map(cache).collect()
}

fn predictor(run: &Run) -> Option<Value> {
    let (model, state) = (run.machine().config().model.predictor?, run.predictor());
    let name = |address| run.machine().image().symbols.name_of(address);
    let targets = state.targets.iter().flatten().map(|&(from, to)| (name(from), name(to)));
    let is_one_bit = model.kind == cpu0_timing::PredictorKind::OneBit;
    Some(json!({
        "counters": state.counters[..state.counters.len().min(MOST_ENTRIES)],
        "counterCount": state.counters.len(),
        "counterBits": if is_one_bit { 1 } else { 2 },
        "history": state.history,
        "historyBits": if model.kind == cpu0_timing::PredictorKind::Gshare { model.history_bits } else { 0 },
        "targets": Vec::from_iter(targets.take(MOST_ENTRIES)),
        "returns": Vec::from_iter(state.returns.iter().rev().map(|&address| name(address))),
    }))
}
