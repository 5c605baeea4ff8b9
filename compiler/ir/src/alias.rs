//! Aliases: symbols that are other names for a place in a definition.
//!
//! An alias is a declaration whose [`SymbolData::alias`] is set. Its target is a definition of the
//! same module that no other can replace, so joining modules never leaves an alias without one.
//! Passes treat the target as a symbol whose address has escaped, and the alias as a pointer that
//! may lead anywhere.

use crate::{Linkage, Module, Symbol, SymbolData, SymbolKind, Table};

impl Module {
    /// For each symbol, whether this module defines it: by a body, by contents or as an alias.
    pub fn definitions(&self) -> Table<Symbol, bool> {
        let is_defined = |(data, body): (&SymbolData, Option<usize>)| {
            let has_contents = data.as_variable().is_some_and(|it| it.contents.is_some());
            body.is_some() || has_contents || data.alias.is_some()
        };
        self.symbols.values().zip(self.bodies()).map(is_defined).collect()
    }

    /// Takes aliases as a source states them, in chains and to weak targets, to the form above.
    /// Fails with one that leads to no definition.
    pub fn settle_aliases(&mut self) -> Result<(), Symbol> {
        let (is_defined, bodies) = (self.definitions(), self.bodies());
        let aliases = self.symbols.keys().filter(|&symbol| self.symbols[symbol].alias.is_some());
        let aliases = Vec::from_iter(aliases);
        for &alias in &aliases {
            let (mut target, mut offset) = self.follow(alias, aliases.len()).ok_or(alias)?;
            if is_defined.get(target) == Some(&false) {
                return Err(alias);
            }
            match self.symbols[target].linkage {
                Linkage::Weak => target = self.move_definition(target, bodies[target]),
                Linkage::Common => self.symbols[target].linkage = Linkage::External,
                _ => {}
            }
            self.inherit(alias, target, offset);
            // Settling the whole chain now keeps a long one linear.
            let mut link = alias;
            while let Some((next, step)) = self.symbols[link].alias {
                self.symbols[link].alias = Some((target, offset));
                (link, offset) = (next, offset.wrapping_sub(step));
            }
        }
        Ok(())
    }

    /// The end of a chain of aliases. Only a circle has more links than there are aliases, for one
    /// may be added.
    fn follow(&self, mut symbol: Symbol, aliases: usize) -> Option<(Symbol, i32)> {
        let mut offset = 0i32;
        for _ in 0..aliases + 2 {
            let Some((next, step)) = self.symbols[symbol].alias else {
                return Some((symbol, offset));
            };
            (symbol, offset) = (next, offset.wrapping_add(step));
        }
        None
    }

    /// Gives a weak definition a private name, and makes its own name an alias of that. Its other
    /// aliases then keep it even if the linker binds that name elsewhere.
    fn move_definition(&mut self, weak: Symbol, body: Option<usize>) -> Symbol {
        let name = format!("{}.definition", self.symbols[weak].name);
        let data = SymbolData { name, linkage: Linkage::Internal, ..self.symbols[weak].clone() };
        let private = self.symbols.push(data);
        let data = &mut self.symbols[weak];
        (data.alias, data.section, data.source) = (Some((private, 0)), None, None);
        if let SymbolKind::Variable(variable) = &mut data.kind {
            variable.contents = None;
        }
        body.into_iter().for_each(|position| self.functions[position].symbol = private);
        private
    }

    /// An alias may promise no more than its target keeps.
    fn inherit(&mut self, alias: Symbol, target: Symbol, offset: i32) {
        let signature = self.symbols[target].signature().cloned();
        let (align, constant) =
            self.symbols[target].as_variable().map_or((4, false), |it| (it.align, it.constant));
        match &mut self.symbols[alias].kind {
            SymbolKind::Function(own, _) => signature.into_iter().for_each(|it| *own = it),
            SymbolKind::Variable(own) => {
                (own.align, own.constant) =
                    (1 << (align | offset as u32).trailing_zeros(), constant)
            }
        }
    }
}
