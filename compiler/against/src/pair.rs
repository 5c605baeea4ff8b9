//! A program and its source: where the source's symbols lie in the executable, and how to start
//! either afresh.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use cpu0_driver::Reference;
use cpu0_image::{Image, SymbolKind};
use cpu0_ir::interpret::Layout;
use cpu0_ir::{Function, Id, Linkage, Module, Piece, Symbol, SymbolData, Value};
use cpu0_machine::{Config, Engine, Limits, Machine};
use cpu0_views::SourcePlace;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::source::Setup;

pub type Addresses = FxHashMap<Symbol, u32>;

pub struct Pair<'a> {
    pub reference: &'a Reference,
    pub image: Arc<Image>,
    /// That of the run, without its limits and its timing.
    config: Config,
    pub memory: u32,
    pub addresses: Addresses,
    presets: Vec<(String, Vec<u8>)>,
}

impl<'a> Pair<'a> {
    /// `machine` has not yet run.
    pub fn new(reference: &'a Reference, machine: &Machine) -> Pair<'a> {
        let (image, given) = (machine.image().clone(), machine.config().clone());
        let has_interlocks = given.model.pipeline.interlocks;
        let config = Config {
            model: if has_interlocks { Default::default() } else { given.model.clone() },
            limits: Limits::default(),
            engine: Engine::Auto,
            heap_events: false,
            strict: false,
            ..given
        };
        let (addresses, memory) = (locate(&reference.module, &image), machine.memory().size());
        let mut pair = Pair { reference, image, config, memory, addresses, presets: Vec::new() };
        let untouched = pair.machine();
        let preset = |(_, data, place): (_, &SymbolData, Range<u32>)| {
            let read = |machine: &Machine| machine.memory().read(place.start, place.len() as u32);
            let bytes = read(machine).filter(|bytes| Some(bytes) != read(&untouched).as_ref())?;
            Some((data.name.clone(), bytes))
        };
        pair.presets = pair.variables().filter_map(preset).collect();
        pair
    }

    /// The program at its start.
    pub fn machine(&self) -> Machine {
        let mut machine = Machine::new(self.image.clone(), &self.config).expect("it loaded before");
        for (name, bytes) in &self.presets {
            let symbol = self.reference.module.find(name).expect("it was found before");
            machine.write_memory(self.addresses[&symbol], bytes);
        }
        machine
    }

    pub fn source<'s>(&'s self, module: &'s Module, layout: Layout<'s>) -> Setup<'s> {
        Setup { module, layout, config: &self.config, memory: self.memory, presets: &self.presets }
    }

    /// The layout of the executable.
    pub fn layout<'s>(&self, addresses: &'s Addresses) -> Layout<'s> {
        Layout::Given { addresses, heap: self.heap() }
    }

    pub fn heap(&self) -> u32 {
        let start = self.image.symbols.named("__heap_start");
        start.map_or(self.image.end(), |symbol| symbol.address)
    }

    /// The source's functions, without the library's.
    pub fn functions(&self) -> &'a [Function] {
        &self.reference.module.functions[..self.reference.own_functions]
    }

    /// Likewise its variables, as far as the executable has them, each with its place there.
    pub fn variables(&self) -> impl Iterator<Item = (Symbol, &'a SymbolData, Range<u32>)> {
        let own = self.reference.module.symbols.iter().take(self.reference.own_symbols);
        own.filter_map(|(symbol, data)| {
            let (size, &start) = (data.as_variable()?.size, self.addresses.get(&symbol)?);
            Some((symbol, data, start..start.checked_add(size)?))
        })
    }

    /// The source's functions that the executable lacks, though something in the source names them.
    pub fn inlined(&self) -> Vec<String> {
        let module = &self.reference.module;
        let mut is_named = vec![false; module.symbols.len()];
        for function in self.functions() {
            let named = function.operands().filter_map(|value| function.as_global(value));
            named.for_each(|symbol| is_named[symbol.index()] = true);
        }
        let is_missing =
            |symbol: Symbol| is_named[symbol.index()] && !self.addresses.contains_key(&symbol);
        let missing = self.functions().iter().filter(|function| is_missing(function.symbol));
        missing.map(|function| module.name_of(function).to_owned()).sorted().collect()
    }

    /// An instruction of the source, as its file has it.
    pub fn place(&self, symbol: Symbol, instruction: Value) -> SourcePlace {
        let Reference { module, sources, .. } = self.reference;
        let function = module.functions.iter().find(|function| function.symbol == symbol);
        let function = function.expect("an instruction is in a function");
        let location = function.location_of(instruction);
        let file = module.files.get(usize::from(location.file)).filter(|_| location.line > 0);
        let source = sources.iter().find(|source| Some(&source.name()) == file);
        let line = source.and_then(|source| {
            let text = cpu0_text::decode_lossy(&source.contents);
            Some(text.lines().nth(location.line as usize - 1)?.trim().to_owned())
        });
        let printed =
            || cpu0_ir::text::Printer::new(&module.symbols, function).instruction(instruction);
        SourcePlace {
            function: readable(module.name_of(function)),
            file: file.cloned(),
            line: file.map(|_| location.line),
            text: line.unwrap_or_else(printed),
        }
    }
}

