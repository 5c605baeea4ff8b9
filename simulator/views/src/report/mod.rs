//! A run as one web page that needs nothing else.
//!
//! All of the page is made here, by a template that escapes whatever it is given. Its script only
//! moves focus and switches colours, and holds no data.

mod charts;
mod listings;
mod recorder;

use cpu0_machine::Machine;
use cpu0_timing::Organisation;
use minijinja::{Environment, UndefinedBehavior, context};

pub use recorder::Recorder;

use crate::summary::ranked;
use crate::{Frame, Profile, Summary, grouped, percent};

/// How many of the costliest functions are annotated, unless others are asked for.
const LISTINGS: usize = 12;
const MOST_FUNCTIONS: usize = 300;
const MOST_FINDINGS: usize = 100;
const CACHE_PLACES: usize = 8;

pub struct Report<'a> {
    /// The program's name.
    pub title: &'a str,
    pub machine: &'a Machine,
    pub summary: &'a Summary,
    pub profile: &'a Profile,
    /// The functions to annotate; none means the costliest.
    pub functions: &'a [String],
}

impl Report<'_> {
    pub fn render(&self, mut recorder: Recorder) -> String {
        let Report { title, machine, summary, profile, .. } = *self;
        recorder.finish(machine);
        let model = &machine.config().model;
        let diagram = charts::diagram(&recorder.windows, profile, model.pipeline);
        let annotated = self.annotated();
        let listings =
            profile.functions.iter().filter(|function| annotated.contains(&function.address));
        let mut causes = vec![("issuing", summary.instructions)];
        causes.extend(ranked(&summary.stalls));
        causes.extend((summary.fill > 0).then_some(("fill", summary.fill)));
        let cache_places =
            profile.costliest(|cost| cost.fetch_stalls + cost.data_stalls).take(CACHE_PLACES);
        let findings = summary.findings.iter().filter(|finding| finding.is_fault());
        let findings =
            findings.chain(summary.findings.iter().filter(|finding| !finding.is_fault()));
        let page = context! {
            title,
            summary,
            causes,
            annotated,
            predicts => summary.predicts,
            cpi => summary.cycles_per_instruction(),
            mix => ranked(&summary.mix),
            findings => Vec::from_iter(findings.take(MOST_FINDINGS)),
            timeline => charts::timeline(&recorder.samples),
            flames => charts::flames(profile),
            diagram => diagram.filter(|_| model.organisation == Organisation::Pipeline),
            functions => profile.functions[..profile.functions.len().min(MOST_FUNCTIONS)],
            function_count => profile.functions.len(),
            listings => Vec::from_iter(listings.map(|each| listings::listing(each, profile))),
            cache_places => Vec::from_iter(cache_places.map(|each| (Frame::at(each.pc, &profile.image), each))),
        };
        let environment = environment().expect("the templates are well formed");
        let rendered =
            environment.get_template("report.html").and_then(|template| template.render(page));
        rendered.expect("the template is given all that it uses")
    }

    /// A sentence for each function, or the diagram's first `cycle`, that the run did not reach.
    pub fn omissions(&self, cycle: Option<u64>) -> impl Iterator<Item = String> {
        let has_run = |name: &&String| {
            let mut symbols = self
                .profile
                .functions
                .iter()
                .flat_map(|it| self.profile.image.symbols.at(it.address));
            symbols.any(|symbol| symbol.is_called(name))
        };
        let idle = self.functions.iter().filter(move |name| !has_run(name));
        let late = cycle.filter(|&cycle| cycle > self.summary.cycles);
        (idle.map(|name| format!("`{name}` never ran, so the report has no listing of it"))).chain(
            late.map(|cycle| {
                format!("the run ended before cycle {cycle}, so the diagram shows its end")
            }),
        )
    }

    /// The addresses of the functions that get a listing.
    fn annotated(&self) -> Vec<u32> {
        let symbols = &self.profile.image.symbols;
        let is_wanted = |address| {
            symbols
                .at(address)
                .any(|symbol| self.functions.iter().any(|name| symbol.is_called(name)))
        };
        let addresses = self.profile.functions.iter().map(|function| function.address);
        match self.functions {
            [] => addresses.take(LISTINGS).collect(),
            _ => addresses.filter(|&address| is_wanted(address)).collect(),
        }
    }
}

/// A template whose name ends in `.html` escapes every value.
fn environment() -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.add_filter("grouped", grouped);
    environment.add_filter("hex", |address: u32| format!("{address:08x}"));
    environment.add_filter("offset", |offset: u32| format!("{offset:#x}"));
    environment.add_filter("of", |part: u64, whole: u64| format!("{:.1}%", percent(part, whole)));
    environment.add_filter("fixed", |number: f64| format!("{number:.2}"));
    environment.add_template("report.html", include_str!("../../templates/report.html"))?;
    environment.add_template("report.css", include_str!("../../templates/report.css"))?;
    environment.add_template("report.js", include_str!("../../templates/report.js"))?;
    Ok(environment)
}
