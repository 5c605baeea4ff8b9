//! Locations for text that the user has never seen, such as what clang makes of a C++ file. Its own
//! lines would mislead, so each gives way to the place that its `!dbg` names, or to none.

use cpu0_ir::{Location, Module};
use rustc_hash::FxHashMap;

use super::tokens::{Token, Tokens};

/// The definition of each metadata node, by its number.
struct Nodes<'t, 'a>(FxHashMap<&'a str, &'t [Token<'a>]>);

/// Moves the locations of a module, which was read from `text`, to the source of that text.
pub fn locate_in_source(module: &mut Module, text: &[u8]) {
    let text = cpu0_text::decode(text);
    let tokens = Tokens::new(&text).unwrap_or_default().all;
    let lines = tokens.chunk_by(|_, next| !next.opens_line);
    let definitions = lines.filter(|line| line.len() > 2 && line[0].word() == "!");
    let nodes = Nodes(definitions.map(|line| (line[1].word(), line)).collect());

    let mut places = FxHashMap::default();
    // These two instructions have their `!dbg` on a later line than their first.
    let mut unfinished = None;
    for window in tokens.windows(4) {
        match [0, 1, 2, 3].map(|at| window[at].word()) {
            ["invoke" | "switch", ..] => unfinished = Some(window[0].line),
            ["!", "dbg", "!", node] => {
                let place = nodes.place(node, &mut module.files).unwrap_or_default();
                let lines = unfinished.take().into_iter().chain([window[0].line]);
                places.extend(lines.map(|line| (line, place)));
            }
            _ => {}
        }
    }
    let relocate = |it: &mut Location| *it = places.get(&it.line).copied().unwrap_or_default();
    for function in &mut module.functions {
        relocate(&mut function.location);
        function.values.values_mut().for_each(|data| relocate(&mut data.location));
    }
}

impl<'a> Nodes<'_, 'a> {
    /// The value after `key:`, or the number of the node there.
    fn field(&self, node: &str, key: &str) -> Option<Token<'a>> {
        let line = self.0.get(node)?;
        let at = line.windows(2).position(|pair| pair[0].word() == key && pair[1].word() == ":")?;
        line[at + 2..].iter().copied().find(|token| token.word() != "!")
    }

    /// The place of a function, or of a location, whose file is that of its scope.
    fn place(&self, node: &str, files: &mut Vec<String>) -> Option<Location> {
        let of_scope = || self.field(self.field(node, "scope")?.word(), "file");
        let file = self.field(node, "file").or_else(of_scope)?;
        let name = self.field(file.word(), "filename")?.name();
        let file = files.iter().position(|known| *known == name).unwrap_or_else(|| {
            files.push(name);
            files.len() - 1
        });
        let column = self.field(node, "column").and_then(|it| it.word().parse().ok());
        let line = self.field(node, "line")?.word().parse().ok()?;
        Some(Location { file: file.try_into().ok()?, line, column: column.unwrap_or(0) })
    }
}
