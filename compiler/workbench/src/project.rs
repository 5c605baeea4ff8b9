//! The user's files, and all that can be made of them.

use std::sync::Arc;

use cpu0_driver::{Compiler, Error, Input, Language, Message, Notation, Place};
use cpu0_driver::{Reference, Severity};
use cpu0_elf::Executable;
use cpu0_sim::Run;
use serde_json::{Value, json};
#[cfg(target_family = "wasm")]
use wasm_bindgen::prelude::wasm_bindgen;

use crate::library::FilesAndLibrary;
use crate::listing::Listing;
use crate::settings::{Gait, Settings};
use crate::{Result, Session, from_json, sentence};

/// Of all the files together.
const MOST_BYTES: usize = 4 << 20;
const MOST_MESSAGES: usize = 200;
/// Where an ELF header has its type, which for an executable is 2 in either byte order.
const ELF_TYPE: std::ops::Range<usize> = 16..18;

#[cfg_attr(target_family = "wasm", wasm_bindgen)]
pub struct Project {
    files: Vec<Input>,
    settings: Settings,
    program: Option<Vec<u8>>,
}

#[cfg_attr(target_family = "wasm", wasm_bindgen)]
impl Project {
    pub fn with_settings(settings: &str) -> Result<Project> {
        Ok(Project { files: Vec::new(), settings: from_json(settings)?, program: None })
    }

    pub fn add(&mut self, name: &str, contents: Vec<u8>) {
        self.files.push(Input::new(name, contents));
    }

    /// Gives the messages, and the listing if there is a program that can start.
    pub fn build(&mut self) -> String {
        let (mut messages, mut printed) = (Vec::new(), String::new());
        let built = self.compiler().and_then(|mut compiler| {
            let program = self.link(&mut compiler, &mut printed);
            messages = compiler.warnings;
            printed.insert_str(0, &compiler.listings);
            let program = program?;
            Ok((self.list(&program)?, program))
        });
        let built = built.map_err(|error| messages.extend(error.messages));
        let listing;
        (listing, self.program) = built.ok().unzip();
        messages.sort_by_key(|message| message.severity != Severity::Error);
        let messages = Vec::from_iter(messages.iter().take(MOST_MESSAGES).map(described));
        json!({ "messages": messages, "listing": listing, "printed": printed }).to_string()
    }

    /// What the latest build made.
    pub fn program(&self) -> Option<Vec<u8>> {
        self.program.clone()
    }

    /// Builds the program, and starts a run of it that is held to the source in the settings.
    pub fn start_against(&self, gait: &str) -> Result<Session> {
        let linked = self.compiler().and_then(|mut it| self.link_inputs(&mut it));
        let (executable, reference) = linked.map_err(sentence)?;
        let reference = reference.ok_or("no file has been chosen to check against")?;
        Session::checked(&executable.to_elf(), &reference, self.settings.clone(), from_json(gait)?)
    }

    /// One of `explain`, `assembly`, `ir`, `llvm` and `hex`, as `cpu0cc` would write it.
    pub fn product(&self, kind: &str) -> Result<String> {
        self.make(kind).map_err(sentence)
    }
}

impl Project {
    fn make(&self, kind: &str) -> cpu0_driver::Result<String> {
        let (mut compiler, mut inputs) = (self.compiler()?, self.inputs());
        if kind == "hex" {
            return self.link_inputs(&mut compiler)?.0.to_hex().map_err(Error::new);
        }
        inputs.retain(|input| input.language.has_ir());
        if inputs.is_empty() {
            return Err(Error::new("only C, .ir and .ll files go through the compiler's passes"));
        }
        // These are for reading, and the records of `-g` would bury the code.
        compiler.options.debug = false;
        match kind {
            "explain" => compiler.explain(&inputs),
            "ir" => compiler.emit(&inputs, Notation::Ir),
            "llvm" => compiler.emit(&inputs, Notation::Llvm),
            "assembly" => {
                let mut module = compiler.to_joined_ir(&inputs)?;
                compiler.optimise(&mut module)?;
                Ok(compiler.to_assembly(&module)?.to_string())
            }
            _ => Err(Error::new(format_args!("there is no product `{kind}`"))),
        }
    }

