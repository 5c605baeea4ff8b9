//! A finding with all that a reader needs to act on it.

use std::fmt;

use anstyle::{AnsiColor, Style};
use cpu0_image::Image;
use cpu0_machine::{Finding, Severity};
use serde::Serialize;

use crate::{SourcePlace, Suspect};

/// A place in the program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Frame {
    pub pc: u32,
    /// The function, or the nearest label.
    pub symbol: Option<String>,
    /// Bytes from the symbol.
    pub offset: Option<u32>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// It prints with the colours of a terminal, which the caller strips where they are unwanted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Explained {
    pub kind: &'static str,
    pub severity: &'static str,
    #[serde(flatten)]
    pub place: Frame,
    pub instruction: Option<String>,
    pub message: String,
    /// The calls that led here, the innermost first.
    pub backtrace: Vec<Frame>,
    /// If the run was compared with its source: the instructions that may be wrong, the likeliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suspects: Vec<Suspect>,
    /// Where the source was when the two parted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourcePlace>,
}

impl Frame {
    pub fn at(pc: u32, image: &Image) -> Frame {
        let (location, source) = (image.symbols.locate(pc), image.lines.at(pc));
        Frame {
            pc,
            symbol: location.map(|location| location.symbol.shown().into()),
            offset: location.map(|location| location.offset),
            file: source.map(|source| source.file.to_string()),
            line: source.map(|source| source.line),
        }
    }
}

impl Explained {
    /// `calls` holds the addresses of the calls that led to the finding, the innermost first.
    pub fn new(finding: &Finding, calls: &[u32], image: &Image) -> Explained {
        let text = |instruction| image.disassemble(instruction, finding.pc);
        Explained {
            kind: finding.kind,
            severity: finding.severity.into(),
            place: Frame::at(finding.pc, image),
            instruction: finding.instruction.map(text),
            message: image.respell(&finding.message, finding.pc),
            backtrace: calls.iter().map(|&call| Frame::at(call, image)).collect(),
            suspects: Vec::new(),
            source: None,
        }
    }

    pub fn is_fault(&self) -> bool {
        self.severity == <&str>::from(Severity::Fault)
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x}", self.pc)?;
        match (&self.symbol, self.offset) {
            (Some(symbol), Some(offset @ 1..)) => write!(f, " <{symbol}+{offset:#x}>")?,
            (Some(symbol), _) => write!(f, " <{symbol}>")?,
            (None, _) => {}
        }
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, " ({file}:{line})"),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Explained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colour = if self.is_fault() { AnsiColor::Red } else { AnsiColor::Yellow };
        let (label, bold) = (colour.on_default().bold(), Style::new().bold());
        let Explained { severity, kind, message, place, .. } = self;
        write!(f, "{label}{severity} [{kind}]{label:#}: {bold}{message}{bold:#}\n  at {place}")?;
        if let Some(instruction) = &self.instruction {
            write!(f, ": {instruction}")?;
        }
        self.backtrace.chunk_by(Frame::eq).try_for_each(|same| match same.len() {
            1 => write!(f, "\n  called from {}", same[0]),
            count => write!(f, "\n  called from {}, {count} times over", same[0]),
        })?;
        self.source.iter().try_for_each(|source| write!(f, "\n  in the source {source}"))?;
        // Another fault shares its suspects with the wrong value that led to it.
        let mut others = self.suspects.iter().skip(1).filter(|_| *kind == crate::WRONG_VALUE);
        others.try_for_each(|other| write!(f, "\n  or else at {other}"))
    }
}
