//! The embedded C library, compiled on demand.
//!
//! An object is looked for in this process, then among those that the host has kept, and only then compiled.

use crate::error::{Result, gather};
use crate::formats::ANY_FORMAT;
use crate::{Compiler, Host, Input, MemoryFiles, Options};
use cpu0_elf::Object;
use cpu0_ir::Module;
use cpu0_runtime::File;
use cpu0_syntax::MacroOption;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::{Arc, LazyLock, Mutex};

/// The part of the start-up code that is written in C.
pub(crate) const START: &str = "__cpu0_start";
/// What it calls in place of `main` for `--call`.
pub(crate) const CALLER: &str = "__cpu0_call";

/// By [`Runtime::key`].
static COMPILED: LazyLock<Mutex<FxHashMap<String, Arc<Object>>>> = LazyLock::new(Mutex::default);

/// The library for one target.
pub(crate) struct Runtime {
    /// What it is compiled with, whatever the program is.
    options: Options,
    host: Arc<dyn Host>,
    with_startup: bool,
    with_library: bool,
    replaces_main: bool,
    /// See [`crate::formats`].
    pub takes_any_format: bool,
}

impl Runtime {
    pub fn new(compiler: &Compiler) -> Runtime {
        let program = &compiler.options;
        let mut options = Options {
            cpu: program.cpu,
            endian: Some(program.byte_order()),
            opcodes: program.opcodes,
            abi: program.abi,
            empty_delay_slots: program.empty_delay_slots,
            // The names of its own variables must not compete with the program's.
            strip: true,
            ..Options::default()
        };
        options.optimiser.level = cpu0_opt::Level::O2;
        options.optimiser.tune = program.optimiser.tune;
        options.optimiser.missing = program.optimiser.missing;
        // Freestanding, or the loop in `memcpy` might become a call of `memcpy`.
        options.optimiser.freestanding = true;
        options.language.freestanding = true;
        options.language.no_strict_aliasing = true;
        Runtime {
            options,
            host: compiler.host.clone(),
            with_startup: !program.no_startup,
            with_library: !program.no_library,
            replaces_main: program.call.is_some(),
            takes_any_format: false,
        }
    }

    /// The files that define any of the names, each once.
    pub fn sources(&self, names: &[&str]) -> Vec<&'static File> {
        let is_linked = |name| if name == "_start" { self.with_startup } else { self.with_library };
        let wanted = names.iter().filter(|&&name| is_linked(name) || self.is_instruction(name));
        let files = wanted.filter_map(|name| cpu0_runtime::source_defining(name));
        files.sorted_by_key(|file| file.path).dedup_by(|one, next| one.path == next.path).collect()
    }

    /// Whether it stands in for an instruction that the core lacks, and so is no part of the library
    /// that `-nostdlib` leaves out.
    fn is_instruction(&self, name: &str) -> bool {
        let missing = self.options.optimiser.missing;
        match name {
            "__mulsi3" | "__umulsidi3" => missing.multiplier,
            "__divsi3" | "__modsi3" | "__udivsi3" | "__umodsi3" => missing.divider,
            _ => false,
        }
    }

    /// The objects that define any of the names.
    pub fn objects(&self, names: &[&str]) -> Result<Vec<Arc<Object>>, cpu0_elf::Errors> {
        let files = self.sources(names);
        let found: Vec<_> = files.iter().map(|file| self.find(file)).collect();
        if found.iter().all(Option::is_some) {
            return Ok(found.into_iter().flatten().collect());
        }
        let jobs = files.into_par_iter().zip(found).with_max_len(1);
        let objects = jobs.map(|(file, found)| found.map_or_else(|| self.compile(file), Ok));
        let complaint = |error| format!("the runtime cannot be compiled for this target:\n{error}");
        gather(objects.collect::<Vec<_>>()).map_err(|it| cpu0_elf::Error::new(complaint(it)).into())
    }

    /// A C file of the library as unoptimised IR.
    pub fn module(&self, file: &File) -> Result<Module> {
        self.compiler(file).to_ir(&input(file))
    }

    fn find(&self, file: &File) -> Option<Arc<Object>> {
        let key = self.key(file);
        let known = COMPILED.lock().expect("no holder panics").get(&key).cloned();
        known.or_else(|| {
            let object = Object::from_elf(&input(file).name(), &self.host.kept(&key)?).ok()?;
            Some(remember(key, object))
        })
    }

    fn compile(&self, file: &File) -> Result<Arc<Object>> {
        let mut input = input(file);
        if self.is_s32() && file.path.ends_with(".s") {
            // On the first line, so that the others keep their numbers.
            input = Input::new(input.path, format!(".set .Ls32, 1; {}", file.text));
        }
        let bytes = self.compiler(file).to_object(&input)?.to_elf();
        let key = self.key(file);
        self.host.keep(&key, &bytes);
        // By way of the bytes, so that a cold cache gives the same program as a warm one.
        Ok(remember(key, Object::from_elf(&input.name(), &bytes).expect("we read what we write")))
    }

    fn compiler(&self, file: &File) -> Compiler {
        let mut options = self.options.clone();
        if self.renames_main_in(file) {
            options.preprocessor.macros.push(MacroOption::Define(format!("main={CALLER}")));
        }
        if self.extends_formats_in(file) {
            options.preprocessor.macros.push(MacroOption::Define(ANY_FORMAT.into()));
        }
        Compiler::with_host(options, Arc::new(MemoryFiles::default()))
    }

    fn is_s32(&self) -> bool {
        self.options.abi == Some(cpu0_isa::Abi::S32)
    }

    fn renames_main_in(&self, file: &File) -> bool {
        let is_start =
            || cpu0_runtime::source_defining(START).is_some_and(|it| it.path == file.path);
        self.replaces_main && is_start()
    }

    fn extends_formats_in(&self, file: &File) -> bool {
        self.takes_any_format && file.text.contains(ANY_FORMAT)
    }

    /// A file name that holds all that the object depends on, but for the compiler itself.
    fn key(&self, file: &File) -> String {
        let Options { cpu, opcodes, empty_delay_slots, .. } = self.options;
        let (order, tune) = (self.options.byte_order(), self.options.optimiser.tune);
        let nops = if empty_delay_slots { "-nops" } else { "" };
        let call = if self.renames_main_in(file) { "-call" } else { "" };
        let missing = self.options.optimiser.missing;
        let mul = if missing.multiplier { "-nomul" } else { "" };
        let div = if missing.divider { "-nodiv" } else { "" };
        let abi = if self.is_s32() { "-s32" } else { "" };
        let any = if self.extends_formats_in(file) { "any-" } else { "" };
        let name = any.to_owned() + &file.path.replace('/', "-");
        format!("{cpu}-{order}-{opcodes}-{tune:?}{nops}{mul}{div}{abi}{call}-{name}.o")
    }
}

fn input(file: &File) -> Input {
    Input::new(format!("<runtime>/{}", file.path), file.text)
}

fn remember(key: String, object: Object) -> Arc<Object> {
    COMPILED.lock().expect("no holder panics").entry(key).or_insert(Arc::new(object)).clone()
}
