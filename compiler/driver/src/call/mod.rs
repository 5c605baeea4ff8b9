//! `--call`: a small C function takes the place of `main`, calls the symbol and prints its result.
//!
//! The function's type comes from its definition in C or IR, from the record in its object, or from
//! the library's source. Failing those, the user states it, or a C++ name tells a part of it. Of
//! plain assembly nothing is known, and it gets and gives words.

mod caller;
mod request;

use crate::error::{Error, Result};
use crate::parts::Parts;
use crate::runtime::{CALLER, Runtime};
use crate::{Compiler, Input, Options};
use caller::{OF_UNSURE_SIGN, own_type, parts_of};
use cpu0_dwarf::function_type;
use cpu0_ir::{Inlining, Linkage, Module, SymbolData, SymbolKind};
use cpu0_text::did_you_mean;
use itertools::Itertools;

pub use request::Call;

impl Compiler {
    pub(crate) fn add_caller(&mut self, parts: &mut Parts) -> Result<()> {
        let Some(call) = &self.options.call else { return Ok(()) };
        let symbol = find_symbol(&call.name, parts).map_err(refusal)?;
        let ty = match (self.known_type(&symbol, parts)?, &call.prototype) {
            (Some(known), None) => known,
            (None, None) => self.assumed_type(call, &symbol)?,
            (known, Some(prototype)) => {
                let stated = self.declared_type(prototype, &call.name)?;
                if let Some(known) = known.filter(|known| !agree(known, &stated)) {
                    return Err(refusal(format!("'{}' is {known}, not {stated}", call.name)));
                }
                stated
            }
        };
        let source = caller::source(call, &symbol, &ty).map_err(refusal)?;
        parts.modules.push(("--call".to_owned(), self.translate_own(source)?));
        Ok(())
    }

    fn translate_own(&self, source: String) -> Result<Module> {
        let options = Options { endian: self.options.endian, ..Options::default() };
        self.fresh(options).to_ir(&Input::new("<--call>.c", source))
    }

    /// The type of the definition that the linker will choose, if that tells it.
    fn known_type(&self, symbol: &str, parts: &mut Parts) -> Result<Option<String>> {
        let object = parts.binaries().find(|it| it.defined_names().any(|name| name == symbol));
        let recorded = object.map(|object| object.function_type(symbol).map(str::to_owned));
        let definitions = parts.modules.iter_mut().filter_map(|it| definition(&mut it.1, symbol));
        let mut definitions = Vec::from_iter(definitions);
        definitions
            .sort_by_key(|it| (it.linkage == Linkage::Internal, it.linkage == Linkage::Weak));
        match (&mut definitions[..], recorded) {
            ([data, ..], _) if data.linkage == Linkage::External => Ok(expose(data)),
            (_, Some(recorded)) => Ok(recorded),
            ([data, _, ..], None) if data.linkage == Linkage::Internal => {
                Err(refusal(format!("several files have a static function '{symbol}'")))
            }
            ([data, ..], None) => Ok(expose(data)),
            ([], None) => self.library_type(symbol).map(Some),
        }
    }

    fn library_type(&self, symbol: &str) -> Result<String> {
        let file = cpu0_runtime::source_defining(symbol).filter(|file| file.path.ends_with(".c"));
        let module = file.map(|file| Runtime::new(self).module(file)).transpose()?;
        let ty = module.and_then(|mut module| function_type(definition(&mut module, symbol)?));
        ty.ok_or_else(|| refusal(format!("the library's '{symbol}' is no function of C")))
    }

    /// The type that a declaration in C gives to `name`.
    fn declared_type(&self, declaration: &str, name: &str) -> Result<String> {
        let module = self.translate_own(format!(
            "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n#line 1\n\
             {declaration};\n__typeof__({name}) *{CALLER};\n"
        ))?;
        let ty = module.find(CALLER).and_then(|pointer| function_type(&module.symbols[pointer]));
        ty.ok_or_else(|| refusal(format!("'{declaration}' declares no function")))
    }

