//! From JSON to a module. Here names and numbers are checked, and the verifier does the rest.

use std::sync::Arc;

use cpu0_ir::debug::{Source, Unit};
use cpu0_ir::text::Printer;
use cpu0_ir::{
    Attributes, Block, Id, Location, Module, Parameter, Piece, Signature, Symbol, SymbolData,
    SymbolKind, Type, Value, Variable, VerifyError,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::body::read_body;
use crate::document::{Error, parse};
use crate::schema::{self, Endian};

/// The sum, over all functions, of the highest `id` of a slot.
const MOST_SLOTS: usize = 1 << 22;

/// Reads a module. What it returns has passed the verifier.
pub fn module_from_json(text: &[u8]) -> Result<Module, Error> {
    let module = read_module(parse(text)?)?;
    cpu0_ir::verify(&module).map_err(|error| explain(&module, error))?;
    Ok(module)
}

/// The things of one kind, by name.
pub(crate) struct Names<'a, T> {
    kind: &'static str,
    known: FxHashMap<&'a str, T>,
}

impl<'a, T: Copy> Names<'a, T> {
    pub fn new(kind: &'static str) -> Self {
        Names { kind, known: FxHashMap::default() }
    }

    pub fn define(&mut self, name: &'a str, thing: T) -> Result<(), String> {
        match self.known.insert(name, thing) {
            _ if name.is_empty() => Err(format!("the name of a {} is empty", self.kind)),
            Some(_) => Err(format!("the {} `{name}` is defined twice", self.kind)),
            None => Ok(()),
        }
    }

    pub fn find(&self, name: &str) -> Result<T, String> {
        self.known.get(name).copied().ok_or_else(|| format!("there is no {} `{name}`", self.kind))
    }
}

/// What the parts of a module may refer to.
pub(crate) struct Surroundings<'a> {
    pub symbols: Names<'a, Symbol>,
    files: usize,
    units: Vec<Arc<Unit>>,
}

fn read_module(document: schema::Module) -> Result<Module, String> {
    let schema::Module { endian, optimised, files, assembly, symbols, functions, debug, .. } =
        document;
    let units = debug.into_iter().map(|unit| unit.read()).try_collect();
    let units = units.map_err(|cause| format!("`debug` is damaged: {cause}"))?;
    let mut around = Surroundings { symbols: Names::new("symbol"), files: files.len(), units };
    for (index, symbol) in symbols.iter().enumerate() {
        around.symbols.define(&symbol.name, Symbol::new(index))?;
    }
    let highest_id = |body: &schema::Function| body.slots.iter().filter_map(|slot| slot.id).max();
    if functions.iter().filter_map(highest_id).fold(0, usize::saturating_add) > MOST_SLOTS {
        return Err("the `id` of a slot is too large; a new slot needs none".to_owned());
    }
    let little_endian = endian == Endian::Little;
    let mut module =
        Module { little_endian, is_optimised: optimised, files, assembly, ..Module::default() };
    for symbol in &symbols {
        let data =
            around.symbol(symbol).map_err(|cause| format!("in @{}: {cause}", symbol.name))?;
        module.symbols.push(data);
    }
    for body in &functions {
        let function = read_body(body, &module.symbols, &around);
        module
            .functions
            .push(function.map_err(|(place, cause)| format!("in @{}{place}: {cause}", body.name))?);
    }
    Ok(module)
}

