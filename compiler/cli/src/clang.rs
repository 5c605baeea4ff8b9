//! C++, by way of clang++: it compiles for MIPS, whose layout and calls are Cpu0's, against our
//! headers, and gives LLVM IR.
//!
//! The headers are embedded, so each run writes them to a temporary folder. That folder's name
//! reaches no output: there it is `<cpu0>`, as for C.

use crate::arguments::STANDARD_INPUT;
use crate::invocation::{Invocation, Mode};
use crate::tools::CLANG;
use bstr::{ByteSlice, ByteVec};
use cpu0_driver::flags::{Flags, concerns_clang};
use cpu0_driver::{Compiler, Dependency, Error, Input, LARGEST_FILE, Options, Result};
use cpu0_isa::Endian;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

const BUILT_IN_FOLDER: &str = "<cpu0>";

/// There is one thread and no vector unit, each operation rounds, and this is neither Linux nor MIPS.
const FIXED: &str = "-x c++ -o - -nostdinc -msoft-float -fno-threadsafe-statics -fno-vectorize \
    -fno-slp-vectorize -ffp-contract=off -fno-stack-protector -fno-discard-value-names \
    -Wno-unknown-warning-option -Qunused-arguments -Umips -U_mips -U__mips -U__mips__ -Ulinux \
    -U__linux -U__linux__ -U__gnu_linux__ -Uunix -U__unix -U__unix__ -D__cpu0__ -D__cpu0cc__";

/// C's headers for what are keywords in C++.
const NEEDLESS: [&str; 4] = ["iso646.h", "stdalign.h", "stdbool.h", "stdnoreturn.h"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    Preprocessed,
    /// For the engine.
    Ir,
    /// For the user.
    Text,
    Bitcode,
}

/// What clang makes of the input. Its warnings and the headers that it read go to `compiler`.
pub(crate) fn run(
    invocation: &Invocation,
    compiler: &mut Compiler,
    input: &Input,
    goal: Goal,
) -> Result<Vec<u8>> {
    let folder = write_headers().map_err(|error| {
        Error::new(format!("cannot write the headers for clang++: {}", cpu0_files::cause(&error)))
    })?;
    let (headers, rule) = (folder.path().join("include"), folder.path().join("rule"));
    let mut words = words(invocation, &compiler.options, goal, &headers);
    // What came through a pipe cannot be read again.
    let is_file = input.path != Path::new(STANDARD_INPUT) && input.path.is_file();
    let source = if is_file { input.path.clone() } else { "-".into() };
    words.extend(["-MD", "-MT", "rule", "-MF"].map(OsString::from));
    words.extend([rule.clone(), source].map(OsString::from));

    let name = headers.to_string_lossy();
    let output = CLANG.run(invocation, input, &words, &input.contents).map_err(|mut error| {
        let text = &mut error.messages[0].text;
        *text = text.replace(&*name, BUILT_IN_FOLDER) + &advice(text);
        error
    })?;
    compiler.listings += &output.stderr.replace(&*name, BUILT_IN_FOLDER);
    let is_own = |path: &PathBuf| !path.starts_with(&headers) && *path != input.path;
    let preprocessor = &invocation.arguments.flags.preprocessor;
    let system = || preprocessor.system_folders.iter().chain(&preprocessor.last_folders);
    let included = prerequisites(&cpu0_files::read(&rule, LARGEST_FILE).unwrap_or_default());
    let included = included.into_iter().filter(is_own);
    let included = included
        .map(|path| Dependency { is_system: system().any(|it| path.starts_with(it)), path });
    compiler.dependencies.push((input.path.clone(), included.collect()));
    Ok(match goal {
        Goal::Preprocessed => output.stdout.replace(&*name, BUILT_IN_FOLDER),
        _ => output.stdout,
    })
}

/// Whoever includes `<iostream>` should learn that it is not merely misplaced.
fn advice(complaint: &str) -> String {
    let names = cpu0_runtime::cxx_headers().iter().map(|file| file.path);
    let names = Vec::from_iter(names.filter(|name| !name.ends_with(".h"))).join(" ");
    let is_wanted = complaint.contains("file not found");
    if is_wanted {
        format!("\nBesides C's headers there are only these: {names}")
    } else {
        String::new()
    }
}

