//! `--call`: a small C function takes the place of `main`, calls the symbol and prints its result.

use crate::error::{Error, Result};
use crate::program::Parts;
use crate::{Compiler, Input, Options};
use cpu0_ir::{Linkage, Parameter, Signature, Type};
use cpu0_text::did_you_mean;

/// What the start-up code calls in place of `main`.
pub(crate) const CALLER: &str = "__cpu0_call";

/// A function to call in place of `main`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub symbol: String,
    pub arguments: Vec<i64>,
}

impl std::str::FromStr for Call {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Call, String> {
        let integer = |word: &str| {
            let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
            let magnitude = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
                Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16),
                None => digits.parse(),
            };
            magnitude
                .map(|magnitude| (magnitude as i64).wrapping_mul(sign))
                .map_err(|_| format!("'{word}' is not an integer"))
        };
        let mut words = text.split(',').map(str::trim);
        let symbol = words
            .next()
            .filter(|symbol| !symbol.is_empty())
            .ok_or("expected a function's name")?
            .to_owned();
        Ok(Call { symbol, arguments: words.map(integer).collect::<std::result::Result<_, _>>()? })
    }
}

impl Compiler {
    pub(crate) fn add_caller(&mut self, parts: &mut Parts) -> Result<()> {
        let Some(call) = &self.options.call else { return Ok(()) };
        let symbol = find_symbol(&call.symbol, parts).map_err(Error::new)?;
        // Nothing says what a function in an object takes, so that gets and gives plain integers.
        let signature = expose(&symbol, parts).unwrap_or_else(|| Signature {
            parameters: call
                .arguments
                .iter()
                .map(|&value| Parameter::Scalar(integer_type(value)))
                .collect(),
            result: Type::I32,
            variadic: false,
        });
        let source = caller_source(call, &symbol, &signature).map_err(Error::new)?;
        let options = Options { endian: self.options.endian, ..Options::default() };
        let module = self.fresh(options).to_ir(&Input::new("<--call>.c", source))?;
        parts.modules.push(("--call".to_owned(), module));
        Ok(())
    }
}

fn integer_type(value: i64) -> Type {
    if i32::try_from(value).is_ok() || u32::try_from(value).is_ok() { Type::I32 } else { Type::I64 }
}

/// The symbol of that name or, failing that, the one C++ function of that name.
fn find_symbol(name: &str, parts: &Parts) -> std::result::Result<String, String> {
    let compiled = parts
        .modules
        .iter()
        .flat_map(|(_, module)| module.functions.iter().map(|body| module.name_of(body)));
    let defined: Vec<_> =
        compiled.chain(parts.binaries().flat_map(|object| object.defined_names())).collect();
    if defined.contains(&name) {
        return Ok(name.to_owned());
    }
    let mangled = format!("_Z{}{name}", name.len());
    match Vec::from_iter(defined.iter().copied().filter(|symbol| symbol.starts_with(&mangled)))[..]
    {
        [symbol] => Ok(symbol.to_owned()),
        [] if cpu0_runtime::source_defining(name).is_some() => Ok(name.to_owned()),
        [] => Err(format!(
            "--call: no input exports a function '{name}'{}",
            did_you_mean(name, defined)
        )),
        ref several => {
            Err(format!("--call: '{name}' is overloaded; choose among {}", several.join(", ")))
        }
    }
}

/// The signature of a function that is defined in a module. It is made external if it was not.
fn expose(name: &str, parts: &mut Parts) -> Option<Signature> {
    let definitions = parts.modules.iter_mut().filter_map(|(_, module)| {
        let symbol = module.functions.iter().find(|body| module.name_of(body) == name)?.symbol;
        Some(&mut module.symbols[symbol])
    });
    let symbol = definitions.min_by_key(|symbol| symbol.linkage == Linkage::Internal)?;
    if symbol.linkage == Linkage::Internal {
        symbol.linkage = Linkage::External;
    }
    // The function itself is to run, not what is left of it after folding these arguments in.
    symbol.keep = true;
    if let cpu0_ir::SymbolKind::Function(_, attributes) = &mut symbol.kind {
        attributes.inlining = cpu0_ir::Inlining::Never;
    }
    symbol.signature().cloned()
}

fn caller_source(
    call: &Call,
    symbol: &str,
    signature: &Signature,
) -> std::result::Result<String, String> {
    let (wanted, given) = (signature.parameters.len(), call.arguments.len());
    if given < wanted || given > wanted && !signature.variadic {
        let note = match given + 1 == wanted && may_return_struct(signature) {
            true => ", or else it returns a struct, which --call cannot print",
            false => "",
        };
        return Err(format!(
            "--call: '{}' takes {wanted} argument(s), not {given}{note}",
            call.symbol
        ));
    }
    let mut parameters = Vec::new();
    let mut arguments = Vec::new();
    for (position, &value) in call.arguments.iter().enumerate() {
        let ty = match signature.parameters.get(position) {
            Some(Parameter::ByValue { .. }) => {
                return Err(format!("--call: '{}' takes a struct", call.symbol));
            }
            Some(&Parameter::Scalar(Type::I32 | Type::Ptr)) if integer_type(value) == Type::I64 => {
                return Err(format!("--call: {value} does not fit in 32 bits"));
            }
            Some(&Parameter::Scalar(ty)) => ty,
            None => integer_type(value),
        };
        parameters.extend((position < wanted).then_some(spelling(ty).0));
        arguments.push(format!("({})(long long){value:#x}ull", spelling(ty).0));
    }
    if signature.variadic || parameters.is_empty() {
        parameters.push(if signature.variadic { "..." } else { "void" });
    }
    let (result, conversion) = spelling(signature.result);
    let value = format!("callee({})", arguments.join(", "));
    let statement = conversion
        .map_or(value.clone(), |conversion| format!("printf(\"{conversion}\\n\", {value})"));
    let label: String = symbol.bytes().map(|byte| format!("\\{byte:03o}")).collect();
    Ok(format!(
        "int printf(const char *, ...);\n{result} callee({}) __asm__(\"{label}\");\nint {CALLER}(void) {{ {statement}; return 0; }}\n",
        parameters.join(", ")
    ))
}

/// In the IR, a struct is returned through a first parameter that is a pointer like any other.
fn may_return_struct(signature: &Signature) -> bool {
    signature.parameters.first() == Some(&Parameter::Scalar(Type::Ptr))
        && matches!(signature.result, Type::Ptr | Type::Void)
}

/// A type in C, and its conversion for `printf`.
fn spelling(ty: Type) -> (&'static str, Option<&'static str>) {
    match ty {
        Type::Void => ("void", None),
        Type::I64 => ("long long", Some("%lld")),
        Type::F32 => ("float", Some("%.9g")),
        Type::F64 => ("double", Some("%.17g")),
        Type::Ptr => ("void *", Some("%p")),
        _ => ("int", Some("%d")),
    }
}
