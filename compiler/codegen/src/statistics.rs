//! The counters of `--stats`.

macro_rules! counters {
    ($($(#[$doc:meta])* $field:ident = $name:literal,)*) => {
        /// What the back end did, counted in the code as written and not as run.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, derive_more::AddAssign)]
        #[non_exhaustive]
        pub struct Statistics {
            $($(#[$doc])* pub $field: u64,)*
        }

        impl Statistics {
            /// Each counter's name and value.
            pub fn entries(&self) -> Vec<(&'static str, u64)> {
                vec![$(($name, self.$field),)*]
            }
        }
    };
}

counters! {
    /// Those of `asm` statements are not counted.
    instructions = "machine-instructions",
    /// Jumps to the next block or to another jump, and those replaced by a copy of their target.
    deleted_jumps = "deleted-jumps",
    filled_delay_slots = "filled-delay-slots",
    empty_delay_slots = "empty-delay-slots",
    long_branches = "long-branches",
    /// Constants and addresses that left a loop, once for each loop.
    hoisted_constants = "hoisted-constants",
    /// Loops whose rounds were made to overlap.
pipelined_loops = "pipelined-loops",
    spills = "spills",
    reloads = "reloads",
    copies = "copies",
    rematerialisations = "rematerialisations",
    jump_tables = "jump-tables",
    tail_calls = "tail-calls",
    shrink_wrapped_functions = "shrink-wrapped-functions",
    private_conventions = "private-conventions",
    /// Instructions saved by sharing the ends of blocks.
    merged_instructions = "merged-instructions",
}