/// C's headers get C's linkage here, so that they need not know of C++.
fn write_headers() -> io::Result<tempfile::TempDir> {
    let folder = tempfile::Builder::new().prefix("cpu0cc").tempdir()?;
    let write = |part: &str, name: &str, text: &str| {
        let path = folder.path().join("include").join(part).join(name);
        fs::create_dir_all(path.parent().expect("it lies in the folder"))?;
        fs::write(path, text)
    };
    for file in cpu0_runtime::headers() {
        let text = if NEEDLESS.contains(&file.path) { "" } else { file.text };
        write("c", file.path, &format!("extern \"C\" {{\n#line 1\n{text}\n}}\n"))?;
    }
    cpu0_runtime::cxx_headers().iter().try_for_each(|file| write("c++", file.path, file.text))?;
    Ok(folder)
}

fn words(invocation: &Invocation, options: &Options, goal: Goal, headers: &Path) -> Vec<OsString> {
    let (product, flags) = (&invocation.arguments.product, &invocation.arguments.flags);
    let Flags { language, preprocessor, .. } = flags;
    let is_little = options.endian == Some(Endian::Little);
    let chosen = [
        (!is_little, "--target=mips-unknown-linux-gnu"),
        (is_little, "--target=mipsel-unknown-linux-gnu"),
        (goal == Goal::Preprocessed, "-E"),
        (product.list_macros, "-dM"),
        (product.no_line_markers, "-P"),
        (matches!(goal, Goal::Ir | Goal::Text), "-S -emit-llvm"),
        (goal == Goal::Bitcode, "-c -emit-llvm"),
        // Messages and backtraces want the source's lines, which would clutter a printed analysis.
        (goal == Goal::Ir && invocation.mode != Mode::Print, "-gline-tables-only"),
        (goal != Goal::Ir && options.debug, "-g"),
        (product.clang_option.is_some(), "-Xclang -disable-O0-optnone"),
        (options.position_independent, "-fPIC"),
        (!options.position_independent, "-fno-pic"),
        (language.silent, "-w"),
        (true, FIXED),
    ];
    let chosen = chosen.into_iter().filter(|it| it.0).flat_map(|it| it.1.split_whitespace());
    let mut words = Vec::from_iter(chosen.map(str::to_owned));
    words.push(format!("-{:?}", options.optimiser.level));
    words.push(format!("-ffile-prefix-map={}={BUILT_IN_FOLDER}", headers.display()));
    words.extend(options.macros_for_clang());
    words.extend(
        language.standard.iter().filter(|it| it.contains("++")).map(|it| format!("-std={it}")),
    );
    words.extend(
        language.features.iter().filter(|it| concerns_clang(it)).map(|it| format!("-f{it}")),
    );
    words.extend(invocation.warnings.iter().map(|warning| match warning.as_str() {
        "pedantic-errors" => format!("-{warning}"),
        _ => format!("-W{warning}"),
    }));

    let built_in = ["c++", "c"].map(|part| headers.join(part));
    let paths: [(_, &[_]); 6] = [
        ("-iquote", &preprocessor.quote_folders),
        ("-I", &preprocessor.include_folders),
        ("-isystem", &preprocessor.system_folders),
        ("-isystem", if preprocessor.no_standard_headers { &[] } else { &built_in }),
        ("-idirafter", &preprocessor.last_folders),
        ("-include", &preprocessor.forced_includes),
    ];
    let paths = paths.into_iter().flat_map(|(option, paths)| {
        paths.iter().flat_map(move |path: &PathBuf| [option.into(), path.into()])
    });
    words.into_iter().map(OsString::from).chain(paths).collect()
}

/// The files after the colon of a rule for make.
fn prerequisites(rule: &[u8]) -> Vec<PathBuf> {
    let rule = rule.replace("\\\r\n", " ").replace("\\\n", " ").replace("\\ ", "\0");
    let unquote = |word: &[u8]| word.replace("\0", " ").replace("\\#", "#").replace("$$", "$");
    let words = rule.fields_with(|it| it.is_ascii_whitespace()).skip(1);
    words.map(|word| unquote(word).into_path_buf_lossy()).collect()
}