    fn compiler(&self) -> cpu0_driver::Result<Compiler> {
        if self.files.iter().map(|file| file.contents.len()).sum::<usize>() > MOST_BYTES {
            let limit = MOST_BYTES >> 20;
            return Err(Error::new(format!(
                "the files have more than {limit} MiB in all, which needs cpu0cc"
            )));
        }
        let files = self.files.iter().map(|file| (file.path.clone(), file.contents.clone()));
        let host = FilesAndLibrary(files.collect());
        Ok(Compiler::with_host(self.settings.for_compiler()?, Arc::new(host)))
    }

    /// Headers, machine files and the like are only there to be read.
    fn inputs(&self) -> Vec<Input> {
        let is_input = |file: &&Input| match file.language {
            Language::Binary => {
                cpu0_image::is_elf(&file.contents) || has_suffix(file, "a") || is_program(file)
            }
            _ => !has_suffix(file, "h"),
        };
        self.files.iter().filter(is_input).cloned().collect()
    }

    fn link(&self, compiler: &mut Compiler, map: &mut String) -> cpu0_driver::Result<Vec<u8>> {
        let inputs = self.inputs();
        match (inputs.iter().find(|input| is_program(input)), inputs.len()) {
            (_, 0) => Err(Error::new("there is nothing to build; add a .c, .s, .ir or .ll file")),
            (Some(program), 1) => {
                let loaded = self.settings.load(&program.contents);
                loaded.map_err(|cause| Error::new(format!("{}: {cause}", program.name())))?;
                Ok(program.contents.clone())
            }
            (Some(program), _) => Err(Error::new(format_args!(
                "{} is a whole program, and cannot be linked with the other files",
                program.name()
            ))),
            (None, _) => {
                let (executable, _) = self.link_inputs(compiler)?;
                *map += executable.map().unwrap_or_default();
                Ok(executable.to_elf())
            }
        }
    }

    /// The source that the other files are checked against is not linked.
    fn link_inputs(
        &self,
        compiler: &mut Compiler,
    ) -> cpu0_driver::Result<(Executable, Option<Reference>)> {
        let Some(name) = &self.settings.against else {
            return Ok((compiler.link(&self.inputs())?, None));
        };
        let (source, inputs): (Vec<_>, Vec<_>) =
            self.inputs().into_iter().partition(|it| it.name() == *name);
        if source.is_empty() {
            return Err(Error::new(format!("there is no source {name} to check against")));
        } else if inputs.is_empty() {
            return Err(Error::new(format!(
                "add the assembly or the object that was made of {name}"
            )));
        }
        let (executable, reference) = compiler.link_against(&inputs, &source)?;
        Ok((executable, Some(reference)))
    }

    fn list(&self, program: &[u8]) -> cpu0_driver::Result<Listing> {
        self.settings.model().map_err(|error| {
            let (line, column) = (error.line as u32, error.column as u32);
            let place = Place { file: self.settings.machine.clone(), line, column, excerpt: None };
            let place = Some(place).filter(|_| line > 0);
            Error { messages: vec![Message::new(Severity::Error, place, error.message)] }
        })?;
        let image = self.settings.load(program).map_err(Error::new)?;
        let options = self.settings.for_simulator(&image, Gait::Fast).map_err(Error::new)?;
        Ok(Listing::of(Run::new(image, options).map_err(Error::new)?.machine()))
    }
}

fn has_suffix(file: &Input, suffix: &str) -> bool {
    file.path.extension().is_some_and(|own| own.eq_ignore_ascii_case(suffix))
}

fn is_program(file: &Input) -> bool {
    let is_executable = matches!(file.contents.get(ELF_TYPE), Some([0, 2] | [2, 0]));
    has_suffix(file, "hex") || cpu0_image::is_elf(&file.contents) && is_executable
}

fn described(message: &Message) -> Value {
    let place = message.place.as_ref().map(|Place { file, line, column, excerpt }| {
        let marked = excerpt.as_ref().and_then(|(text, range)| text.get(range.clone()));
        json!({ "file": file, "line": line, "column": column, "marked": marked })
    });
    let severity = match message.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note | Severity::Hint => "info",
    };
    let notes = Vec::from_iter(message.notes.iter().map(described));
    json!({ "severity": severity, "text": message.text, "place": place, "notes": notes })
}
