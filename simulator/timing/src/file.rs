//! Machine files: TOML in, a checked [`Model`] out, and every complaint with its place.

use std::ops::{Range, RangeInclusive};

use cpu0_isa::Costs;
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use crate::model::*;

const VERSION: i64 = 1;
const LATENCIES: RangeInclusive<i64> = 1..=200;
const PENALTIES: RangeInclusive<i64> = 0..=10_000;
const LARGEST_CACHE: i64 = 64 << 20;
const MOST_ENTRIES: i64 = 1 << 20;

/// What is wrong with a machine file. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
#[display("{line}:{column}: {message}")]
pub struct ModelError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl Model {
    /// Reads the decoded text of a machine file. The model is called `name` unless the file names it.
    pub fn parse(name: &str, text: &str) -> Result<Model, ModelError> {
        DeTable::parse(text).map_err(complain).and_then(|table| read(name, table)).map_err(
            |(span, message)| {
                let before = &text[..text.floor_char_boundary(span.start)];
                let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
                let column = before[line_start..].chars().count() + 1;
                ModelError { line: before.matches('\n').count() + 1, column, message }
            },
        )
    }
}

/// Reads a number of bytes such as `4096`, `0x1000`, `64K`, `16 MiB` or `1g`. Units are binary.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let lower = text.trim().to_ascii_lowercase();
    let size = match lower.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => {
            let digits = lower.trim_end_matches(|c: char| !c.is_ascii_digit());
            let unit = match lower[digits.len()..].trim_start() {
                "" | "b" => Some(1),
                "k" | "kb" | "kib" => Some(1 << 10),
                "m" | "mb" | "mib" => Some(1 << 20),
                "g" | "gb" | "gib" => Some(1 << 30),
                _ => None,
            };
            unit.and_then(|unit| digits.parse::<u64>().ok()?.checked_mul(unit))
        }
    };
    size.ok_or_else(|| format!("`{text}` is not a size such as 4096, 64K or 16MiB"))
}

/// The error is a complaint, with its place in the file.
type Checked<T> = Result<T, (Range<usize>, String)>;
type Number = Spanned<i64>;