    /// A function that takes nothing wider than a word is taken to return an `int`.
    fn assumed_type(&self, call: &Call, symbol: &str) -> Result<String> {
        let (spelling, ty) = match demangled(symbol) {
            Some((_, parameters)) => {
                let ty = self.declared_type(&format!("int callee({parameters})"), "callee");
                (parameters, ty.ok())
            }
            None => {
                let types = call.arguments.iter().map(own_type).join(",");
                ("long long, double".into(), Some(format!("word({types})")))
            }
        };
        let is_wide = |ty: &&str| ["quad", "int64_t", "uint64_t", "float", "double"].contains(ty);
        match ty.as_deref().map(parts_of) {
            Some((_, parameters)) if !parameters.iter().any(is_wide) => {
                let result = if parameters.contains(&"uint32_t") { OF_UNSURE_SIGN } else { "word" };
                Ok(format!("{result}({})", parameters.join(",")))
            }
            _ => Err(refusal(format!(
                "nothing tells the whole type of '{0}'; state its type, as in \
                 --call='double {0}({spelling}),…'",
                call.name
            ))),
        }
    }
}

fn refusal(cause: String) -> Error {
    Error::new(format!("--call: {cause}"))
}

/// Whether a stated type is the known one. The IR's types leave sign and narrowness open.
fn agree(known: &str, stated: &str) -> bool {
    let ((known_result, known), (stated_result, stated)) = (parts_of(known), parts_of(stated));
    let fits = |known: &str, stated: &str| match known {
        "quad" => stated.ends_with("int64_t"),
        "word" => stated == "bool" || stated.ends_with("_t") && !stated.ends_with("64_t"),
        _ => known == stated,
    };
    fits(known_result, stated_result)
        && known.len() == stated.len()
        && known.into_iter().zip(stated).all(|(known, stated)| fits(known, stated))
}

/// The name and the parameters of a C++ function.
fn demangled(symbol: &str) -> Option<(String, String)> {
    let text = cpu0_text::demangle(symbol)?;
    let (name, parameters) = text.strip_suffix(')')?.split_once('(')?;
    Some((name.to_owned(), parameters.to_owned()))
}

/// The symbol of that name or, failing that, the one C++ function of that name.
fn find_symbol(name: &str, parts: &Parts) -> Result<String, String> {
    let modules = parts.modules.iter().map(|part| &part.1);
    let compiled =
        modules.flat_map(|it| functions(it).map(move |symbol| &*it.symbols[symbol].name));
    let defined = compiled.chain(parts.binaries().flat_map(|it| it.defined_names())).collect_vec();
    if defined.contains(&name) {
        return Ok(name.to_owned());
    }
    let mangled = format!("_Z{}{name}", name.len());
    match defined.iter().copied().filter(|it| it.starts_with(&mangled)).collect_vec()[..] {
        [symbol] => Ok(symbol.to_owned()),
        [] if cpu0_runtime::source_defining(name).is_some() => Ok(name.to_owned()),
        [] => Err(format!("no input exports a function '{name}'{}", did_you_mean(name, defined))),
        ref several => Err(format!("'{name}' is overloaded; choose among {}", several.join(", "))),
    }
}

/// Those that it defines, by a body or as aliases.
fn functions(module: &Module) -> impl Iterator<Item = cpu0_ir::Symbol> {
    let aliases =
        module.symbols.iter().filter(|(_, it)| it.alias.is_some() && it.signature().is_some());
    module.functions.iter().map(|body| body.symbol).chain(aliases.map(|(symbol, _)| symbol))
}

fn definition<'a>(module: &'a mut Module, name: &str) -> Option<&'a mut SymbolData> {
    let symbol = functions(module).find(|&symbol| module.symbols[symbol].name == name)?;
    Some(&mut module.symbols[symbol])
}

/// Lets the caller reach a function, and gives its type.
fn expose(function: &mut SymbolData) -> Option<String> {
    if function.linkage == Linkage::Internal {
        function.linkage = Linkage::External;
    }
    // The function itself is to run, not what is left of it after folding these arguments in.
    function.keep = true;
    if let SymbolKind::Function(_, attributes) = &mut function.kind {
        attributes.inlining = Inlining::Never;
    }
    function_type(function)
}
