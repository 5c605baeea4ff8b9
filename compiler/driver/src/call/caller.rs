//! Writes the C function that makes the call and prints its result.
//!
//! Types come in the notation of `.cpu0.types`, as in `double(int32_t,pointer)`. Its words are
//! made types of C, so C converts the arguments.

use super::request::{Argument, Call};
use crate::runtime::CALLER;

/// The result of a function that takes unsigned numbers, and may well return one.
pub(super) const OF_UNSURE_SIGN: &str = "unsure";

const PRELUDE: &str = "#include <stdbool.h>\n#include <stdint.h>\n#include <stdio.h>\n\
    typedef void *pointer; typedef int word, unsure; typedef long long quad;\n";

/// The result, and the parameters with any `...`.
pub(super) fn parts_of(ty: &str) -> (&str, Vec<&str>) {
    let (result, parameters) = ty.trim_end_matches(')').split_once('(').unwrap_or((ty, ""));
    (result, parameters.split_terminator(',').collect())
}

pub(super) fn source(call: &Call, symbol: &str, ty: &str) -> Result<String, String> {
    let (result, parameters) = parts_of(ty);
    check_shape(call, result, &parameters)?;
    let arguments = call.arguments.iter().enumerate().map(|(position, argument)| {
        passed(argument, parameters.get(position).copied().unwrap_or("..."))
            .map_err(|cause| format!("argument {} of '{}' {cause}", position + 1, call.name))
    });
    let value = format!("callee({})", arguments.collect::<Result<Vec<_>, _>>()?.join(", "));
    let print = |conversion| format!("printf(\"{conversion}\\n\", {value});");
    let statement = match result {
        "void" => format!("{value};"),
        "float" => print("%.9g"),
        "double" => print("%.17g"),
        "pointer" => print("%p"),
        "uint32_t" => print("%u"),
        "uint64_t" => print("%llu"),
        "int64_t" | "quad" => print("%lld"),
        OF_UNSURE_SIGN => format!(
            "int result = {value}; if (result >= 0) printf(\"%d\\n\", result); else {{ fprintf(stderr, \
             \"--call: the result is %d or %u; state the function's type in place of its name\\n\", \
             result, result); return 1; }}"
        ),
        _ => print("%d"),
    };
    let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
    let label: String = symbol.bytes().map(|byte| format!("\\{byte:03o}")).collect();
    Ok(format!(
        "{PRELUDE}{result} callee({parameters}) __asm__(\"{label}\");\n\
         int {CALLER}(void) {{ {statement} return 0; }}\n"
    ))
}

fn check_shape(call: &Call, result: &str, parameters: &[&str]) -> Result<(), String> {
    let (name, is_variadic) = (&call.name, parameters.last() == Some(&"..."));
    let (wanted, given) = (parameters.len() - usize::from(is_variadic), call.arguments.len());
    if result == "struct" {
        Err(format!("'{name}' returns a struct, which --call cannot print"))
    } else if parameters.contains(&"struct") {
        Err(format!("'{name}' takes a struct, which --call cannot pass"))
    } else if given < wanted || given > wanted && !is_variadic {
        Err(format!("'{name}' takes {wanted} argument(s), not {given}"))
    } else {
        Ok(())
    }
}

/// The type that an argument has by itself.
pub(super) fn own_type(argument: &Argument) -> &'static str {
    match *argument {
        Argument::Integer(value) if !(i32::MIN.into()..=u32::MAX.into()).contains(&value) => "quad",
        Argument::Integer(_) | Argument::Character(_) => "word",
        Argument::Float(_) => "double",
        Argument::String(_) => "pointer",
    }
}

/// An expression for the argument. An integer may be narrowed as C does it, but not from 64 bits.
fn passed(argument: &Argument, parameter: &str) -> Result<String, String> {
    let ty = if parameter == "..." { own_type(argument) } else { parameter };
    let is_floating = matches!(ty, "float" | "double");
    let is_wide = is_floating || matches!(ty, "quad" | "int64_t" | "uint64_t" | "bool");
    let value = match *argument {
        Argument::Integer(value) if !is_wide && own_type(argument) == "quad" => {
            return Err(format!("is {value}, which does not fit in 32 bits"));
        }
        Argument::Integer(value @ 0..) => format!("{value}ull"),
        Argument::Integer(value) => match i64::try_from(value) {
            Ok(value) => format!("(long long){value:#x}ull"),
            Err(_) => return Err(format!("is {value}, which does not fit in 64 bits")),
        },
        Argument::Float(value)
            if ty == "float" && value.is_finite() && (value as f32).is_infinite() =>
        {
            return Err(format!("is {value:e}, which does not fit a float"));
        }
        Argument::Float(value) if is_floating || ty == "bool" => {
            format!("(union {{ uint64_t bits; double number; }}){{{}ull}}.number", value.to_bits())
        }
        Argument::Character(ref literal) if ty != "pointer" => literal.clone(),
        // A copy, which the function may change.
        Argument::String(ref literal) if ty == "pointer" => format!("(char[]){{{literal}}}"),
        _ if ty == "pointer" => return Err("must be an address or a \"string\"".into()),
        _ if is_floating => return Err("must be a number".into()),
        _ => return Err("must be an integer".into()),
    };
    Ok(format!("({ty}){value}"))
}
