//! Aliases, such as those by which C++ gives one constructor two names.

use cpu0_ir::{Linkage, SymbolKind, Variable};

use super::Reader;
use super::body::Body;
use super::globals::evaluate;
use super::tokens::{Parsed, Token};
use super::types::Ty;

impl<'a> Reader<'a> {
    /// What follows the alias's own type: `, T address`.
    pub fn alias(&mut self, name: Token<'a>, linkage: Linkage, ty: &Ty) -> Parsed<()> {
        self.tokens.expect(",")?;
        self.body = Body::default();
        // LLVM prints no type before a constant expression here.
        let is_typed = self.tokens.peek().starts_type();
        let address = if is_typed { self.typed_scalar()?.1 } else { self.scalar(&Ty::Pointer)? };
        let target =
            evaluate(&self.body.function, address).and_then(|(to, at)| Some((to?, at as i32)));
        let target = name.require(target, "an alias must stand for an address plus a number")?;
        self.tokens.trailer()?;
        let symbol = self.symbol(name)?;
        let data = &mut self.module.symbols[symbol];
        (data.linkage, data.alias) = (linkage, Some(target));
        // The target will give it its signature, or its alignment.
        if !matches!(ty, Ty::Function(..)) {
            let variable = Variable { size: ty.size(), align: 1, constant: false, contents: None };
            data.kind = SymbolKind::Variable(variable);
        }
        Ok(())
    }

    /// Once every target has been read.
    pub fn settle_aliases(&mut self) -> Parsed<()> {
        if let Err(alias) = self.module.settle_aliases() {
            return self.origins[alias]
                .error("this alias leads to nothing that is defined in this file");
        }
        // A weak target has moved to a new symbol, which is to be blamed on the same place.
        let moved =
            self.module.symbols.iter().filter_map(|(symbol, it)| Some((it.alias?.0, symbol)));
        for (target, alias) in std::collections::BTreeSet::from_iter(moved) {
            if self.origins.get(target).is_none() {
                self.origins.push(self.origins[alias]);
            }
        }
        Ok(())
    }
}
