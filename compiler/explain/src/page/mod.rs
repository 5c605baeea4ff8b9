//! A compilation as one web page that needs no other file.
//!
//! The source, the assembly and the live intervals are set by a template, which escapes every value.
//! What changes from pass to pass goes in as JSON, and the page's script shows one step of it.

mod chart;
mod difference;
mod history;
mod listings;

use cpu0_ir::analysis::{Frequencies, LoopForest};
use cpu0_ir::{Function, Location, Module};
use minijinja::{Environment, UndefinedBehavior, Value, context};
use rustc_hash::FxHashMap;

use crate::subject::Subject;
use crate::{Error, Point, Settings};
use history::History;

/// Unless functions are asked for, the page shows at most so many, with so many instructions.
const MOST_FUNCTIONS: usize = 30;
const MOST_INSTRUCTIONS: usize = 3000;

/// Compiles a module from the front end, and explains how. `read` gives a source file's contents.
pub fn page(
    mut module: Module,
    title: &str,
    settings: Settings,
    read: &dyn Fn(&str) -> Option<Vec<u8>>,
) -> Result<String, Error> {
    settings.missing_from(&module).map(Error::NoFunction).map_or(Ok(()), Err)?;
    let (shown, others) = choose(&module, settings);
    let mut ranking = by_work(&module, &shown);
    let (histories, passes) = follow(&mut module, &shown, settings)?;
    let options =
        cpu0_codegen::Options { listings: true, debug: true, ..settings.back_end.clone() };
    let output = cpu0_codegen::compile(&module, &options)?;
    let assembly = output.unit.to_string();
    let labels = listings::used_labels(&assembly);

    // A function that is left at the end has more to show.
    ranking.sort_by_key(|name| !output.listings.iter().any(|listing| listing.function == *name));
    let first = settings.functions.first().or(ranking.first());

    let mut sources = listings::Sources::new(&module.files, read);
    let functions = shown.iter().zip(&histories).map(|(name, history)| {
        let listing = output.listings.iter().find(|listing| listing.function == *name);
        context! {
            name,
            source => sources.excerpt(history),
            assembly => listing.map(|_| listings::assembly(&assembly, name, &labels)),
            chart => listing.map(chart::chart),
        }
    });
    let functions = Vec::from_iter(functions);
    // Without a `<`, no text can end the script element that holds the JSON.
    let json = serde_json::to_string(&(&module.files, &histories)).expect("every key is a string");
    let histories = Value::from_safe_string(json.replace('<', "\\u003c"));
    let page = context! {
        title, functions, first, others, histories, passes,
        level => format!("-{:?}", settings.optimiser.level),
        cpu => options.cpu.to_string(),
        allocator => options.allocator.name(),
    };
    let environment = environment().expect("the templates are well formed");
    let rendered = environment.get_template("page.html").and_then(|template| template.render(page));
    Ok(rendered.expect("the template is given all that it uses"))
}

/// The names of the functions to show, and of the others.
fn choose(module: &Module, settings: Settings) -> (Vec<String>, Vec<String>) {
    let (mut shown, mut others, mut size) = (Vec::new(), Vec::new(), 0);
    for function in &module.functions {
        let (name, grown) = (module.name_of(function), size + function.instruction_count());
        let fits = shown.len() < MOST_FUNCTIONS && grown <= MOST_INSTRUCTIONS;
        let is_affordable = fits || shown.is_empty() || !settings.functions.is_empty();
        if settings.wants(name) && is_affordable {
            shown.push(name.to_owned());
            size = grown;
        } else {
            others.push(name.to_owned());
        }
    }
    (shown, others)
}

/// The names, by the instructions that a call of each is estimated to run itself, the most first.
fn by_work(module: &Module, names: &[String]) -> Vec<String> {
    let work = |function: &Function| {
        let subject = Subject::new(&module.symbols, function);
        let loops = LoopForest::new(&subject.cfg, &subject.dominators);
        let frequencies = Frequencies::new(function, &module.symbols, &subject.cfg, &loops);
        subject.blocks().map(|it| frequencies.of(it) * function[it].len() as f32).sum::<f32>()
    };
    let named = module.functions.iter().map(|it| (module.name_of(it).to_owned(), it));
    let shown = named.filter(|(name, _)| names.contains(name));
    let mut ranking = Vec::from_iter(shown.map(|(name, function)| (name, work(function))));
    ranking.sort_by(|one, other| other.1.total_cmp(&one.1));
    ranking.into_iter().map(|(name, _)| name).collect()
}

/// Optimises the module. Gives the history of each function named, and the number of passes.
fn follow(
    module: &mut Module,
    names: &[String],
    settings: Settings,
) -> Result<(Vec<History>, usize), Error> {
    let schedule = settings.optimiser.schedule()?;
    let positions: FxHashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    let mut histories = Vec::from_iter(names.iter().map(|_| History::default()));
    let mut record = |count: usize, module: &Module, only: Option<&Function>| {
        let point = Point::after(&schedule[..count]);
        let summary = schedule[..count].last().map_or("What the front end made", |it| &it.summary);
        let mut is_gone = vec![only.is_none(); names.len()];
        for function in only.map_or(&module.functions[..], std::slice::from_ref) {
            if let Some(&position) = positions.get(module.name_of(function)) {
                histories[position].record(&point, summary, &module.symbols, function);
                is_gone[position] = false;
            }
        }
        let gone = histories.iter_mut().zip(is_gone).filter(|entry| entry.1);
        gone.for_each(|(history, _)| history.end(&point));
    };
    record(0, module, None);
    cpu0_opt::optimise_observed(module, settings.optimiser, |event| {
        if let cpu0_opt::Moment::After { changed } = event.moment
            && (changed || event.function.is_none())
        {
            record(event.step + 1, event.module, event.function);
        }
    })?;
    Ok((histories, schedule.len()))
}

/// What links the rows of the panes that stem from one line of source.
fn line_key(Location { file, line, .. }: Location) -> String {
    if line == 0 { String::new() } else { format!("{file}:{line}") }
}

/// A template whose name ends in `.html` escapes every value.
fn environment() -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.add_template("page.html", include_str!("../../templates/page.html"))?;
    environment.add_template("page.css", include_str!("../../templates/page.css"))?;
    environment.add_template("page.js", include_str!("../../templates/page.js"))?;
    environment.add_template("graph.js", include_str!("../../templates/graph.js"))?;
    Ok(environment)
}
