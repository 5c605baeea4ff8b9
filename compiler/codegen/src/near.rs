//! *Near* addresses: those that fit a load's own offset, and so need no `lui`.
//!
//! The driver guesses which variables will be near, the back end relies on that, and the linker
//! checks each use. These are the terms on which the first two agree.

use cpu0_isa::Form;

/// Near addresses are those below this.
pub const LIMIT: u32 = *Form::Memory.immediate_range().end() as u32 + 1;
/// A near variable of up to this size is taken to be near throughout.
pub const LARGEST_WHOLLY_NEAR: u32 = LIMIT / 2;
/// Of a larger one, only this many bytes are.
pub const USUAL_OFFSET: u32 = 1024;

/// Whether the address of a near variable of this size, plus `addend`, is taken to fit too.
pub(crate) fn reaches(size: u32, addend: i32) -> bool {
    let is_inside = size <= LARGEST_WHOLLY_NEAR && addend as u32 <= size;
    is_inside || (-(LARGEST_WHOLLY_NEAR as i32)..USUAL_OFFSET as i32).contains(&addend)
}
