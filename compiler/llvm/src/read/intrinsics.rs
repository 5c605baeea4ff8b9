//! The intrinsics that clang and LLVM's optimiser leave in code from C and C++.
//!
//! Those that only compute are in `integer_intrinsics` and `floats`, and also apply to vectors.

use cpu0_ir::{Access, BinaryOp, Builder, CastOp, Op, Type, Value};

use super::Reader;
use super::body::Parts;
use super::floats::is_in_classes;
use super::integers::Integer;
use super::operands::Typed;
use super::statements::EXPRESSIONS;
use super::tokens::{Kind, Parsed, Token};
use super::types::{Ty, check_value_type};

/// The starts of the names of hints, which change nothing that a program does.
#[rustfmt::skip]
const HINTS: [&str; 14] = [
    "dbg.", "lifetime.", "invariant.end", "experimental.noalias", "assume", "var.annotation", "codeview.annotation", "pseudoprobe",
    "fake.use", "prefetch", "clear_cache", "donothing", "sideeffect", "va_end",
];

/// Those of the hints that give their first operand back.
#[rustfmt::skip]
const IDENTITIES: [&str; 9] = [
    "expect", "annotation", "ptr.annotation", "ssa.copy", "launder.invariant", "strip.invariant", "threadlocal.address",
    "arithmetic.fence", "canonicalize",
];

impl<'a> Reader<'a> {
    pub fn intrinsic(&mut self, token: Token<'a>, result: &Ty) -> Parsed<Option<Parts>> {
        let full_name = token.name();
        let name = &full_name["llvm.".len()..];
        if super::frames::is_about_frames(token) {
            return self.frame_intrinsic(token);
        }
        if HINTS.iter().any(|start| name.starts_with(start)) {
            // Its arguments, attributes and operand bundles.
            self.tokens.skip_line();
            return Ok(None);
        }
        if !matches!(result, Ty::Void) {
            check_value_type(token, result)?;
        }
        // A constrained comparison has its predicate as metadata.
        let test = self.tokens.rest_of_line().find(|it| it.kind == Kind::String).map(Token::name);
        let arguments = self.arguments()?;
        let pointers = arguments.iter().filter(|it| matches!(it.0.ty, Ty::Pointer));
        let align = pointers.map(|it| it.0.align.unwrap_or(1)).min().unwrap_or(1);
        let operands = Vec::from_iter(arguments.into_iter().map(|it| (it.0.ty, it.1)));
        // Floats have one rounding mode and no flags, so nothing needs to be constrained.
        let name = name.trim_start_matches("experimental.").trim_start_matches("constrained.");
        let words = Vec::from_iter(name.split('.').filter(|&word| word != "v2"));
        let found = match words[..] {
            _ if IDENTITIES.iter().any(|start| name.starts_with(start)) => {
                operands.first().map(|first| first.1.clone())
            }
            ["fcmps", ..] => self.compute("fcmp", &test.unwrap_or_default(), &operands, result),
            [name, ..] if full_name.contains("constrained") && EXPRESSIONS.contains(&name) => {
                self.compute(name, &test.unwrap_or_default(), &operands, result)
            }
            ["vector", "reduce", operator, ..] => self.reduce(operator, &operands),
            _ => {
                let values = Vec::from_iter(operands.iter().flat_map(|it| it.1.iter().copied()));
                self.memory_intrinsic(&words, &values, align)
                    .or_else(|| answer(&mut self.body.builder(), &words, &values, result))
                    .or_else(|| self.computing_intrinsic(&words, &operands, result))
            }
        };
        let found = found.filter(|parts| self.body.types_of(parts) == result.containers());
        let parts =
            token.require(found, format_args!("the intrinsic @{token} is not supported"))?;
        Ok(Some(parts).filter(|parts| !parts.is_empty()))
    }

