//! LLVM's programs, which read what the engine cannot: C++ and bitcode.

use crate::clang::{self, Goal};
use crate::invocation::Invocation;
use bstr::ByteSlice;
use cpu0_command::{Cause, Command, Output};
use cpu0_driver::{Compiler, Error, Input, Language, Result};
use std::borrow::Cow;
use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

pub(crate) struct Tool {
    name: &'static str,
    /// The environment variable that may name another program.
    variable: &'static str,
    package: &'static str,
    /// What is true of the input that needs it.
    need: &'static str,
    /// Whether another version may succeed where one fails: none reads a later one's bitcode.
    tries_each: bool,
}

pub(crate) const CLANG: Tool = Tool {
    name: "clang++",
    variable: "CPU0_CLANG",
    package: "clang",
    need: "is C++",
    tries_each: false,
};
const DISASSEMBLER: Tool = Tool {
    name: "llvm-dis",
    variable: "CPU0_LLVM_DIS",
    package: "llvm",
    need: "is LLVM bitcode",
    tries_each: true,
};
const ASSEMBLER: Tool = Tool {
    name: "llvm-as",
    variable: "CPU0_LLVM_AS",
    need: "is to become bitcode",
    ..DISASSEMBLER
};

/// The input in a language that the engine reads.
pub(crate) fn translate<'a>(
    invocation: &Invocation,
    compiler: &mut Compiler,
    input: &'a Input,
) -> Result<Cow<'a, Input>> {
    let contents = match input.language {
        Language::Cxx => clang::run(invocation, compiler, input, Goal::Ir)?,
        Language::Bitcode => DISASSEMBLER.filter(invocation, input, &input.contents)?,
        _ => return Ok(Cow::Borrowed(input)),
    };
    Ok(Cow::Owned(Input { path: input.path.clone(), language: Language::Translated, contents }))
}

/// `-emit-llvm`: the input as LLVM's text, or as bitcode.
pub(crate) fn emit_llvm(
    invocation: &Invocation,
    compiler: &mut Compiler,
    input: &Input,
    is_bitcode: bool,
) -> Result<Vec<u8>> {
    let is_cxx = input.language == Language::Cxx;
    let text = if is_cxx {
        clang::run(invocation, compiler, input, Goal::Text)?
    } else {
        let input = translate(invocation, compiler, input)?;
        compiler.emit(std::slice::from_ref(&input), cpu0_driver::Notation::Llvm)?.into()
    };
    if !is_bitcode {
        Ok(text)
    } else if text.contains_str("\nmodule asm") {
        // LLVM writes bitcode only after it has assembled such text for the target, if it knows that.
        let text = text.replacen("\ntarget triple = \"mips", "\ntarget triple = \"cpu0", 1);
        ASSEMBLER.filter(invocation, input, &text)
    } else if is_cxx {
        // Its messages have been heard once already.
        clang::run(invocation, &mut compiler.fresh(compiler.options.clone()), input, Goal::Bitcode)
    } else {
        ASSEMBLER.filter(invocation, input, &text)
    }
}

impl Tool {
    fn filter(&self, invocation: &Invocation, input: &Input, bytes: &[u8]) -> Result<Vec<u8>> {
        Ok(self.run(invocation, input, &["-", "-o", "-"].map(OsString::from), bytes)?.stdout)
    }

    /// Runs it for the sake of `input`, with `bytes` on its standard input.
    pub fn run(
        &self,
        invocation: &Invocation,
        input: &Input,
        arguments: &[OsString],
        bytes: &[u8],
    ) -> Result<Output> {
        let Tool { name, variable, package, need, .. } = self;
        let limits = crate::commands::limits(invocation.arguments.command_seconds);
        let missing = |cause: &str| {
            let advice =
                format!("install the package '{package}', or name the program in {variable}");
            format!("{} {need}, which needs {name}, and {cause}; {advice}", input.name())
        };
        let mut complaint = None;
        for program in self.programs() {
            let command =
                Command::new([&program].into_iter().chain(arguments)).map_err(Error::new)?;
            let failure = match command.run(bytes, limits) {
                Ok(output) => return Ok(output),
                Err(failure) => failure,
            };
            let (program, cause, said) =
                (program.display(), &failure.cause, &failure.output.stderr);
            complaint.get_or_insert(match cause {
                Cause::NotStarted { .. } => missing(&format!("it {cause}")),
                _ => format!("{}: {program} {cause}\n{said}", input.name()).trim_end().to_owned(),
            });
            if !self.tries_each || matches!(cause, Cause::TimedOut(_) | Cause::Flooded { .. }) {
                break;
            }
        }
        Err(Error::new(complaint.unwrap_or_else(|| missing("there is none on the PATH"))))
    }

    /// What the variable names. Or else the program on the PATH, and then its versions there under
    /// Debian's names, such as `llvm-dis-14`, newest first.
    fn programs(&self) -> Vec<OsString> {
        if let Some(named) = env::var_os(self.variable).filter(|named| !named.is_empty()) {
            return vec![named];
        }
        let folders = env::var_os("PATH").unwrap_or_default();
        let entries = env::split_paths(&folders).flat_map(fs::read_dir).flatten().flatten();
        let version = |entry: fs::DirEntry| {
            entry.file_name().to_str()?.strip_prefix(self.name)?.strip_prefix('-')?.parse().ok()
        };
        let versions = std::collections::BTreeSet::<u32>::from_iter(entries.filter_map(version));
        let versioned = versions.iter().rev().map(|version| format!("{}-{version}", self.name));
        let names = [self.name.to_owned()].into_iter().chain(versioned);
        names.filter(|name| crate::commands::exists(Path::new(name))).map(OsString::from).collect()
    }
}