impl Surroundings<'_> {
    pub fn location(&self, location: Location) -> Result<Location, String> {
        match location {
            Location { line: 0, .. } => Ok(Location::default()),
            Location { file, .. } if usize::from(file) < self.files => Ok(location),
            Location { file, .. } => {
                Err(format!("`location` names file {file}, which `files` lacks"))
            }
        }
    }

    fn symbol(&self, symbol: &schema::Symbol) -> Result<SymbolData, String> {
        let (kind, signature_with_floats) = match (&symbol.function, &symbol.variable) {
            (Some(function), None) => {
                let schema::Callable {
                    inlining, effects, no_return, returns_twice, interrupt, ..
                } = *function;
                let attributes =
                    Attributes { inlining, effects, no_return, returns_twice, interrupt };
                let with_floats =
                    function.signature_with_floats.as_ref().map(signature).transpose()?;
                (SymbolKind::Function(signature(&function.signature)?, attributes), with_floats)
            }
            (None, Some(variable)) => (SymbolKind::Variable(self.variable(variable)?), None),
            _ => return Err("a symbol needs either `function` or `variable`".to_owned()),
        };
        let alias = symbol.alias.as_ref().map(|(to, at)| self.symbols.find(to).map(|to| (to, *at)));
        Ok(SymbolData {
            name: symbol.name.clone(),
            linkage: symbol.linkage,
            section: symbol.section.clone(),
            keep: symbol.keep,
            alias: alias.transpose()?,
            confined: symbol.variable.as_ref().is_some_and(|variable| variable.confined),
            source: symbol.source.map(|source| self.source(source)).transpose()?,
            signature_with_floats,
            kind,
        })
    }

    fn source(&self, (unit, entity): (usize, usize)) -> Result<Source, &'static str> {
        let unit = self.units.get(unit).filter(|unit| entity < unit.entities.len());
        Ok(Source { unit: unit.ok_or("`source` refers to what `debug` lacks")?.clone(), entity })
    }

    fn variable(&self, variable: &schema::Variable) -> Result<Variable, String> {
        let piece = |piece: &schema::Piece| match *piece {
            schema::Piece::Bytes { offset, ref bytes } => Ok((offset, Piece::Bytes(bytes.clone()))),
            schema::Piece::Address { offset, ref symbol, addend } => {
                self.symbols.find(symbol).map(|symbol| (offset, Piece::Address(symbol, addend)))
            }
        };
        let contents =
            variable.contents.as_ref().map(|pieces| pieces.iter().map(piece).try_collect());
        let (size, align) = (size(variable.size)?, alignment(variable.align)?);
        Ok(Variable { size, align, constant: variable.constant, contents: contents.transpose()? })
    }
}

fn signature(signature: &schema::Signature) -> Result<Signature, String> {
    let parameters = parameters(signature.parameters.iter().copied(), &signature.byval)?;
    Ok(Signature { parameters, result: signature.result, variadic: signature.variadic })
}

pub(crate) fn parameters(
    types: impl Iterator<Item = Type>,
    byval: &[schema::ByValue],
) -> Result<Vec<Parameter>, String> {
    let mut parameters = types.map(Parameter::Scalar).collect_vec();
    for entry in byval {
        let Some(pointer @ Parameter::Scalar(Type::Ptr)) = parameters.get_mut(entry.position)
        else {
            return Err(format!("`byval` needs a ptr at position {}", entry.position));
        };
        *pointer = Parameter::ByValue { size: size(entry.size)?, align: alignment(entry.align)? };
    }
    Ok(parameters)
}

pub(crate) fn size(size: u32) -> Result<u32, String> {
    if i32::try_from(size).is_ok() {
        Ok(size)
    } else {
        Err(format!("`size` is {size}, which is not below 2 GiB"))
    }
}

pub(crate) fn alignment(align: u32) -> Result<u32, String> {
    let is_valid = align.is_power_of_two() && align <= 1 << 28;
    if is_valid {
        Ok(align)
    } else {
        Err(format!("`align` is {align}, but must be a power of two up to 2^28"))
    }
}

/// Adds to the verifier's message what it takes to see the mistake: the block, the types and homes
/// of the operands, and for a phi the predecessors.
fn explain(module: &Module, error: VerifyError) -> String {
    let function = module.functions.iter().find(|function| function.symbol == error.symbol);
    let Some((function, culprit)) = function.zip(error.instruction) else { return error.message };
    let names = Printer::new(&module.symbols, function);
    let home =
        |value: Value| function.live_blocks().find(|&block| function[block].contains(&value));
    let Some(block) = home(culprit) else { return error.message };
    let mut notes = vec![format!("it is in block {}", names.block(block))];
    if function[culprit].is_phi() {
        let leads_here = |&from: &Block| function.ending(from).targets().contains(&block);
        let mut sources = function.live_blocks().filter(leads_here).map(|from| names.block(from));
        notes.push(format!("the predecessors are [{}]", sources.join(", ")));
    }
    for operand in function[culprit].operands().into_iter().unique().take(8) {
        let origin = home(operand).map(|block| format!(" from block {}", names.block(block)));
        let (name, ty) = (names.value(operand), function.ty(operand));
        notes.push(format!("{name} is {ty}{}", origin.unwrap_or_default()));
    }
    format!("{} ({})", error.message, notes.join("; "))
}
