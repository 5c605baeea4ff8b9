//! What running a C program cannot show: the shape of its IR, its description for debuggers, the
//! hints of its diagnostics, and the limits. `testsuite/language` tests what programs mean.

mod debug;
mod hints;
mod limits;
mod lowering;

use std::io;
use std::path::Path;

use cpu0_ir::{Function, Module};
use cpu0_sema::{Options, Translation};

struct NoFiles;

impl cpu0_syntax::Files for NoFiles {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

fn translate(source: &str, options: &Options) -> Translation {
    let parsed =
        cpu0_syntax::preprocess(Path::new("test.c"), source.into(), &Default::default(), &NoFiles)
            .parse();
    cpu0_sema::translate(&parsed.ast.expect("the source parses"), &parsed.sources, options)
}

fn lower_with(source: &str, options: &Options) -> Module {
    let Translation { module, diagnostics } = translate(source, options);
    let module = module.unwrap_or_else(|| panic!("{diagnostics:?}"));
    cpu0_ir::verify(&module).unwrap();
    module
}

fn lower(source: &str) -> Module {
    lower_with(source, &Options::default())
}

fn function<'a>(module: &'a Module, name: &str) -> &'a Function {
    module.functions.iter().find(|function| module.name_of(function) == name).unwrap()
}
