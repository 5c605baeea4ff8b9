//! Typed storage for the nodes of the tree.

use std::marker::PhantomData;
use std::num::NonZeroU32;

use super::Ast;

/// A node of type `T`. It is four bytes long, and so is an `Option` of it.
#[derive(Clone, Copy, Debug)]
pub struct Id<T>(NonZeroU32, PhantomData<T>);

/// A run of consecutive nodes of type `T`.
#[derive(Clone, Copy, Debug)]
pub struct List<T> {
    start: u32,
    len: u32,
    node: PhantomData<T>,
}

/// A list that the parser is still reading: see [`Arena::open`].
pub struct OpenList<T>(u32, PhantomData<T>);

/// A type of node for which the tree has an arena.
pub trait Stored: Copy {
    fn arena(ast: &Ast) -> &Arena<Self>;
    fn arena_mut(ast: &mut Ast) -> &mut Arena<Self>;
}

pub struct Arena<T> {
    pub(crate) nodes: Vec<T>,
    /// The elements of the open lists, those of the innermost list last.
    pending: Vec<T>,
}

impl<T: Copy> Arena<T> {
    pub(crate) fn add(&mut self, node: T) -> Id<T> {
        let id = Id(NonZeroU32::MIN.saturating_add(self.nodes.len() as u32), PhantomData);
        self.nodes.push(node);
        id
    }

    pub(crate) fn slice(&self, list: List<T>) -> &[T] {
        &self.nodes[list.start as usize..][..list.len()]
    }

    pub(crate) fn add_list(&mut self, nodes: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.nodes.len();
        self.nodes.extend(nodes);
        List { start: start as u32, len: (self.nodes.len() - start) as u32, node: PhantomData }
    }

    /// Starts a list. Lists nest as the brackets of the program do, so all the open ones share one
    /// stack and none needs an allocation of its own.
    pub(crate) fn open(&self) -> OpenList<T> {
        OpenList(self.pending.len() as u32, PhantomData)
    }

    /// Appends to the innermost open list.
    pub(crate) fn push(&mut self, node: T) {
        self.pending.push(node);
    }

    /// Takes back the last element of the innermost open list.
    pub(crate) fn pop(&mut self) -> T {
        self.pending.pop().expect("the list has an element")
    }

    /// The last element so far of the innermost open list.
    pub(crate) fn last_pending(&mut self) -> &mut T {
        self.pending.last_mut().expect("the list has an element")
    }

    /// One list followed by another. They are copied only if they do not lie so already.
    pub(crate) fn join(&mut self, first: List<T>, second: List<T>) -> List<T> {
        match (first.len, second.len) {
            (0, _) => second,
            (_, 0) => first,
            (one, two) if first.start + one == second.start => List { len: one + two, ..first },
            _ => self.add_list([self.slice(first), self.slice(second)].concat()),
        }
    }

    pub(crate) fn close(&mut self, list: OpenList<T>) -> List<T> {
        let start = self.nodes.len();
        self.nodes.extend(self.pending.drain(list.0 as usize..));
        List { start: start as u32, len: (self.nodes.len() - start) as u32, node: PhantomData }
    }
}

impl<T> Id<T> {
    /// A dense number among the nodes of this type, for side tables.
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> List<T> {
    pub const EMPTY: Self = List { start: 0, len: 0, node: PhantomData };

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

// Deriving this would demand it of `T` too.
impl<T> Default for Arena<T> {
    fn default() -> Self {
        Arena { nodes: Vec::new(), pending: Vec::new() }
    }
}
