//! A run as one web page that needs nothing else.
//!
//! All of the page is made here, by a template that escapes whatever it is given. Its script only
//! moves focus and switches colours, and holds no data.

mod charts;
mod listings;
mod recorder;

use cpu0_machine::Machine;
use cpu0_timing::Organisation;
use itertools::Itertools;
use minijinja::{Environment, UndefinedBehavior, context};

pub use recorder::{Recorder, ReportOptions};

use crate::summary::ranked;
use crate::{Frame, Profile, Summary, grouped, percent, profile};

/// How many of the costliest functions are annotated, unless others are asked for.
const LISTINGS: usize = 12;
const MOST_FUNCTIONS: usize = 300;
const MOST_FINDINGS: usize = 100;
/// Of the tables of branches and of variables.
const MOST_ROWS: usize = 50;
const CACHE_PLACES: usize = 8;

pub struct Report {
    /// In HTML.
    pub page: String,
    /// A sentence for each function or cycle that was asked for, and that the run did not reach.
    pub omissions: Vec<String>,
}

impl Recorder {
    /// The page of the run that this has watched.
    pub fn report(mut self, machine: &Machine, summary: &Summary, profile: &Profile) -> Report {
        self.finish(machine);
        let (options, model) = (&self.options, &machine.config().model);
        let diagram = charts::diagram(&self.windows, profile, machine);
        let annotated = options.annotated(profile);
        let listings =
            profile.functions.iter().filter(|function| annotated.contains(&function.address));
        // With a scope, all but the timeline tells of that alone.
        let mut summary = summary.clone();
        summary.statistics = summary.chosen().clone();
        let statistics = &summary.statistics;
        let mut causes = vec![("issuing", statistics.instructions)];
        causes.extend(ranked(&statistics.stalls));
        causes.extend((statistics.fill > 0).then_some(("fill", statistics.fill)));
        let functions = profile.functions.iter().take(MOST_FUNCTIONS);
        let cache_places =
            profile.costliest(|cost| cost.fetch_stalls + cost.data_stalls).take(CACHE_PLACES);
        let findings = summary.findings.iter().sorted_by_key(|finding| !finding.is_fault());
        let page = context! {
            title => options.title,
            summary,
            causes,
            annotated,
            predicts => summary.predicts,
            cpi => statistics.cycles_per_instruction(),
            mix => ranked(&statistics.mix),
            findings => Vec::from_iter(findings.take(MOST_FINDINGS)),
            timeline => charts::timeline(&self.samples),
            flames => charts::flames(profile),
            diagram => diagram.filter(|_| model.organisation == Organisation::Pipeline),
            functions => Vec::from_iter(functions.map(|each| (each, profile::causes(&each.stalls)))),
            branches => profile.branches[..profile.branches.len().min(MOST_ROWS)],
            variables => profile.variables[..profile.variables.len().min(MOST_ROWS)],
            function_count => profile.functions.len(),
            listings => Vec::from_iter(listings.map(|each| listings::listing(each, profile))),
            cache_places => Vec::from_iter(cache_places.map(|each| (Frame::at(each.pc, &profile.image), each))),
        };
        let environment = environment().expect("the templates are well formed");
        let rendered =
            environment.get_template("report.html").and_then(|template| template.render(page));
        let page = rendered.expect("the template is given all that it uses");
        Report { page, omissions: options.omissions(profile, machine.cycles()) }
    }
}

impl ReportOptions {
    /// The addresses of the functions that get a listing.
    fn annotated(&self, profile: &Profile) -> Vec<u32> {
        match &self.functions[..] {
            [] => profile.functions.iter().map(|it| it.address).take(LISTINGS).collect(),
            names => names.iter().flat_map(|name| functions_called(name, profile)).collect(),
        }
    }

    fn omissions(&self, profile: &Profile, cycles: u64) -> Vec<String> {
        let idle = self.functions.iter().filter(|name| functions_called(name, profile).is_empty());
        let idle =
            idle.map(|name| format!("`{name}` never ran, so the report has no listing of it"));
        let late = self.cycle.filter(|&cycle| cycle > cycles);
        let late =
            late.map(|it| format!("the run ended before cycle {it}, so the diagram shows its end"));
        idle.chain(late).collect()
    }
}

/// The addresses of the functions of that name that have run.
fn functions_called(name: &str, profile: &Profile) -> Vec<u32> {
    let is_called = |&address: &u32| profile.image.symbols.at(address).any(|it| it.is_called(name));
    profile.functions.iter().map(|function| function.address).filter(is_called).collect()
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