/// Read first and alone, so that a later format is refused for its version and not for its keys.
#[derive(Deserialize)]
struct Header {
    version: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: i64,
    name: Option<String>,
    #[serde(default)]
    model: Organisation,
    pipeline: Option<Spanned<PipelineTable>>,
    predictor: Option<Spanned<PredictorTable>>,
    instruction_cache: Option<Spanned<CacheTable>>,
    data_cache: Option<Spanned<CacheTable>>,
    second_level_cache: Option<Spanned<CacheTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct PipelineTable {
    forwarding: Option<bool>,
    interlocks: Option<bool>,
    load_latency: Option<Number>,
    multiply_latency: Option<Number>,
    divide_latency: Option<Number>,
    #[serde(default)]
    branch_stage: BranchStage,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct PredictorTable {
    kind: PredictorKind,
    entries: Option<Number>,
    history_bits: Option<Number>,
    target_buffer: Option<Number>,
    return_stack: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct CacheTable {
    size: Spanned<Size>,
    line: Number,
    ways: Option<Number>,
    #[serde(default)]
    replacement: Replacement,
    #[serde(default)]
    write_policy: WritePolicy,
    write_allocate: Option<bool>,
    miss_penalty: Number,
    write_penalty: Option<Number>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a size such as 4096 or \"4KiB\"")]
enum Size {
    Bytes(u64),
    WithUnit(String),
}

fn complain(error: toml::de::Error) -> (Range<usize>, String) {
    let message = error.message().replace(" field `", " key `");
    (error.span().unwrap_or(0..0), message.replace("expected i64", "expected a whole number"))
}

pub(crate) fn read(name: &str, table: Spanned<DeTable>) -> Checked<Model> {
    let version = Header::deserialize(Deserializer::from(table.clone())).map_err(complain)?.version;
    let version =
        version.ok_or((0..0, format!("a machine file starts with `version = {VERSION}`")))?;
    if *version.get_ref() != VERSION {
        return Err((version.span(), format!("only format version {VERSION} is known")));
    }
    let file = File::deserialize(Deserializer::from(table)).map_err(complain)?;
    let overlap = file.pipeline.as_ref().map(Spanned::span);
    let overlap = overlap.or(file.predictor.as_ref().map(Spanned::span));
    if let Some(span) = overlap.filter(|_| file.model != Organisation::Pipeline) {
        return Err((span, format!("the {} model has no pipeline and no predictor", file.model)));
    }
    let read_cache = |table: &Option<Spanned<CacheTable>>| {
        table.as_ref().map(|table| cache(table.get_ref())).transpose()
    };
    let model = Model {
        name: file.name.unwrap_or_else(|| name.into()),
        organisation: file.model,
        pipeline: file.pipeline.map(|t| pipeline(t.get_ref())).transpose()?.unwrap_or_default(),
        predictor: file.predictor.map(|table| predictor(table.get_ref())).transpose()?,
        instruction_cache: read_cache(&file.instruction_cache)?,
        data_cache: read_cache(&file.data_cache)?,
        second_level_cache: read_cache(&file.second_level_cache)?,
    };
    if let Some(table) = &file.second_level_cache {
        check_second_level(&model, table)?;
    }
    Ok(model)
}

fn check_second_level(model: &Model, table: &Spanned<CacheTable>) -> Checked<()> {
    let first_level = [model.instruction_cache, model.data_cache];
    let Some(longest) = first_level.iter().flatten().map(|cache| cache.line).max() else {
        let message = "a second-level cache needs an instruction or a data cache above it";
        return Err((table.span(), message.into()));
    };
    let line = &table.get_ref().line;
    if *line.get_ref() < i64::from(longest) {
        return Err((line.span(), format!("`line` is shorter than the first level's {longest}")));
    }
    Ok(())
}

fn pipeline(table: &PipelineTable) -> Checked<PipelineModel> {
    let PipelineModel { forwarding, interlocks, costs, .. } = PipelineModel::default();
    let latency = |key, value: &Option<Number>| optional(key, value, LATENCIES);
    let load = latency("load_latency", &table.load_latency)?.unwrap_or(costs.load);
    let multiply = latency("multiply_latency", &table.multiply_latency)?.unwrap_or(costs.multiply);
    let divide = latency("divide_latency", &table.divide_latency)?.unwrap_or(costs.divide);
    let (forwarding, branch_stage) = (table.forwarding.unwrap_or(forwarding), table.branch_stage);
    let interlocks = table.interlocks.unwrap_or(interlocks);
    Ok(PipelineModel {
        forwarding,
        interlocks,
        costs: Costs { load, multiply, divide },
        branch_stage,
    })
}

fn predictor(table: &PredictorTable) -> Checked<PredictorModel> {
    if let Some(entries) = table.entries.as_ref().filter(|_| !table.kind.is_dynamic()) {
        return Err((entries.span(), "a static predictor has no `entries`".into()));
    }
    if let Some(bits) = table.history_bits.as_ref().filter(|_| table.kind != PredictorKind::Gshare)
    {
        return Err((bits.span(), "only `gshare` has `history_bits`".into()));
    }
    let size = |key, value: Option<&Number>, default| {
        value.map_or(Ok(default), |value| power_of_two(key, value, 1..=MOST_ENTRIES))
    };
    let entries = size("entries", table.entries.as_ref(), 1024)?;
    let target_buffer = table.target_buffer.as_ref().filter(|size| *size.get_ref() != 0);
    let target_buffer = size("target_buffer", target_buffer, 0)?;
    let history_bits = optional("history_bits", &table.history_bits, 0..=entries.ilog2().into())?;
    let history_bits = history_bits.unwrap_or(entries.ilog2());
    let return_stack = optional("return_stack", &table.return_stack, 0..=1024)?.unwrap_or(0);
    Ok(PredictorModel { kind: table.kind, entries, history_bits, target_buffer, return_stack })
}

fn cache(table: &CacheTable) -> Checked<CacheModel> {
    let size_span = table.size.span();
    let size = match table.size.get_ref() {
        Size::Bytes(bytes) => *bytes,
        Size::WithUnit(text) => parse_size(text).map_err(|message| (size_span.clone(), message))?,
    };
    let size = Spanned::new(size_span.clone(), i64::try_from(size).unwrap_or(i64::MAX));
    let size = bounded("size", &size, 4..=LARGEST_CACHE)?;
    let line = power_of_two("line", &table.line, 4..=4096)?;
    let ways = optional("ways", &table.ways, 1..=1024)?.unwrap_or(1);
    let set = line * ways;
    if size % set != 0 || !(size / set).is_power_of_two() {
        let message = format!(
            "no cache of {size} bytes has {ways} way(s) of {line}-byte lines: \
             the size must be {set} times a power of two"
        );
        return Err((size_span, message));
    }
    let CacheTable { replacement, write_policy, write_allocate, .. } = *table;
    Ok(CacheModel {
        size,
        line,
        ways,
        replacement,
        write_policy,
        write_allocate: write_allocate.unwrap_or(write_policy == WritePolicy::WriteBack),
        miss_penalty: bounded("miss_penalty", &table.miss_penalty, PENALTIES)?,
        write_penalty: optional("write_penalty", &table.write_penalty, PENALTIES)?.unwrap_or(0),
    })
}

fn bounded(key: &str, value: &Number, range: RangeInclusive<i64>) -> Checked<u32> {
    if range.contains(value.get_ref()) {
        return Ok(*value.get_ref() as u32);
    }
    Err((value.span(), format!("`{key}` must be from {} to {}", range.start(), range.end())))
}

fn optional(key: &str, value: &Option<Number>, range: RangeInclusive<i64>) -> Checked<Option<u32>> {
    value.as_ref().map(|value| bounded(key, value, range)).transpose()
}

fn power_of_two(key: &str, value: &Number, range: RangeInclusive<i64>) -> Checked<u32> {
    let number = Some(bounded(key, value, range)?).filter(|number| number.is_power_of_two());
    number.ok_or_else(|| (value.span(), format!("`{key}` must be a power of two")))
}
