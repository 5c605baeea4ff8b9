//! `--print` and `--explain`: looking inside a compilation.

use super::arguments::{Format, Reports};
use super::job::joined_input;
use crate::error::{Error, Result, suggestion};
use crate::files::{BUILT_IN_FOLDER, Disk};
use crate::{Compiler, Input};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use cpu0_explain::{Point, Request, Settings, Topic};
use cpu0_ir::Module;
use cpu0_syntax::Files;
use std::path::Path;

pub(super) fn topic_parser() -> impl TypedValueParser<Value = Topic> {
    let names = Topic::ALL.iter().map(|it| PossibleValue::new(it.name()).help(it.summary()));
    PossibleValuesParser::new(names).map(|name| {
        *Topic::ALL.iter().find(|topic| topic.name() == name).expect("it is a possible value")
    })
}

pub(super) fn parse_point(text: &str) -> std::result::Result<Point, String> {
    let names = cpu0_opt::PASSES.iter().map(|pass| pass.name).chain(["input", "end"]);
    text.parse().map_err(|error| format!("{error}{}", suggestion(text, names)))
}

impl Reports {
    /// What `--print` asks for.
    pub(super) fn request(&self) -> Option<Request> {
        let format = match self.format {
            Format::Text => cpu0_explain::Format::Text,
            Format::Json => cpu0_explain::Format::Json,
            Format::Dot => cpu0_explain::Format::Dot,
        };
        Some(Request { topic: self.print?, at: self.at, format, iterations: self.iterations })
    }

    /// Refuses what no input could answer.
    pub(super) fn check(&self, optimiser: &cpu0_opt::Options) -> std::result::Result<(), String> {
        match self.request() {
            Some(request) => request.check(optimiser).map_err(|error| error.to_string()),
            None if self.format == Format::Dot => Err("--format=dot needs --print".to_owned()),
            None => Ok(()),
        }
    }
}

pub(super) fn print(compiler: &mut Compiler, inputs: &[Input], request: Request) -> Result<String> {
    let module = joined_input(compiler, inputs)?;
    show(compiler, module, |module, settings| cpu0_explain::print(module, request, settings))
}

pub(super) fn page(compiler: &mut Compiler, inputs: &[Input]) -> Result<String> {
    let module = joined_input(compiler, inputs)?;
    // `#line` and IR can name any file, but only those that were compiled belong on the page.
    let read = |name: &str| {
        let path = Path::new(name);
        let mut headers = compiler.dependencies.iter().flat_map(|entry| &entry.1);
        match inputs.iter().find(|input| input.name() == name) {
            Some(input) => Some(input.contents.clone()),
            None if path.starts_with(BUILT_IN_FOLDER) || headers.any(|it| it.path == path) => {
                Disk.read(path).ok()
            }
            None => None,
        }
    };
    let title = match inputs {
        [first, _, _, ..] => format!("{} and {} other files", first.name(), inputs.len() - 1),
        _ => Vec::from_iter(inputs.iter().map(Input::name)).join(" and "),
    };
    show(compiler, module, |module, settings| cpu0_explain::page(module, &title, settings, &read))
}

fn show(
    compiler: &Compiler,
    module: Module,
    work: impl FnOnce(Module, Settings) -> std::result::Result<String, cpu0_explain::Error>,
) -> Result<String> {
    let options = &compiler.options;
    let names = Vec::from_iter(module.functions.iter().map(|it| module.name_of(it).to_owned()));
    let settings = Settings {
        optimiser: &options.optimiser,
        back_end: &options.for_back_end(),
        functions: &options.functions,
    };
    work(module, settings).map_err(|error| -> Error {
        let advice = match &error {
            cpu0_explain::Error::NoFunction(name) => suggestion(name, names),
            _ => String::new(),
        };
        compiler.error(format_args!("{error}{advice}"))
    })
}
