//! The names of the IR's parts.
//!
//! Nothing in the IR points at anything else: it names it by a small integer of a type of its
//! own. An analysis is then a side table keyed by such ids, and needs no field in the IR.

cpu0_ids::ids! {
    /// An instruction, or a leaf such as a constant or a parameter. An instruction *is* its result.
    pub struct Value;
    /// A basic block of a function.
    pub struct Block;
    /// A piece of a function's stack frame.
    #[derive(serde::Serialize, serde::Deserialize)]
    pub struct Slot;
    /// A function or a global variable of a module, defined there or not.
    pub struct Symbol;
    /// A natural loop of a function.
    pub struct Loop;
}
