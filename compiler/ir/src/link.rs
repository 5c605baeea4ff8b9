//! Joins modules into one, as a linker would, so that the optimiser can see across files.
//!
//! Symbols that other modules can see are merged by name: a strong definition beats a common
//! one, which beats a weak one, which beats a declaration. Internal symbols stay apart, and are
//! renamed where their names clash.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Function, Linkage, Location, Module, Op, Piece, Symbol, SymbolData, SymbolKind, Table,
};

/// Why modules cannot be joined.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
pub enum LinkError {
    /// The modules at these two positions both define this name.
    #[display("'{_0}' is defined twice")]
    Duplicate(String, usize, usize),
    /// An internal symbol of this name would have to be renamed, but assembly text may name it.
    #[display("two files need the name '{_0}' for different things")]
    Clash(#[error(ignore)] String),
    /// The modules differ in byte order.
    #[display("the files differ in byte order")]
    ByteOrder,
}

/// How good a claim to a name is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    WeakDeclaration,
    Declaration,
    Weak,
    Common,
    Strong,
}

/// The definition that a symbol has so far, and the module that it came from.
#[derive(Clone, Copy)]
struct Claim {
    strength: Strength,
    module: usize,
}

/// Joins modules.
pub fn link(modules: Vec<Module>) -> Result<Module, LinkError> {
    let little_endian = modules.first().is_some_and(|module| module.little_endian);
    if modules.iter().any(|module| module.little_endian != little_endian) {
        return Err(LinkError::ByteOrder);
    }
    let mut linker = Linker::default();
    let symbols = modules.iter().flat_map(|module| module.symbols.values());
    let visible = symbols.filter(|data| data.linkage != Linkage::Internal);
    linker.taken.extend(visible.map(|data| data.name.clone()));
    for (position, module) in modules.into_iter().enumerate() {
        linker.add(module, position)?;
    }
    let Linker { joined, claims, mut bodies, .. } = linker;
    bodies.retain(|(module, body)| claims[body.symbol].module == *module);
    let functions = bodies.into_iter().map(|(_, body)| body).collect();
    Ok(Module { little_endian, functions, ..joined })
}

#[derive(Default)]
struct Linker {
    joined: Module,
    claims: Table<Symbol, Claim>,
    visible: FxHashMap<String, Symbol>,
    taken: FxHashSet<String>,
    bodies: Vec<(usize, Function)>,
}

impl Linker {
    fn add(&mut self, mut module: Module, position: usize) -> Result<(), LinkError> {
        self.joined.is_optimised |= module.is_optimised;
        let definitions = module.definitions();
        let has_assembly = module.assembly_texts().next().is_some();
        let mut renamed = Table::<Symbol, Symbol>::default();
        for (mut data, is_defined) in
            std::mem::take(&mut module.symbols).into_iter().zip(definitions)
        {
            if data.linkage == Linkage::Internal {
                self.make_unique(&mut data, has_assembly)?;
            }
            let claim = Claim { strength: strength(&data, is_defined), module: position };
            renamed.push(self.merge(data, claim)?);
        }
        for &symbol in renamed.values().filter(|&&symbol| self.claims[symbol].module == position) {
            if let Some((target, _)) = &mut self.joined.symbols[symbol].alias {
                *target = renamed[*target];
            }
            let SymbolKind::Variable(variable) = &mut self.joined.symbols[symbol].kind else {
                continue;
            };
            for (_, piece) in variable.contents.iter_mut().flatten() {
                if let Piece::Address(target, _) = piece {
                    *target = renamed[*target];
                }
            }
        }
        let files: Vec<u16> = module.files.into_iter().map(|file| self.file_number(file)).collect();
        for mut body in module.functions {
            body.rename_symbols(|symbol| renamed[symbol]);
            let relocate = |location: &mut Location| {
                location.file = files.get(usize::from(location.file)).copied().unwrap_or(0)
            };
            relocate(&mut body.location);
            body.values.values_mut().for_each(|data| relocate(&mut data.location));
            for mut inlining in std::mem::take(&mut body.inlined) {
                [&mut inlining.site, &mut inlining.start].into_iter().for_each(relocate);
                body.inlined.insert(inlining);
            }
            self.bodies.push((position, body));
        }
        self.joined.assembly.append(&mut module.assembly);
        Ok(())
    }

    fn file_number(&mut self, name: String) -> u16 {
        let files = &mut self.joined.files;
        let known = files.iter().position(|file| *file == name).unwrap_or_else(|| {
            files.push(name);
            files.len() - 1
        });
        known as u16
    }

    fn make_unique(&mut self, data: &mut SymbolData, has_assembly: bool) -> Result<(), LinkError> {
        while !self.taken.insert(data.name.clone()) {
            // A name that C cannot spell is the compiler's own, and no assembly text relies on it.
            if has_assembly && !data.name.contains(['.', '$']) {
                return Err(LinkError::Clash(data.name.clone()));
            }
            data.name += &format!(".{}", self.claims.len());
        }
        Ok(())
    }

    fn merge(&mut self, mut data: SymbolData, claim: Claim) -> Result<Symbol, LinkError> {
        let Some(&symbol) = self.visible.get(&data.name) else {
            let symbol = self.claims.push(claim);
            if data.linkage != Linkage::Internal {
                self.visible.insert(data.name.clone(), symbol);
            }
            return Ok(self.joined.symbols.push(data));
        };
        let (old, known) = (self.claims[symbol], &mut self.joined.symbols[symbol]);
        if old.strength == Strength::Strong && claim.strength == Strength::Strong {
            return Err(LinkError::Duplicate(data.name, old.module, claim.module));
        }
        if claim.strength > old.strength {
            self.claims[symbol] = claim;
            std::mem::swap(known, &mut data);
        }
        known.keep |= data.keep;
        match (&mut known.kind, data.kind) {
            (SymbolKind::Variable(winner), SymbolKind::Variable(loser)) => {
                winner.align = winner.align.max(loser.align);
                if data.linkage == Linkage::Common {
                    winner.size = winner.size.max(loser.size);
                }
            }
            (SymbolKind::Function(_, winner), SymbolKind::Function(_, loser)) => {
                winner.returns_twice |= loser.returns_twice
            }
            _ => {}
        }
        Ok(symbol)
    }
}

fn strength(data: &SymbolData, is_defined: bool) -> Strength {
    match (data.linkage, is_defined) {
        (Linkage::Common, _) => Strength::Common,
        (Linkage::Weak, true) => Strength::Weak,
        (Linkage::Weak, false) => Strength::WeakDeclaration,
        (_, true) => Strength::Strong,
        (_, false) => Strength::Declaration,
    }
}

impl Function {
    /// Gives its own symbol, and each that it names, a new id. No two may get the same.
    fn rename_symbols(&mut self, rename: impl Fn(Symbol) -> Symbol) {
        self.symbol = rename(self.symbol);
        for ((ty, mut leaf), value) in std::mem::take(&mut self.leaves) {
            if let Op::Global(symbol) = &mut leaf {
                *symbol = rename(*symbol);
                self[value] = Op::Global(*symbol);
            }
            self.leaves.insert((ty, leaf), value);
        }
    }
}
