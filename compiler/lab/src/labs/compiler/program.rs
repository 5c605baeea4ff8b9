//! The input of a compiler lab.

use std::sync::Arc;

use cpu0_driver::{Compiler, Input, MemoryFiles, Options};
use cpu0_ir::{Module, text};

use super::run::Arguments;
use crate::frame::{Failure, File, Submission};

/// The function that is called when a program is run. It takes two words and returns one.
pub const ENTRY: &str = "f";

/// A well-formed module with no unreachable block and no internal function.
#[derive(Clone)]
pub struct Program {
    pub module: Module,
    pub arguments: Vec<Arguments>,
    /// Whether the student is promised that each loop has a preheader.
    pub has_preheaders: bool,
}

impl Program {
    pub fn compile(source: &str, passes: &[&str], arguments: Vec<Arguments>) -> Program {
        let module = compiler(Options::default()).to_ir(&Input::new("lab.c", source));
        let mut module = module.expect("the lab's programs compile");
        module.functions.iter_mut().for_each(super::shrink::remove_unreachable_blocks);
        // The text has no source locations, which would only be noise to a student.
        let module = text::parse(text::print(&after(passes, module)));
        let has_preheaders = passes.contains(&"preheaders");
        Program { module: module.expect("we read what we write"), arguments, has_preheaders }
    }

    /// Gives the module to the student's command.
    pub fn ask(&self, submission: &Submission) -> Result<Vec<u8>, Failure> {
        submission.run_as_filter(cpu0_json::module_to_json(&self.module).as_bytes())
    }

    pub fn text(&self) -> String {
        let whole = text::print(&self.module);
        whole.split_once("\n\n").map_or(&*whole, |(_heading, rest)| rest).trim().into()
    }

    pub fn files(&self) -> Vec<File> {
        vec![
            self.file_of_text(),
            File::new("failing.json", cpu0_json::module_to_json(&self.module)),
        ]
    }

    pub fn file_of_text(&self) -> File {
        File::new("failing.ir", text::print(&self.module))
    }
}

/// One that can read no file.
pub fn compiler(options: Options) -> Compiler {
    Compiler::with_host(options, Arc::new(MemoryFiles::default()))
}

/// The module after these built-in passes, and no others.
pub fn after(passes: &[&str], mut module: Module) -> Module {
    let mut options = cpu0_opt::Options::default();
    let passes = passes.iter().map(|name| options.find_pass(name).expect("it is built in"));
    options.passes = Some(passes.collect());
    (options.level, options.stop_before_legalise) = (cpu0_opt::Level::O2, true);
    cpu0_opt::optimise(&mut module, &options).expect("a built-in pass does not fail");
    module
}

pub fn nonsense(cause: impl std::fmt::Display) -> Failure {
    Failure::new("nonsense", format!("the answer is refused: {cause}"))
}
