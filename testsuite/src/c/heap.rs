//! Statements that give one piece of allocated memory one type after another.
//!
//! C lets a store change the type of allocated memory, but a load must have the type of the last
//! store. So type-based alias analysis may free a load and never a store, and these statements catch
//! a compiler that forgets it. Each pointer comes from a `volatile` variable and each index is masked
//! by a zero from another, so nothing but the types says whether two accesses meet.

use super::Writer;
use super::types::{Scalar, UNSIGNED};

/// The pointers `view0`, `view1`… to the memory, and which of them stored last.
struct Views {
    scalars: Vec<Scalar>,
    current: usize,
}

impl Writer {
    /// A block that retypes the memory a few times, and adds its bytes to the checksum.
    pub(super) fn retype_heap(&mut self) -> String {
        let scalars = (0..2 + self.dice.below(2)).map(|_| self.scalar()).collect();
        let mut views = Views { scalars, current: 0 };
        let mut text = "{ u32 none = zero, step = 1;".to_owned();
        for (view, scalar) in views.scalars.iter().enumerate() {
            text += &format!(" {scalar} *view{view} = heap, kept{view} = 0;");
        }
        text += &self.heap_steps(&mut views);
        if self.dice.one_in(2) {
            let steps = self.heap_steps(&mut views);
            text += &format!(" for (; step < 4 + none; step++) {{{steps} }}");
        }
        for (view, &scalar) in views.scalars.iter().enumerate() {
            text += &format!(" {}", super::mix_scalar(&format!("kept{view}"), scalar));
        }
        text + " mix_heap(); }"
    }

    /// The first step is a store, so that it does not matter which type came before.
    fn heap_steps(&mut self, views: &mut Views) -> String {
        let mut text = self.heap_store(views);
        for _ in 0..=self.dice.below(3) {
            // The call also makes the compiler forget what it stored.
            if self.dice.one_in(3) {
                text += " mix_heap();";
            }
            let (owner, place) = (views.current, self.heap_place(views.current));
            let (loads, restores) = self.dice.pick(&[(false, false), (true, false), (true, true)]);
            if loads {
                text += &format!(" kept{owner} = {place};");
            }
            text += &self.heap_store(views);
            if restores {
                text += &format!(" {place} = kept{owner};");
                views.current = owner;
            }
        }
        text
    }

    fn heap_store(&mut self, views: &mut Views) -> String {
        let view = self.dice.below(views.scalars.len());
        views.current = view;
        let value = match self.dice.below(3) {
            0 => format!("kept{view}"),
            _ => self.storable(views.scalars[view], 1),
        };
        format!(" {} = {value};", self.heap_place(view))
    }

    /// An address that is slow to compute tempts the scheduler to let another access pass.
    fn heap_place(&mut self, view: usize) -> String {
        match self.dice.below(4) {
            0 => format!("view{view}[{} * step & none]", self.value(UNSIGNED, 0)),
            _ => format!("*view{view}"),
        }
    }
}
