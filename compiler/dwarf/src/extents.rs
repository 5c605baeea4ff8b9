//! Puts labels around the code of each function and of each scope in it.
//!
//! The front end gives a scope as a stretch of source text, and the back end gives each instruction
//! its place in that text. A scope's code may be in several pieces, as the blocks of a loop are.
//!
//! Optimised code mixes the lines of several functions. There the body of each is a scope as well,
//! so that a variable which is gone still hides a global of its name.

use std::collections::BTreeMap;

use cpu0_codegen::FrameDescription;
use cpu0_elf::{Item, Names, Symbol, Unit};
use cpu0_ir::debug::{self, Scope, Source};
use cpu0_ir::{Location, Module};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// Scopes that lie deeper are left out, since DWARF's readers and writers recurse through them.
const DEEPEST_SCOPE: usize = 200;

/// How much there is to tell about the functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Their names, extents, frames and scopes. This stays true however they were optimised.
    Functions,
    /// Also their types, and the places of their variables, which must still be where the front end put them.
    Variables,
}

/// Where a function's code lies.
pub struct Extent<'a> {
    pub frame: &'a FrameDescription,
    /// A private label. The function's own name may come to mean another definition, if it is weak.
    pub start: Symbol,
    /// The inner scopes that have code, each after the one that holds it.
    pub blocks: Vec<Block<'a>>,
}

pub struct Block<'a> {
    pub unit: &'a debug::Unit,
    pub scope: &'a Scope,
    /// An index into [`Extent::blocks`], or `None` for the function's outermost scope.
    pub parent: Option<usize>,
    /// The labels at the start and the end of each piece.
    pub pieces: Vec<(Symbol, Symbol)>,
}

pub fn mark<'a>(
    module: &'a Module,
    unit: &mut Unit,
    frames: &'a [FrameDescription],
    detail: Detail,
) -> Vec<Extent<'a>> {
    let mut items = std::mem::take(&mut unit.items).into_iter();
    let mut labels = Labels { names: &mut unit.names, items: &mut unit.items, count: 0 };
    let files = module.files.iter().map(String::as_str).zip(1..).collect();
    let bodies = Bodies::of(module);
    let mut extents = Vec::new();
    for frame in frames {
        let is_before = |item: &Item| *item != Item::Label(frame.start);
        labels.items.extend(items.by_ref().take_while_inclusive(is_before));
        let start = labels.here();
        let source = module.symbols[frame.function].source.as_ref();
        let mut heading = source.and_then(|source| heading(source, &files));
        labels.items.extend(heading.clone());
        let (blocks, numbers, open) = Default::default();
        let mut walk = Walk { end: frame.end, blocks, numbers, open };
        for item in items.by_ref().take_while(|item| *item != Item::Label(frame.end)) {
            if matches!(item, Item::Location { .. }) && heading.take().as_ref() == Some(&item) {
                continue;
            }
            if let Item::Location { file, line, column } = item {
                let place = (&*module.files[file as usize - 1], line, column);
                let is_mixed = detail == Detail::Functions;
                if is_mixed && let Some(origin) = bodies.around(place) {
                    let path = scopes_at(origin, place).unwrap_or_default();
                    walk.move_to(&origin.unit, &path, &mut labels);
                } else if !is_mixed
                    && let Some(source) = source
                    && let Some(path) = scopes_at(source, place)
                {
                    // The function's own entry stands for the scope of its body.
                    walk.move_to(&source.unit, &path[1..], &mut labels);
                }
            }
            labels.items.push(item);
        }
        labels.items.push(Item::Label(frame.end));
        extents.push(Extent { frame, start, blocks: walk.blocks });
    }
    unit.items.extend(items);
    extents
}

/// The row for the function's own name. Debuggers take the first row to be the prologue, so it must
/// be there even if it covers no code.
fn heading(source: &Source, files: &FxHashMap<&str, u32>) -> Option<Item> {
    let Location { file, line, column } = source.entity().location;
    let file = *files.get(source.unit.files.get(usize::from(file))?.as_str())?;
    Some(Item::Location { file, line, column: column.into() })
}

/// A file, a line and a column.
type Place<'a> = (&'a str, u32, u32);

/// The functions of the source, inlined or not, by where they start.
struct Bodies<'a>(BTreeMap<Place<'a>, &'a Source>);

impl<'a> Bodies<'a> {
    fn of(module: &'a Module) -> Bodies<'a> {
        let start = |source: &'a Source| {
            let Location { file, line, column } = source.entity().body.as_ref()?.start;
            let path = source.unit.files.get(usize::from(file))?;
            Some(((path.as_str(), line, column.into()), source))
        };
        Bodies(module.symbols.values().filter_map(|data| start(data.source.as_ref()?)).collect())
    }

    fn around(&self, place: Place<'a>) -> Option<&'a Source> {
        self.0.range(..=place).next_back().map(|(_, &source)| source)
    }
}

/// The scopes that hold a place, from the function's body inwards. `None` if it is in another file.
fn scopes_at<'a>(source: &'a Source, (file, line, column): Place) -> Option<Vec<&'a Scope>> {
    let body = source.entity().body.as_ref()?;
    let key = |location: Location| (location.line, u32::from(location.column));
    let inner = |outer: &&'a Scope| {
        let position = outer.scopes.partition_point(|scope| key(scope.end) < (line, column));
        outer.scopes.get(position).filter(|scope| key(scope.start) <= (line, column))
    };
    (source.unit.files.get(usize::from(body.start.file))? == file)
        .then(|| std::iter::successors(Some(body), inner).take(1 + DEEPEST_SCOPE).collect())
}

struct Labels<'a> {
    names: &'a mut Names,
    items: &'a mut Vec<Item>,
    count: usize,
}

impl Labels<'_> {
    fn here(&mut self) -> Symbol {
        self.count += 1;
        let label = self.names.intern(&format!(".Ldebug.{}", self.count));
        self.items.push(Item::Label(label));
        label
    }
}

/// Follows the code of one function in and out of its scopes.
struct Walk<'a> {
    /// The end of the function.
    end: Symbol,
    blocks: Vec<Block<'a>>,
    numbers: FxHashMap<*const Scope, usize>,
    /// The blocks that hold the present instruction, the outermost first.
    open: Vec<usize>,
}

impl<'a> Walk<'a> {
    /// A piece reaches to the function's `end` until the code is seen to leave it.
    fn move_to(&mut self, unit: &'a debug::Unit, path: &[&'a Scope], labels: &mut Labels) {
        let is_same =
            |&(&open, &scope): &(&usize, &&Scope)| std::ptr::eq(self.blocks[open].scope, scope);
        let shared = self.open.iter().zip(path).take_while(is_same).count();
        if shared == path.len() && shared == self.open.len() {
            return;
        }
        let here = labels.here();
        for left in self.open.drain(shared..) {
            self.blocks[left].pieces.last_mut().expect("an open block has a piece").1 = here;
        }
        for &scope in &path[shared..] {
            let number = *self.numbers.entry(scope).or_insert_with(|| {
                let parent = self.open.last().copied();
                self.blocks.push(Block { unit, scope, parent, pieces: Vec::new() });
                self.blocks.len() - 1
            });
            self.blocks[number].pieces.push((here, self.end));
            self.open.push(number);
        }
    }
}
