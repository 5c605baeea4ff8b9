//! Declarations of the library that give way to the program's own.
//!
//! POSIX puts names such as `index`, `access` and `uint` into headers that most programs include,
//! and ISO C leaves those names to the program. The library declares them with the attribute
//! `yielding`. Such a declaration is skipped if the name is taken, and withdrawn if the program
//! declares the name before it has used the library's.

use cpu0_syntax::Name;
use cpu0_syntax::ast::{self, Ast, DeclaratorKind, StorageClass};
use rustc_hash::FxHashSet;

use super::Checker;
use super::declarator::Declared;
use super::scope::Meaning;

/// The functions that the file defines and that are neither variadic nor return a pointer. It may
/// call those before it declares them, so their names are taken from the start.
pub(super) fn implicitly_callable(ast: &Ast) -> FxHashSet<Name> {
    let name = |item: &ast::Item| {
        let ast::Item::Function(definition) = *item else { return None };
        let outer = ast[ast[definition].declarator];
        match (outer.kind, ast[outer.inner?].kind) {
            (DeclaratorKind::Function { variadic: true, .. }, _) => None,
            (_, DeclaratorKind::Name(name)) => Some(name),
            _ => None,
        }
    };
    ast.items.iter().filter_map(name).collect()
}

impl Checker<'_> {
    /// Settles the rivalry between a declaration and an earlier one. Says whether to skip this one.
    pub(super) fn gives_way(&mut self, name: Name, declared: &Declared) -> bool {
        if declared.attributes.yielding {
            self.yielding.push(declared.span);
            return self.ordinary.find(name).is_some()
                || self.linked.contains_key(self.text(name))
                || self.implicitly_callable.contains(&name);
        }
        let has_linkage = match declared.specifiers.storage {
            None => self.types().is_function(declared.ty),
            storage => storage == Some(StorageClass::Extern),
        };
        // A block may repeat what the library says, which then still holds after the block.
        let repeats = matches!(self.ordinary.meaning(name),
            Some(Meaning::Global(_, ty)) if self.types().compatible(ty, declared.ty));
        if has_linkage && !repeats || self.at_file_scope() {
            self.withdraw(name);
        }
        false
    }

    /// Forgets the library's declaration of a name that the program is about to declare.
    pub(super) fn withdraw(&mut self, name: Name) {
        let earlier = self.ordinary.find(name).filter(|it| self.yielding.contains(&it.span));
        match earlier.map(|earlier| earlier.meaning) {
            None => {}
            Some(Meaning::Global(id, _)) if self.program.globals[id].is_used => {}
            Some(_) => {
                self.ordinary.unbind(name);
                self.linked.remove(self.text(name));
            }
        }
    }

    /// Settles the rivalry between the definition of a structure and an earlier one of that tag.
    /// Says whether to skip this one.
    pub(super) fn record_gives_way(&mut self, record: &ast::Record) -> bool {
        let Some(tag) = record.tag.filter(|_| record.members.is_some()) else { return false };
        let earlier = self.tags.find_here(tag.name);
        if self.ast[record.attributes].iter().any(|it| self.text(it.name) == "yielding") {
            self.yielding.push(tag.span);
            return earlier.is_some_and(|it| self.types().is_complete(it.meaning));
        }
        let definition = earlier.and_then(|it| self.types().as_record(it.meaning));
        if definition.is_some_and(|it| self.yielding.contains(&it.span)) {
            self.tags.unbind(tag.name);
        }
        false
    }
}
