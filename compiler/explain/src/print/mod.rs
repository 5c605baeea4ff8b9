//! One analysis of some functions, as text, JSON or DOT.
//!
//! Each topic has a [`View`]: a plain record of names, whose fields are its JSON keys. The text and
//! the graph are made from that record, so the three formats cannot disagree.

mod as_written;
mod control;
pub(crate) mod dataflow;
mod dominance;
mod dot;
pub(crate) mod registers;
mod text;
mod values;

use cpu0_ir::{Function, Module, Symbol};
use cpu0_llvm::Outline;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::stage::Stage;
use crate::subject::Subject;
use crate::{Error, Point, Settings, Topic};
use dot::Graph;

/// The sets of a dataflow problem grow with the square of a function's size, so there is a limit.
pub(crate) const MOST_MEMBERS: usize = 20_000_000;
/// They would take long even to count in a function of more instructions than this.
pub(crate) const MOST_INSTRUCTIONS: usize = 100_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Json,
    /// For Graphviz.
    Dot,
}

/// What to print.
#[derive(Clone, Debug)]
pub struct Request {
    pub topic: Topic,
    /// `None` is the point at which the topic has most to say.
    pub at: Option<Point>,
    pub format: Format,
    /// Show each sweep of the dataflow solver too.
    pub iterations: bool,
}

impl Request {
    /// Fails if no module could answer it under these options.
    pub fn check(&self, optimiser: &cpu0_opt::Options) -> Result<(), Error> {
        self.stage(optimiser).map(drop)
    }

    fn stage(&self, optimiser: &cpu0_opt::Options) -> Result<Stage, Error> {
        if self.format == Format::Dot && !self.topic.is_graph() {
            Err(Error::NoGraph(self.topic))
        } else if self.iterations && (!self.topic.is_dataflow() || self.format == Format::Dot) {
            Err(Error::NoIterations)
        } else {
            Stage::choose(self.topic, self.at.as_ref(), optimiser)
        }
    }
}

/// What a topic has to say about one function.
trait View: Serialize {
    fn text(&self) -> String;

    /// Only for a topic that [`Topic::is_graph`].
    fn draw(&self, _: &mut Graph) {}
}

/// Takes a module from the front end as far as the request says, and shows an analysis of it. Until
/// a pass has run, a function that has an outline is shown as its `.ll` file has it.
pub fn print(
    module: Module,
    outlines: &[Outline],
    mut request: Request,
    settings: Settings,
) -> Result<String, Error> {
    let runs_no_pass =
        settings.optimiser.level == cpu0_opt::Level::O0 && settings.optimiser.passes.is_none();
    if !outlines.is_empty() && runs_no_pass && !request.topic.is_of_back_end() {
        request.at.get_or_insert(Point::Input);
    }
    let Request { topic, format, iterations, .. } = request;
    settings.missing_from(&module).map(Error::NoFunction).map_or(Ok(()), Err)?;
    let stage = request.stage(settings.optimiser)?;
    let mut module = stage.reach(module)?;
    settings.missing_from(&module).map(Error::Deleted).map_or(Ok(()), Err)?;
    if topic == Topic::Licm {
        stage.run(cpu0_opt::passes::preheaders(), &mut module)?;
    } else if topic.is_of_back_end() {
        stage.legalise(&mut module)?;
    }
    let point = stage.point();
    let outlines = outlines.iter().filter(|_| point == Point::Input);
    let outlines = outlines.map(|outline| (outline.function.symbol, outline)).collect();
    let writer = Writer { module: &module, outlines, settings, topic, format, point };
    Ok(match topic {
        Topic::FunctionInfo => {
            let calls = values::direct_calls(&module);
            writer.of_ir(|subject| values::FunctionInfo::new(subject, &calls))
        }
        Topic::Cfg => writer.of_ir(control::ControlFlow::new),
        Topic::Dominators => writer.of_ir(dominance::Tree::of_dominators),
        Topic::PostDominators => writer.of_ir(dominance::Tree::of_post_dominators),
        Topic::Frontiers => writer.of_ir(dominance::FrontierTable::new),
        Topic::PhiPlacement => writer.of_ir(dominance::Placement::new),
        Topic::ControlDependence => writer.of_ir(control::Dependences::new),
        Topic::Loops => writer.of_ir(control::Loops::new),
        Topic::DefUse => writer.of_ir(values::Uses::new),
        Topic::Liveness | Topic::AvailableExpressions | Topic::ReachingDefinitions => {
            let detail = dataflow::Detail { instructions: format != Format::Dot, iterations };
            let mut budget = MOST_MEMBERS;
            let solve = |(name, subject): (_, Subject)| {
                if subject.function.instruction_count() > MOST_INSTRUCTIONS {
                    return Err(Error::TooLong(String::from(name)));
                }
                let sets = dataflow::Sets::new(topic, &subject, detail, &mut budget);
                Ok(Named { name, view: sets.ok_or(Error::TooLarge)? })
            };
            writer.write(writer.subjects().map(solve).collect::<Result<_, Error>>()?)
        }
        Topic::Licm => writer.of_ir(values::Motion::new),
        Topic::Intervals => writer.of_back_end(registers::Intervals::new)?,
        Topic::Regalloc => writer.of_back_end(registers::Decisions::new)?,
    })
}

