//! Machine files: TOML in, a checked [`Model`] out, and every complaint with its place.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use cpu0_isa::Costs;
use serde::Deserialize;
use toml::Spanned;

use crate::model::*;

const VERSION: i64 = 1;
const LATENCIES: RangeInclusive<i64> = 1..=200;
const PENALTIES: RangeInclusive<i64> = 0..=10_000;
const LARGEST_CACHE: i64 = 64 << 20;
const MOST_ENTRIES: i64 = 1 << 20;

/// What is wrong with a machine file. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for ModelError {}

impl Model {
    /// Reads the decoded text of a machine file. The model is called `name` unless the file names it.
    pub fn parse(name: &str, text: &str) -> Result<Model, ModelError> {
        read(name, text).map_err(|(span, message)| {
            let before = &text[..text.floor_char_boundary(span.start)];
            let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
            let column = before[line_start..].chars().count() + 1;
            ModelError { line: before.matches('\n').count() + 1, column, message }
        })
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

type Complaint = (Range<usize>, String);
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

fn read(name: &str, text: &str) -> Result<Model, Complaint> {
    let complain = |error: toml::de::Error| {
        (error.span().unwrap_or(0..0), error.message().replace(" field `", " key `"))
    };
    match toml::from_str::<Header>(text).map_err(complain)?.version {
        Some(version) if *version.get_ref() == VERSION => {}
        Some(version) => {
            return Err((version.span(), format!("only format version {VERSION} is known")));
        }
        None => return Err((0..0, format!("a machine file starts with `version = {VERSION}`"))),
    }
    let file: File = toml::from_str(text).map_err(complain)?;
    let overlap = file.pipeline.as_ref().map(Spanned::span);
    let overlap = overlap.or(file.predictor.as_ref().map(Spanned::span));
    if let (Organisation::Multicycle, Some(span)) = (file.model, overlap) {
        return Err((span, "the multicycle model has no pipeline and no predictor".into()));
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

fn check_second_level(model: &Model, table: &Spanned<CacheTable>) -> Result<(), Complaint> {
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

fn pipeline(table: &PipelineTable) -> Result<PipelineModel, Complaint> {
    let classic = PipelineModel::default();
    let latency = |key, value: &Option<Number>, default| optional(key, value, LATENCIES, default);
    Ok(PipelineModel {
        forwarding: table.forwarding.unwrap_or(classic.forwarding),
        costs: Costs {
            load: latency("load_latency", &table.load_latency, classic.costs.load)?,
            multiply: latency("multiply_latency", &table.multiply_latency, classic.costs.multiply)?,
            divide: latency("divide_latency", &table.divide_latency, classic.costs.divide)?,
        },
        branch_stage: table.branch_stage,
    })
}

fn predictor(table: &PredictorTable) -> Result<PredictorModel, Complaint> {
    if let Some(entries) = table.entries.as_ref().filter(|_| !table.kind.is_dynamic()) {
        return Err((entries.span(), "a static predictor has no `entries`".into()));
    }
    if let Some(bits) = table.history_bits.as_ref().filter(|_| table.kind != PredictorKind::Gshare)
    {
        return Err((bits.span(), "only `gshare` has `history_bits`".into()));
    }
    let entries = match &table.entries {
        Some(entries) => power_of_two("entries", entries, 1..=MOST_ENTRIES)?,
        None => 1024,
    };
    let target_buffer = match &table.target_buffer {
        Some(size) if *size.get_ref() != 0 => {
            power_of_two("target_buffer", size, 1..=MOST_ENTRIES)?
        }
        _ => 0,
    };
    let index_bits = entries.ilog2();
    let history_range = 0..=i64::from(index_bits);
    Ok(PredictorModel {
        kind: table.kind,
        entries,
        history_bits: optional("history_bits", &table.history_bits, history_range, index_bits)?,
        target_buffer,
        return_stack: optional("return_stack", &table.return_stack, 0..=1024, 0)?,
    })
}

fn cache(table: &CacheTable) -> Result<CacheModel, Complaint> {
    let size_span = table.size.span();
    let size = match table.size.get_ref() {
        Size::Bytes(bytes) => *bytes,
        Size::WithUnit(text) => parse_size(text).map_err(|message| (size_span.clone(), message))?,
    };
    let size = Spanned::new(size_span.clone(), i64::try_from(size).unwrap_or(i64::MAX));
    let size = bounded("size", &size, 4..=LARGEST_CACHE)?;
    let line = power_of_two("line", &table.line, 4..=4096)?;
    let ways = optional("ways", &table.ways, 1..=1024, 1)?;
    let set = line * ways;
    if size % set != 0 || !(size / set).is_power_of_two() {
        let message = format!(
            "no cache of {size} bytes has {ways} way(s) of {line}-byte lines: \
             the size must be {set} times a power of two"
        );
        return Err((size_span, message));
    }
    Ok(CacheModel {
        size,
        line,
        ways,
        replacement: table.replacement,
        write_policy: table.write_policy,
        write_allocate: table
            .write_allocate
            .unwrap_or(table.write_policy == WritePolicy::WriteBack),
        miss_penalty: bounded("miss_penalty", &table.miss_penalty, PENALTIES)?,
        write_penalty: optional("write_penalty", &table.write_penalty, PENALTIES, 0)?,
    })
}

fn bounded(key: &str, value: &Number, range: RangeInclusive<i64>) -> Result<u32, Complaint> {
    if range.contains(value.get_ref()) {
        return Ok(*value.get_ref() as u32);
    }
    Err((value.span(), format!("`{key}` must be from {} to {}", range.start(), range.end())))
}

fn optional(
    key: &str,
    value: &Option<Number>,
    range: RangeInclusive<i64>,
    default: u32,
) -> Result<u32, Complaint> {
    value.as_ref().map_or(Ok(default), |value| bounded(key, value, range))
}

fn power_of_two(key: &str, value: &Number, range: RangeInclusive<i64>) -> Result<u32, Complaint> {
    Some(bounded(key, value, range)?)
        .filter(|number| number.is_power_of_two())
        .ok_or_else(|| (value.span(), format!("`{key}` must be a power of two")))
}
