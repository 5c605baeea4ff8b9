//! A run as one web page that needs nothing else.
//!
//! All of the page is made here, by a template that escapes whatever it is given. Its script only
//! moves focus, switches colours and talks to a host page, and holds no data.

mod charts;
mod findings;
mod listings;
mod recorder;

use cpu0_image::SourceLine;
use cpu0_machine::Machine;
use cpu0_timing::Organisation;
use itertools::Itertools;
use minijinja::{Environment, UndefinedBehavior, Value, context};

pub use recorder::{Recorder, ReportOptions};

use crate::profile::InstructionCost;
use crate::summary::ranked;
use crate::{Explained, Frame, Profile, Summary, grouped, percent, profile};

/// How many of the costliest functions are annotated, unless others are asked for.
const LISTINGS: usize = 12;
const MOST_FUNCTIONS: usize = 300;
const MOST_FINDINGS: usize = 100;
/// Of the tables of lines, of branches and of variables.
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
        let diagram = charts::diagram(&self, profile, machine);
        let abortion = findings::abortion(summary, profile, &self.last_error);
        // With a scope, all but the timeline tells of that alone.
        let mut summary = summary.clone();
        summary.statistics = summary.chosen().clone();
        summary.findings.extend(abortion);
        let fault = summary.findings.iter().find(|finding| finding.is_fault());
        let blamed = Vec::from_iter(fault.into_iter().flat_map(findings::addresses));
        let unfinished = fault.and_then(|fault| unfinished(fault, profile));
        let annotated = options.annotated(profile, &blamed);
        let listings = annotated.iter().filter_map(|&address| {
            let function = profile.functions.iter().find(|it| it.address == address)?;
            Some(listings::listing(function, profile, &blamed, unfinished.as_ref()))
        });
        let (statistics, image) = (&summary.statistics, &*profile.image);
        let mut causes = vec![("issuing", statistics.instructions)];
        causes.extend(ranked(&statistics.stalls));
        causes.extend((statistics.fill > 0).then_some(("fill", statistics.fill)));
        let functions = profile.functions.iter().take(MOST_FUNCTIONS).map(|it| {
            let is_own = findings::is_own(it.address, image);
            (it, profile::causes(&it.stalls), charts::parts(&it.cost, &it.stalls), is_own)
        });
        let cache_places =
            profile.costliest(|cost| cost.fetch_stalls + cost.data_stalls).take(CACHE_PLACES);
        let findings = summary.findings.iter().sorted_by_key(|finding| !finding.is_fault());
        let inlined = image.inlined_calls();
        let findings = findings.map(|finding| findings::traced(finding, &inlined, image));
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
            functions => Vec::from_iter(functions),
            lines => costliest_lines(profile),
            branches => profile.branches[..profile.branches.len().min(MOST_ROWS)],
            variables => profile.variables[..profile.variables.len().min(MOST_ROWS)],
            function_count => profile.functions.len(),
            listings => Vec::from_iter(listings),
            cache_places => Vec::from_iter(cache_places.map(|each| (Frame::at(each.pc, &profile.image), each))),
        };
        let environment = environment().expect("the templates are well formed");
        let rendered =
            environment.get_template("report.html").and_then(|template| template.render(page));
        let page = rendered.expect("the template is given all that it uses");
        Report { page, omissions: options.omissions(profile, machine.cycles()) }
    }
}

fn costliest_lines(profile: &Profile) -> Vec<Value> {
    let rows = profile.lines.iter().take(MOST_ROWS).map(|it| {
        let place = SourceLine { file: it.file.as_str().into(), line: it.line };
        let text = profile.image.lines.text(&place).unwrap_or_default().trim();
        let (stalls, parts) = (profile::causes(&it.stalls), charts::parts(&it.cost, &it.stalls));
        context! { file => it.file, line => it.line, cycles => it.cost.cycles, text, stalls, parts }
    });
    rows.collect()
}

/// The instruction of a fault, at no cost, unless it has run before.
fn unfinished(fault: &Explained, profile: &Profile) -> Option<InstructionCost> {
    let (pc, (cost, stalls)) = (fault.place.pc, Default::default());
    profile.instructions.binary_search_by_key(&pc, |it| it.pc).err()?;
    let (text, function) = (fault.instruction.clone()?, profile.image.function_at(pc)?);
    Some(InstructionCost { pc, text, function, cost, stalls })
}

impl ReportOptions {
    /// The addresses of the functions that get a listing. Unless some are asked for, the program's
    /// own come before the library's: first those that led to the fault, then the costliest.
    fn annotated(&self, profile: &Profile, blamed: &[u32]) -> Vec<u32> {
        if !self.functions.is_empty() {
            let asked = self.functions.iter().flat_map(|name| functions_called(name, profile));
            return asked.unique().collect();
        }
        let ran = || profile.functions.iter().map(|function| function.address);
        let blamed = blamed.iter().filter_map(|&pc| profile.image.function_at(pc));
        let ranked = blamed.filter(|&address| ran().contains(&address)).chain(ran()).unique();
        let ranked = ranked.sorted_by_key(|&address| !findings::is_own(address, &profile.image));
        ranked.take(LISTINGS).collect()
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
