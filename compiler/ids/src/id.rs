//! What an id is, and how to define a kind of them.

/// A small integer that names an entry of a [`Table`](crate::Table).
pub trait Id: Copy + Eq {
    /// The id of the entry at `index`.
    fn new(index: usize) -> Self;
    /// The entry's position in its table.
    fn index(self) -> usize;
}

/// Defines kinds of [`Id`], each a 32-bit number. Attributes, further derives among them, are kept.
#[macro_export]
macro_rules! ids {
    ($($(#[$attribute:meta])* $visibility:vis struct $name:ident;)*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name($visibility u32);

        impl $crate::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
