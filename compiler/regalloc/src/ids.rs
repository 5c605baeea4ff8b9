//! The names of things. Each kind is numbered densely from 0.

cpu0_ids::ids! {
    /// A virtual register of one word. The client numbers them.
    pub struct Variable;
    /// A block, numbered in the order of [`crate::Function::start_block`]. Block 0 is the entry.
    pub struct Block;
    /// An instruction, numbered through the whole function in the order in which they were added.
    pub struct Instruction;
    /// A control-flow edge, numbered in the order of [`crate::Function::add_edge`].
    pub struct Edge;
    /// A loop, numbered in the order of [`crate::Function::add_loop`].
    pub struct Loop;
    /// A word of the frame for spilled values.
    pub struct Slot;
    /// A live interval, numbered in the order of creation.
    #[derive(serde::Serialize, derive_more::Display)]
    #[display("#{}", self.0)]
    pub struct IntervalId;
}