    pub fn computing_intrinsic(
        &mut self,
        words: &[&str],
        operands: &[Typed],
        result: &Ty,
    ) -> Option<Parts> {
        self.lane_by_lane(operands, result, |reader, operands, result| {
            let builder = &mut reader.body.builder();
            match (words, operands) {
                (["is", "fpclass", ..], [value, (Ty::Integer(_), classes)]) => {
                    let classes = builder.function.as_constant(classes[0])?;
                    Some(vec![is_in_classes(builder, value, classes)?])
                }
                (["convert", "to", "fp16", ..], _) => {
                    reader.compute("fptrunc", "", operands, &Ty::Half)
                }
                (["convert", "from", "fp16", ..], [(Ty::Integer(16), bits)]) => {
                    reader.compute("fpext", "", &[(Ty::Half, bits.clone())], result)
                }
                // The result must be derived from the pointer, to reach the same object.
                (["ptrmask", ..], [(Ty::Pointer, pointer), (Ty::Integer(32), mask)]) => {
                    let word = builder.cast(CastOp::Bitcast, pointer[0], Type::I32);
                    let masked = builder.binary(BinaryOp::And, word, mask[0]);
                    let distance = builder.binary(BinaryOp::Sub, masked, word);
                    Some(vec![builder.ptr_add(pointer[0], distance)])
                }
                (_, [(Ty::Half | Ty::Float(_), _), ..]) => {
                    reader.without_halves(operands, result, |reader, operands, result| {
                        let values = Vec::from_iter(operands.iter().flat_map(|it| it.1.clone()));
                        reader.float_intrinsic(words, &values, result)
                    })
                }
                _ => {
                    let integers = operands.iter().map(Integer::of).collect::<Option<Vec<_>>>()?;
                    reader.integer_intrinsic(words, &integers, result)
                }
            }
        })
    }

    /// `align` is what the attributes of the pointers promise.
    fn memory_intrinsic(&mut self, words: &[&str], values: &[Value], align: u32) -> Option<Parts> {
        let (builder, access) = (&mut self.body.builder(), Access::natural(Type::Ptr));
        let (op, ty) = match (words, values) {
            (["trap" | "debugtrap" | "ubsantrap"], _) => {
                self.call_helper("abort", &[], Type::Void);
                return Some(Vec::new());
            }
            (["memset", "pattern", ..], _) => return None,
            (
                &[name @ ("memcpy" | "memmove" | "memset"), ..],
                &[destination, source, size, ref older @ .., volatile],
            ) => {
                let size = builder.resize(size, Type::I32, false);
                // Until LLVM 7 the alignment was an operand.
                let given = older.first().and_then(|&it| builder.function.as_constant(it));
                let align = given.map_or(align, |align| align as u32);
                let volatile = builder.function.as_constant(volatile) != Some(0);
                let access = Access { volatile, ..Access::aligned(align) };
                match name {
                    "memcpy" => (Op::Copy { destination, source, size, access }, Type::Void),
                    "memset" => (Op::Fill { destination, byte: source, size, access }, Type::Void),
                    _ => {
                        self.call_helper(name, &[destination, source, size], Type::Ptr);
                        return Some(Vec::new());
                    }
                }
            }
            (["va_start", ..], &[address]) => {
                let value = builder.emit(Op::VariadicStart, Type::Ptr);
                (Op::Store { address, value, access }, Type::Void)
            }
            (["va_copy", ..], &[address, source]) => {
                let value = builder.load(Type::Ptr, source, access);
                (Op::Store { address, value, access }, Type::Void)
            }
            (["stacksave", ..], []) => (Op::StackSave, Type::Ptr),
            (["stackrestore", ..], &[mark]) => (Op::StackRestore(mark), Type::Void),
            // The result is another object, so it must not seem to be derived from the table.
            (["load", "relative", ..], &[table, offset]) => {
                let offset = builder.resize(offset, Type::I32, true);
                let entry = builder.ptr_add(table, offset);
                let distance = builder.load(Type::I32, entry, access);
                let start = builder.cast(CastOp::Bitcast, table, Type::I32);
                (
                    Op::Cast(CastOp::Bitcast, builder.binary(BinaryOp::Add, start, distance)),
                    Type::Ptr,
                )
            }
            _ => return None,
        };
        let value = builder.emit(op, ty);
        Some((ty != Type::Void).then_some(value).into_iter().collect())
    }
}

/// The questions to the compiler, each of which has an answer that is always safe.
fn answer(builder: &mut Builder, words: &[&str], values: &[Value], result: &Ty) -> Option<Parts> {
    let bits = match (words, values) {
        (["is", "constant", ..] | ["invariant", "start", ..], _) => 0,
        (["objectsize", ..], &[_, wants_least, ..]) => {
            if builder.function.as_constant(wants_least)? == 0 { u64::MAX } else { 0 }
        }
        (["allow", _, "check"] | ["widenable", "condition"], _) => 1,
        // To nearest.
        (["get", "rounding"] | ["flt", "rounds"], []) => 1,
        _ => return None,
    };
    Some(vec![builder.constant(result.container(), bits)])
}
