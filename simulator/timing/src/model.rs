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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Organisation {
    #[default]
    Pipeline,
    /// The Verilog core: five clocks an instruction, with no overlap.
    Multicycle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SmartDefault)]
pub struct PipelineModel {
    #[default(true)]
    pub forwarding: bool,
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
    /// The names that [`Model::preset`] knows.
    pub const PRESETS: [&str; 5] =
        ["pipeline", "multicycle", "no-forwarding", "embedded", "cached"];

    pub fn multicycle() -> Model {
        let organisation = Organisation::Multicycle;
        Model { name: "multicycle".into(), organisation, ..Model::default() }
    }

    /// A built-in machine.
    pub fn preset(name: &str) -> Option<Model> {
        let text = match name {
            "pipeline" => return Some(Model::default()),
            "multicycle" => return Some(Model::multicycle()),
            "no-forwarding" => include_str!("../presets/no-forwarding.toml"),
            "embedded" => include_str!("../presets/embedded.toml"),
            "cached" => include_str!("../presets/cached.toml"),
            _ => return None,
        };
        Some(Model::parse(name, text).expect("the presets are valid"))
    }

    /// Whether the cost of a path depends only on the hazards at its start, and not on tables
    /// that the run fills. Only then can it be worked out ahead of time.
    pub fn is_static(&self) -> bool {
        let learns = |predictor: PredictorModel| {
            predictor.kind.is_dynamic() || predictor.target_buffer + predictor.return_stack > 0
        };
        self.instruction_cache.is_none()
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