/// The name of a function as people know it, without any parameters.
pub fn readable(name: &str) -> String {
    let text = cpu0_text::demangle(name).unwrap_or_else(|| cpu0_text::printable(name));
    text.rsplit_once('(').map_or(&*text, |parts| parts.0).to_owned()
}

/// Finds a module's symbols in an executable: by name or, for a nameless constant, by its contents.
/// What is ambiguous is left out, and so is an alias, which follows its target.
pub fn locate(module: &Module, image: &Image) -> Addresses {
    // LLVM puts a `$` before a private name.
    let names = image.symbols.iter().map(|it| (it.name.trim_start_matches('$'), it));
    let names = names.into_group_map();
    let by_name = |data: &SymbolData| {
        let suits = |symbol: &&&cpu0_image::Symbol| {
            let size = data.as_variable().map(|variable| variable.size);
            !(symbol.is_global && data.linkage == Linkage::Internal)
                && symbol.kind != SymbolKind::Absolute
                && (symbol.size == 0 || size.is_none_or(|size| size == symbol.size))
        };
        let candidates = names.get(&*data.name)?.iter().filter(suits);
        // An optimiser that sees the whole program may have made it local.
        let candidates = candidates.max_set_by_key(|symbol| symbol.is_global).into_iter();
        candidates.exactly_one().ok().map(|symbol| symbol.address)
    };
    let by_contents = |data: &SymbolData| {
        let variable = data.as_fixed_constant().filter(|it| it.size < 1 << 16)?;
        let mut bytes = vec![0; variable.size as usize];
        for (offset, piece) in variable.contents.as_ref()? {
            let Piece::Bytes(piece) = piece else { return None };
            bytes[*offset as usize..][..piece.len()].copy_from_slice(piece);
        }
        let constants = image.segments.iter().filter(|segment| !segment.is_writable);
        let places = constants.flat_map(|segment| {
            segment.bytes.find_iter(&bytes).map(|offset| segment.address + offset as u32)
        });
        places.exactly_one().ok().filter(|address| address % variable.align == 0 && *address >= 256)
    };
    // The variables of a named section form a table, which the interpreter lays out itself.
    let is_ours = |data: &SymbolData| match data.as_variable() {
        Some(variable) => {
            data.section.is_none()
                && (variable.contents.is_some() || data.linkage == Linkage::Common)
        }
        None => true,
    };
    let symbols = module.symbols.iter().filter(|(_, data)| is_ours(data) && data.alias.is_none());
    let (mut addresses, mut taken, mut nameless) =
        (Addresses::default(), BTreeMap::new(), Vec::new());
    let end = |data: &SymbolData, start: u32| {
        start.saturating_add(data.as_variable().map_or(0, |it| it.size))
    };
    for (symbol, data) in symbols {
        match by_name(data) {
            Some(start) => {
                addresses.insert(symbol, start);
                taken.insert(start, end(data, start));
            }
            None => nameless.push((symbol, data)),
        }
    }
    // A name such as `string.1` may stand for other contents there, and no two may share a place.
    addresses.extend(nameless.into_iter().filter_map(|(symbol, data)| {
        let start = by_contents(data)?;
        let before = taken.range(..end(data, start)).next_back();
        before.is_none_or(|(_, &end)| end <= start).then_some((symbol, start))
    }));
    addresses
}
