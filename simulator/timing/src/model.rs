//! The description of a machine. Its defaults are the classic five-stage pipeline.

use cpu0_isa::Costs;
use serde::Deserialize;
use smart_default::SmartDefault;

/// A machine's timing. One built in code must respect the limits that [`Model::parse`] checks.
#[derive(Clone, Debug, PartialEq, Eq, SmartDefault)]
pub struct Model {
    #[default("pipeline")]
    pub name: String,
    pub organisation: Organisation,
    pub pipeline: PipelineModel,
    /// Without one, the fetch runs straight on until a jump turns it.
    pub predictor: Option<PredictorModel>,
    pub instruction_cache: Option<CacheModel>,
    pub data_cache: Option<CacheModel>,
    pub second_level_cache: Option<CacheModel>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Organisation {
    #[default]
    Pipeline,
    /// The Verilog core: five clocks an instruction, with no overlap.
    Multicycle,
    /// One long clock an instruction, whatever it does.
    SingleCycle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SmartDefault)]
pub struct PipelineModel {
    #[default(true)]
    pub forwarding: bool,
    /// Without them only the multiplier holds anything up, and a reader that comes too soon after
    /// any other write gets the old value.
    #[default(true)]
    pub interlocks: bool,
    pub costs: Costs,
    pub branch_stage: BranchStage,
}

/// Where the direction of a branch, or the target of a jump through a register, becomes known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BranchStage {
    /// At the end of ID, so the operands are needed a cycle sooner than usual.
    Decode,
    /// So early in EX that the fetch of the same cycle follows it.
    #[default]
    EarlyExecute,
    /// At the end of EX.
    Execute,
    /// At the end of MEM.
    Memory,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PredictorModel {
    pub kind: PredictorKind,
    /// Counters of a dynamic predictor: a power of two.
    pub entries: u32,
    /// How many outcomes `gshare` remembers.
    pub history_bits: u32,
    /// Entries of the direct-mapped target buffer: a power of two, or 0 for none.
    pub target_buffer: u32,
    /// Depth of the return stack, or 0 for none.
    pub return_stack: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PredictorKind {
    #[default]
    NotTaken,
    Taken,
    BackwardTaken,
    #[serde(alias = "1-bit")]
    OneBit,
    #[serde(alias = "2-bit")]
    TwoBit,
    Gshare,
}

/// `size / (line * ways)` is the number of sets. That and `line` are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheModel {
    pub size: u32,
    pub line: u32,
    pub ways: u32,
    pub replacement: Replacement,
    pub write_policy: WritePolicy,
    /// Whether a store that misses brings the line in.
    pub write_allocate: bool,
    /// Cycles to bring a line from the next level, if that has it.
    pub miss_penalty: u32,
    /// Cycles to hand a store or a dirty line to the next level. 0 is an ideal write buffer.
    pub write_penalty: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Replacement {
    #[default]
    #[serde(alias = "LRU")]
    Lru,
    #[serde(alias = "FIFO")]
    Fifo,
    /// Pseudo-random from a fixed seed, so runs repeat.
    Random,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WritePolicy {
    #[default]
    WriteBack,
    WriteThrough,
}

impl Model {
    /// The built-in machines, each with its machine file.
    pub const PRESETS: [(&str, &str); 8] = [
        ("pipeline", "version = 1"),
        ("multicycle", "version = 1\nmodel = 'multicycle'"),
        ("single-cycle", "version = 1\nmodel = 'single-cycle'"),
        ("forwarding-off", include_str!("../presets/forwarding-off.toml")),
        ("no-forwarding", include_str!("../presets/no-forwarding.toml")),
        ("no-interlocks", include_str!("../presets/no-interlocks.toml")),
        ("embedded", include_str!("../presets/embedded.toml")),
        ("cached", include_str!("../presets/cached.toml")),
    ];

    pub fn multicycle() -> Model {
        let organisation = Organisation::Multicycle;
        Model { name: "multicycle".into(), organisation, ..Model::default() }
    }

    /// The machine file of a built-in machine.
    pub fn preset_text(name: &str) -> Option<&'static str> {
        Model::PRESETS.iter().find(|preset| preset.0 == name).map(|preset| preset.1)
    }

    /// A built-in machine.
    pub fn preset(name: &str) -> Option<Model> {
        Some(Model::parse(name, Model::preset_text(name)?).expect("the presets are valid"))
    }

    /// Whether the cost of a path depends only on the hazards at its start, and not on tables
    /// that the run fills, and what it computes not on its timing. Only then can both be worked out
    /// ahead of time.
    pub fn is_static(&self) -> bool {
        let learns = |predictor: PredictorModel| {
            predictor.kind.is_dynamic() || predictor.target_buffer + predictor.return_stack > 0
        };
        self.pipeline.interlocks
            && self.instruction_cache.is_none()
            && self.data_cache.is_none()
            && !self.predictor.is_some_and(learns)
    }

    /// No instruction adds more cycles than this to a run.
    pub fn slowest_instruction(&self) -> u64 {
        const FILL_AND_JUMP: u64 = 12;
        // One fetch, and a misaligned access to two lines.
        const ACCESSES: u32 = 3;
        let Costs { load, multiply, divide } = self.pipeline.costs;
        let caches = [self.instruction_cache, self.data_cache, self.second_level_cache];
        let misses = caches.iter().flatten().map(|cache| cache.miss_penalty + cache.write_penalty);
        FILL_AND_JUMP + u64::from(load.max(multiply).max(divide) + ACCESSES * misses.sum::<u32>())
    }
}

impl PredictorKind {
    pub(crate) fn is_dynamic(self) -> bool {
        matches!(self, PredictorKind::OneBit | PredictorKind::TwoBit | PredictorKind::Gshare)
    }
}
