//! Which section is being filled, and the filling itself, within the limits on size.

use super::Builder;
use super::symbols::Definition;
use crate::file::{LARGEST_ALIGNMENT, LARGEST_CONTENTS, LARGEST_SIZE, Section};
use crate::{SectionKind, Symbol};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct SectionCursor {
    /// By name and group.
    by_name: FxHashMap<(String, Option<String>), usize>,
    current: Option<usize>,
    previous: Option<usize>,
    /// The bytes in all sections.
    contents: u64,
    /// The labels that nothing has followed yet.
    pub fresh_labels: Vec<Symbol>,
}

/// The sections that `.popsection` returns to.
pub(crate) struct SectionState(Option<usize>, Option<usize>);

impl Builder {
    /// The current section and offset. Assembly starts in `.text`.
    pub fn here(&mut self) -> (usize, u32) {
        if self.cursor.current.is_none() {
            self.enter(".text", SectionKind::Code, None);
        }
        let section = self.cursor.current.expect("a section was just entered");
        (section, self.object.sections[section].size)
    }

    pub fn enter(&mut self, name: &str, kind: SectionKind, group: Option<String>) {
        let sections = &mut self.object.sections;
        let key = (name.to_owned(), group.clone());
        let index = *self.cursor.by_name.entry(key).or_insert(sections.len());
        if index == sections.len() {
            sections.push(Section { group, ..Section::new(name, kind) });
        }
        // One section may be asked to hold constants and variables, or both zeros and data.
        let section = &mut sections[index];
        match (section.kind, kind) {
            (SectionKind::ReadOnly, SectionKind::Data | SectionKind::Zeros) => {
                section.kind = SectionKind::Data
            }
            (SectionKind::ReadOnly, SectionKind::Code) => {
                (section.kind, section.align) = (kind, section.align.max(4));
            }
            _ => {}
        }
        self.restore_sections(SectionState(Some(index), self.cursor.current));
    }

    /// The kind that a section was given before.
    pub fn section_kind(&self, name: &str) -> Option<SectionKind> {
        Some(self.object.sections[*self.cursor.by_name.get(&(name.to_owned(), None))?].kind)
    }

    pub fn section_size(&self, section: usize) -> u32 {
        self.object.sections[section].size
    }

    pub fn section_state(&self) -> SectionState {
        SectionState(self.cursor.current, self.cursor.previous)
    }

    pub fn restore_sections(&mut self, state: SectionState) {
        SectionState(self.cursor.current, self.cursor.previous) = state;
        self.cursor.fresh_labels.clear();
    }

    pub fn enter_previous(&mut self) {
        self.restore_sections(SectionState(self.cursor.previous, self.cursor.current));
    }

    /// Appends `count` copies of `bytes`, as data.
    pub fn repeat(&mut self, bytes: &[u8], count: u64) -> Result<(), String> {
        let (index, _) = self.here();
        let section = &mut self.object.sections[index];
        section.holds_data |= section.kind == SectionKind::Code && !bytes.is_empty() && count > 0;
        self.append(bytes, count)
    }

    /// Likewise, as instructions or padding.
    pub(super) fn append(&mut self, bytes: &[u8], count: u64) -> Result<(), String> {
        let (index, offset) = self.here();
        let section = &mut self.object.sections[index];
        let length = count.saturating_mul(bytes.len() as u64);
        let (name, room) = (&section.name, u64::from(LARGEST_SIZE - offset));
        ensure!(length <= room, "section {name} would be 2 GiB or larger");
        if section.kind == SectionKind::Zeros {
            ensure!(bytes.iter().all(|&byte| byte == 0), "section {name} can hold only zeros");
        } else {
            let fits = self.cursor.contents + length <= LARGEST_CONTENTS.into();
            ensure!(
                fits,
                "an object may hold at most {} MiB of code and data",
                LARGEST_CONTENTS >> 20
            );
            self.cursor.contents += length;
            match *bytes {
                [] => {}
                [byte] => section.bytes.resize(section.bytes.len() + length as usize, byte),
                _ => (0..count).for_each(|_| section.bytes.extend_from_slice(bytes)),
            }
        }
        section.size += length as u32;
        self.cursor.fresh_labels.clear();
        Ok(())
    }

    /// Pads to a multiple of `bytes`, unless that takes more than `most`.
    pub fn align(&mut self, bytes: u32, padding: u8, most: u32) -> Result<(), String> {
        check_alignment(bytes)?;
        let (index, offset) = self.here();
        let section = &mut self.object.sections[index];
        section.align = section.align.max(bytes);
        let gap = offset.next_multiple_of(bytes) - offset;
        self.append(&[padding], if gap <= most { gap.into() } else { 0 })
    }

    /// Likewise, but the labels just before move past the padding, to what they were meant to name.
    pub fn align_with_labels(&mut self, bytes: u32, padding: u8, most: u32) -> Result<(), String> {
        let labels = std::mem::take(&mut self.cursor.fresh_labels);
        self.align(bytes, padding, most)?;
        let (section, offset) = self.here();
        for label in labels {
            self.symbols.entry(label).definition = Definition::Label(section, offset);
        }
        Ok(())
    }
}

pub(super) fn check_alignment(bytes: u32) -> Result<(), String> {
    let valid = bytes.is_power_of_two() && bytes <= LARGEST_ALIGNMENT;
    ensure!(valid, "an alignment must be a power of two up to {LARGEST_ALIGNMENT}, not {bytes}");
    Ok(())
}
