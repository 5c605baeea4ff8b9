//! The stage diagram of the reference pipeline, a page at a time.
//!
//! That pipeline is slow, so it starts only at the first cycle that is shown, from the few
//! instructions before it.

use cpu0_image::Image;
use cpu0_machine::{Machine, Step};
use cpu0_timing::diagram;
use cpu0_timing::reference::{Passage, Pipeline};

use super::Trace;
use crate::diagram::flushed_text;

/// Instructions to a page.
const PAGE: usize = 10;

impl Trace {
    pub(super) fn follow_stages(&mut self, machine: &Machine, step: &Step) {
        if self.is_past_stages() {
            return;
        } else if let Some(pipeline) = &mut self.pipeline {
            pipeline.feed(step.work());
        } else {
            self.lead_in.push_back(step.work());
            if machine.cycles() >= *self.filter.cycles.start() {
                let (model, works) =
                    (machine.config().model.pipeline, self.lead_in.make_contiguous());
                self.pipeline = Some(Pipeline::resume(model, works, machine.cycles()));
            } else if self.lead_in.len() > Pipeline::LEAD_IN {
                self.lead_in.pop_front();
            }
        }
        match self.is_past_stages() {
            true => self.finish(machine),
            false => self.collect(machine),
        }
    }

    /// The run has ended, so the next [`flush`](Self::flush) holds nothing back.
    pub fn finish(&mut self, machine: &Machine) {
        self.pipeline.iter_mut().for_each(Pipeline::drain);
        self.collect(machine);
        self.draw_page(machine);
    }

    pub(super) fn is_past_stages(&self) -> bool {
        self.pipeline.as_ref().is_some_and(|pipeline| pipeline.cycle() > *self.filter.cycles.end())
    }

    fn collect(&mut self, machine: &Machine) {
        let image = machine.image();
        while let Some(passage) = self.pipeline.as_mut().and_then(Pipeline::take_finished) {
            let is_shown = self.filter.admits(image, passage.work.address, passage.finished());
            self.page.extend(is_shown.then_some(passage));
            if !is_shown || self.page.len() == PAGE {
                self.draw_page(machine);
            }
        }
    }

    fn draw_page(&mut self, machine: &Machine) {
        let image = machine.image();
        if self.page.is_empty() {
            return;
        }
        let label = |row: &Passage| {
            let (instruction, address) = (row.work.instruction, row.work.address);
            format!("{address:08x}  {}", image.disassemble(instruction, address))
        };
        let flushed_label = |address| format!("{address:08x}  {}", flushed_text(machine, address));
        let page = diagram::page(&std::mem::take(&mut self.page), &label, &flushed_label);
        self.text.extend(page.split_inclusive('\n').map(|row| respell_notes(row, image)));
        self.text.push('\n');
    }
}

/// A row starts with its address, and its notes follow the last stage.
fn respell_notes(row: &str, image: &Image) -> String {
    let address = row.get(..8).and_then(|digits| u32::from_str_radix(digits, 16).ok());
    match address.zip(row.find(" WB ")) {
        Some((address, end)) => row[..end].to_owned() + &image.respell(&row[end..], address),
        None => row.to_owned(),
    }
}
