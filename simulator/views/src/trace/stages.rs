//! The stage diagram of the reference pipeline, a page at a time.
//!
//! That pipeline is slow, so it starts only at the first cycle that is shown, from the few
//! instructions before it.

use std::collections::VecDeque;

use cpu0_image::{Image, disassemble};
use cpu0_machine::{Machine, Step};
use cpu0_timing::diagram;
use cpu0_timing::reference::{Passage, Pipeline, Work};

use super::filter::TraceFilter;

/// Instructions to a page.
const PAGE: usize = 10;

#[derive(Default)]
pub struct Stages {
    /// The latest instructions, until the pipeline starts.
    lead_in: VecDeque<Work>,
    pipeline: Option<Pipeline>,
    page: Vec<Passage>,
}

impl Stages {
    /// How many instructions may run now without being shown to this.
    pub fn unwatched(&self, machine: &Machine, filter: &TraceFilter) -> u64 {
        let distance = filter.distance(machine).saturating_sub(Pipeline::LEAD_IN as u64);
        if self.is_over(filter) { u64::MAX } else { distance }
    }

    pub fn follow(
        &mut self,
        machine: &Machine,
        step: &Step,
        filter: &TraceFilter,
        text: &mut String,
    ) {
        if self.is_over(filter) {
            return;
        } else if let Some(pipeline) = &mut self.pipeline {
            pipeline.feed(step.work());
        } else {
            self.lead_in.push_back(step.work());
            if machine.cycles() >= *filter.cycles.start() {
                let (model, works) =
                    (machine.config().model.pipeline, self.lead_in.make_contiguous());
                self.pipeline = Some(Pipeline::resume(model, works, machine.cycles()));
            } else if self.lead_in.len() > Pipeline::LEAD_IN {
                self.lead_in.pop_front();
            }
        }
        match self.is_over(filter) {
            true => self.finish(machine.image(), filter, text),
            false => self.collect(machine.image(), filter, text),
        }
    }

    /// Draws what is still in flight.
    pub fn finish(&mut self, image: &Image, filter: &TraceFilter, text: &mut String) {
        self.pipeline.iter_mut().for_each(Pipeline::drain);
        self.collect(image, filter, text);
        self.draw_page(image, text);
    }

    fn is_over(&self, filter: &TraceFilter) -> bool {
        self.pipeline.as_ref().is_some_and(|pipeline| pipeline.cycle() > *filter.cycles.end())
    }

    fn collect(&mut self, image: &Image, filter: &TraceFilter, text: &mut String) {
        while let Some(passage) = self.pipeline.as_mut().and_then(Pipeline::take_finished) {
            let is_shown = filter.admits(image, passage.work.address, passage.finished());
            self.page.extend(is_shown.then_some(passage));
            if !is_shown || self.page.len() == PAGE {
                self.draw_page(image, text);
            }
        }
    }

    fn draw_page(&mut self, image: &Image, text: &mut String) {
        if self.page.is_empty() {
            return;
        }
        *text += &diagram::page(&std::mem::take(&mut self.page), &|row| {
            let (instruction, address) = (row.work.instruction, row.work.address);
            format!("{address:08x}  {}", disassemble(instruction, address, &image.symbols))
        });
        text.push('\n');
    }
}