struct Writer<'a> {
    module: &'a Module,
    outlines: FxHashMap<Symbol, &'a Outline>,
    settings: Settings<'a>,
    topic: Topic,
    format: Format,
    point: Point,
}

/// A view, with the name of its function.
#[derive(Serialize)]
struct Named<'a, V> {
    name: &'a str,
    #[serde(flatten)]
    view: V,
}

#[derive(Serialize)]
struct Document<'a, V> {
    schema: u32,
    analysis: &'static str,
    at: String,
    functions: Vec<Named<'a, V>>,
}

impl<'a> Writer<'a> {
    fn subject(&self, function: &'a Function) -> Subject<'a> {
        match self.outlines.get(&function.symbol) {
            Some(outline) => Subject::as_written(&self.module.symbols, outline, function),
            None => Subject::new(&self.module.symbols, function),
        }
    }

    fn subjects(&self) -> impl Iterator<Item = (&str, Subject<'_>)> {
        let module = self.module;
        let wanted = module.functions.iter().filter(|it| self.settings.wants(module.name_of(it)));
        wanted.map(|function| (module.name_of(function), self.subject(function)))
    }

    fn of_ir<V: View>(&self, view: impl Fn(&Subject) -> V) -> String {
        let views = self.subjects().map(|(name, subject)| Named { name, view: view(&subject) });
        self.write(views.collect())
    }

    fn of_back_end<V: View>(&self, view: fn(&cpu0_codegen::Listing) -> V) -> Result<String, Error> {
        let options = cpu0_codegen::Options { listings: true, ..self.settings.back_end.clone() };
        let listings = cpu0_codegen::compile(self.module, &options)?.listings;
        let wanted = listings.iter().filter(|listing| self.settings.wants(&listing.function));
        let views = wanted.map(|listing| Named { name: &listing.function, view: view(listing) });
        Ok(self.write(views.collect()))
    }

    fn write<V: View>(&self, functions: Vec<Named<V>>) -> String {
        let (analysis, at) = (self.topic.name(), self.point.to_string());
        match self.format {
            Format::Text => {
                let when = match self.point {
                    Point::Input => "before any pass".to_owned(),
                    _ => format!("after {at}"),
                };
                let section = |Named { name, view }: &Named<V>| {
                    format!("{analysis} of @{}, {when}\n{}", name.escape_debug(), view.text())
                };
                functions.iter().map(section).join("\n")
            }
            Format::Json => {
                let document = Document { schema: 1, analysis, at, functions };
                serde_json::to_string(&document).expect("every key is a string") + "\n"
            }
            Format::Dot => {
                let cluster = |(number, it): (_, &Named<V>)| {
                    dot::cluster(number, it.name, |graph| it.view.draw(graph))
                };
                dot::document(analysis, &functions.iter().enumerate().map(cluster).join(""))
            }
        }
    }
}
