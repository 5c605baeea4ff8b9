//! Looking inside a compilation: the IR in its notations, an analysis, or the whole as a web page.

use crate::host::{BUILT_IN_FOLDER, WithHeaders};
use crate::{Compiler, Error, Input, Language, Result};
use cpu0_explain::{Request, Settings};
use cpu0_ir::Module;
use cpu0_syntax::Files;
use cpu0_text::did_you_mean;
use std::path::Path;

/// The ways to write a module out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Ir,
    Json,
    GatedSsa,
    Llvm,
    MachineIr,
}

impl Compiler {
    /// The optimised inputs as one module, in text. Only the machine IR has been legalised.
    pub fn emit(&mut self, inputs: &[Input], notation: Notation) -> Result<String> {
        let mut module = self.to_joined_ir(inputs)?;
        if inputs.len() > 1 && module.assembly_texts().next().is_some() {
            return Err(Error::new("a file with 'asm' cannot share a module; give it alone"));
        }
        let mut options = self.options.optimiser.clone();
        options.stop_before_legalise = notation != Notation::MachineIr;
        if notation == Notation::GatedSsa && options.level == cpu0_opt::Level::O0 {
            // While variables live in slots there is no phi to gate.
            options.passes.get_or_insert_with(|| vec![cpu0_opt::passes::promote()]);
        }
        self.run_passes(&mut module, &options)?;
        let names = function_names(&module);
        if let Some(name) = self.options.functions.iter().find(|name| !names.contains(name)) {
            let lack = format!("no function '{name}' is left after optimisation");
            return Err(Error::new(lack + &did_you_mean(name, names)));
        }
        if notation == Notation::MachineIr {
            let options = cpu0_codegen::Options { listings: true, ..self.options.for_back_end() };
            let mut output = self.generate(&module, &options)?;
            output.listings.retain(|listing| self.options.shows(&listing.function));
            return Ok(output.machine_ir());
        }
        let symbols = &module.symbols;
        module.functions.retain(|body| self.options.shows(&symbols[body.symbol].name));
        Ok(match notation {
            Notation::GatedSsa => cpu0_gated::print(&module),
            Notation::Json => cpu0_json::module_to_json(&module),
            Notation::Llvm => cpu0_llvm::write(&module),
            _ if !self.options.functions.is_empty() => {
                self.options.chosen_functions(&module, &module.functions)
            }
            _ if self.options.debug => cpu0_ir::text::print_with_locations(&module),
            _ => cpu0_ir::text::print(&module),
        })
    }

    /// One analysis of the inputs.
    pub fn print(&mut self, inputs: &[Input], request: Request) -> Result<String> {
        // An outline finds its translation by the lines of the text itself.
        let mut inputs = inputs.to_vec();
        let translated = inputs.iter_mut().filter(|input| input.language == Language::Translated);
        translated.for_each(|input| input.language = Language::Llvm);
        let module = self.to_joined_ir(&inputs)?;
        let written = inputs.iter().filter(|input| input.language == Language::Llvm);
        let outlines =
            written.flat_map(|it| cpu0_llvm::outlines(&it.contents, &it.name(), &module));
        let outlines = Vec::from_iter(outlines);
        self.show(module, |module, settings| {
            cpu0_explain::print(module, &outlines, request, settings)
        })
    }

    /// A web page that steps through the compilation of the inputs.
    pub fn explain(&mut self, inputs: &[Input]) -> Result<String> {
        let module = self.to_joined_ir(inputs)?;
        // `#line` and IR can name any file, but only those that were compiled belong on the page.
        let read = |name: &str| {
            let path = Path::new(name);
            let mut headers = self.dependencies.iter().flat_map(|entry| &entry.1);
            match inputs.iter().find(|input| input.name() == name) {
                Some(input) if input.language == Language::Translated => self.host.read(path).ok(),
                Some(input) => Some(input.contents.clone()),
                None if path.starts_with(BUILT_IN_FOLDER) || headers.any(|it| it.path == path) => {
                    WithHeaders(&*self.host).read(path).ok()
                }
                None => None,
            }
        };
        let title = match inputs {
            [first, _, _, ..] => format!("{} and {} other files", first.name(), inputs.len() - 1),
            _ => Vec::from_iter(inputs.iter().map(Input::name)).join(" and "),
        };
        self.show(module, |module, settings| cpu0_explain::page(module, &title, settings, &read))
    }

    /// The IR of all the inputs as one module, before any pass.
    pub fn to_joined_ir(&mut self, inputs: &[Input]) -> Result<Module> {
        let mut modules = self.in_parallel(inputs, Compiler::to_ir)?;
        match modules.len() {
            1 => Ok(modules.remove(0)),
            _ => cpu0_ir::link(modules).map_err(Error::new),
        }
    }

    fn show(
        &self,
        module: Module,
        work: impl FnOnce(Module, Settings) -> Result<String, cpu0_explain::Error>,
    ) -> Result<String> {
        let names = function_names(&module);
        let settings = Settings {
            optimiser: &self.options.optimiser,
            back_end: &self.options.for_back_end(),
            functions: &self.options.functions,
        };
        work(module, settings).map_err(|error| match &error {
            cpu0_explain::Error::NoFunction(name) => {
                Error::new(format!("{error}{}", did_you_mean(name, names)))
            }
            _ => Error::new(error),
        })
    }
}

fn function_names(module: &Module) -> Vec<String> {
    module.functions.iter().map(|body| module.name_of(body).to_owned()).collect()
}
