//! The attribute `alias` and `#pragma weak`. Both may come before what they name, so they are
//! settled at the end of the file.

use cpu0_syntax::Span;
use rustc_hash::FxHashMap;

use super::Checker;
use crate::tree::{Contents, Global, GlobalId, Origin};

impl Checker<'_> {
    pub(super) fn finish_aliases(&mut self) {
        let stated = self.program.globals.iter().filter_map(|(id, global)| {
            let target = global.attributes.alias?;
            Some((id, self.ast.string_text(target), self.ast[target].span))
        });
        let mut aliases = Vec::from_iter(stated);
        for (name, target) in std::mem::take(&mut self.weak_names) {
            let (text, declared) =
                (self.text(name.name), self.linked.get(self.text(name.name)).copied());
            // The pragma may be the only declaration of an alias.
            let id = declared.or_else(|| {
                let known = self.linked.get(self.text(target?.name));
                let ty = known.map_or(crate::types::Type::INT, |&it| self.program.globals[it].ty);
                let id = self.new_global(text, Origin::Linked, ty, name.span);
                self.linked.insert(text, id);
                Some(id)
            });
            let Some(id) = id else { continue };
            self.program.globals[id].attributes.weak = true;
            aliases.extend(target.map(|it| (id, self.text(it.name).to_owned(), it.span)));
        }
        if aliases.is_empty() {
            return;
        }
        // A target goes by its name in the object file, where a definition beats a declaration.
        let mut globals = Vec::from_iter(self.program.globals.iter());
        globals.sort_by_key(|(_, global)| global.is_defined());
        let named =
            globals.into_iter().filter_map(|(id, it)| Some((it.linked_name()?.to_owned(), id)));
        let named: FxHashMap<_, _> = named.collect();
        for (id, target, span) in aliases {
            match named.get(&target) {
                Some(&target) => self.define_alias(id, target, span),
                None => {
                    _ = self.error(
                        span,
                        format!(
                            "the target of this alias, '{target}', is not defined in this file"
                        ),
                    )
                }
            }
        }
    }

    fn define_alias(&mut self, id: GlobalId, target: GlobalId, span: Span) {
        let Global { name, ty, contents, .. } = &self.program.globals[id];
        let is_function = |ty| self.types().is_function(ty);
        let problem = match contents {
            Contents::Code(_) | Contents::Data(_) => "has a definition, so it cannot be an alias",
            _ if is_function(*ty) != is_function(self.program.globals[target].ty) => {
                "and its target must be both functions or both variables"
            }
            _ => {
                self.program.globals[id].contents = Contents::Alias(target);
                self.program.globals[target].is_used = true;
                return;
            }
        };
        let message = format!("'{name}' {problem}");
        self.error(span, message);
    }
}
